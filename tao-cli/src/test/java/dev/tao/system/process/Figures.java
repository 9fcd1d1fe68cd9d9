package dev.tao.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.system.process.SampleGraph.Link;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The figures of the three public data sets, worked out from the files apart from tao. */
record Figures(SampleGraph graph, List<Long> movieIds) {
    void assertAll() {
        assertFacebook();
        assertCollegeMessages();
        assertRatings();
        assertTags();
        assertMovies();
    }

    private void assertFacebook() {
        assertThat(assertLists(upTo(4100), "friend", 4039, 176_468, 107, 1045).keySet())
                .isEqualTo(Set.copyOf(upTo(4038)));
        assertThat(ids(0, "friend")).hasSize(347).startsWith(347L, 346L, 345L);
        assertThat(ids(107, "friend")).hasSize(1045).filteredOn(id -> id > 107).hasSize(1043);
        assertThat(graph.among(107, "friend", ids(0, "friend"))).containsExactly(171L, 58L);
        assertThat(ids(4038, "friend")).containsExactly(4031L, 4027L, 4023L, 4020L, 4014L, 4013L, 4004L, 3989L, 3980L);
    }

    private void assertCollegeMessages() {
        Set<Long> senders =
                assertLists(upTo(2000), "messaged", 1350, 20_296, 9, 237).keySet();
        Set<Long> users = new TreeSet<>(
                assertLists(upTo(2000), "messaged_by", 1862, 20_296, 32, 137).keySet());
        users.addAll(senders);
        assertThat(users).containsExactlyElementsOf(upTo(1899).subList(1, 1900));
        assertThat(graph.list(1, "messaged")).hasSize(33);
        assertNewest(1, "messaged", 42, 1098666305, 312, 1098666281, 32, 1098502218);
        assertThat(graph.list(3, "messaged")).hasSize(175);
        assertNewest(3, "messaged", 1626, 1098502631, 1463, 1097971961, 1419, 1097971961, 1262, 1097971961);
        assertNewest(32, "messaged_by", 1, 1098502218, 1878, 1097609599, 1167, 1096473784);
        assertThat(times(senders, "messaged").summaryStatistics()).satisfies(times -> {
            assertThat(times.getMin()).isEqualTo(1082040961_000L);
            assertThat(times.getMax()).isEqualTo(1098777142_000L);
        });
    }

    private void assertRatings() {
        Set<Long> users =
                assertLists(upTo(700), "rated", 610, 100_836, 414, 2698).keySet();
        assertThat(movieIds.size()
                        - assertLists(movieIds, "rated_by", 9724, 100_836, 356, 329)
                                .size())
                .isEqualTo(18);
        assertThat(times(users, "rated").summaryStatistics()).satisfies(times -> {
            assertThat(times.getMin()).isEqualTo(828124615_000L);
            assertThat(times.getMax()).isEqualTo(1537799250_000L);
        });
        assertNewest(1, "rated", 2492, 965719662, 2012, 964984176, 2478, 964984169);
        assertNewest(5, "rated", 474, 847435337, 300, 847435337, 247, 847435337);
        assertNewest(356, "rated_by", 596, 1535709659, 514, 1533871408, 296, 1532993877);

        // User 1 and movie 1 stay apart.
        assertThat(graph.list(1, "rated")).hasSize(232).contains(new Link(1, 964982703_000L, "4.0"));
        assertThat(graph.list(1, "rated_by")).hasSize(215);
        assertThat(graph.hasUser(1)).isFalse();
        assertThat(users).filteredOn(movieIds::contains).hasSize(523);
        assertThat(users)
                .filteredOn(user -> !graph.among(user, "rated", List.of(user)).isEmpty())
                .hasSize(39);
    }

    private void assertTags() {
        assertThat(times(assertLists(upTo(700), "tagged", 58, 1775, 474, 1235).keySet(), "tagged")
                        .max())
                .hasValue(1537098603_000L);
        assertLists(movieIds, "tagged_by", 1572, 1775, 260, 10);
        assertThat(graph.list(2, "tagged")).hasSize(3);
        assertNewest(2, "tagged", 89774, 1445715207, 106782, 1445715056, 60756, 1445714996);
        assertNewest(474, "tagged", 8879, 1145755140, 26151, 1145749895, 31658, 1145451856);
        assertNewest(260, "tagged_by", 205, 1519899108, 424, 1457900775, 63, 1443199710);
    }

    private void assertMovies() {
        Map<Long, Map<String, String>> movies = graph.movies(movieIds);
        assertThat(movies).hasSize(9742).containsKey(193609L);
        assertThat(movies.get(356L))
                .isEqualTo(Map.of("title", "Forrest Gump (1994)", "genres", "Comedy|Drama|Romance|War"));
        assertThat(movies.get(73L)).containsEntry("title", "Misérables, Les (1995)");
        assertThat(movies.get(7789L)).containsEntry("title", "11'09\"01 - September 11 (2002)");
        List<String> titles =
                movies.values().stream().map(movie -> movie.get("title")).toList();
        assertThat(titles).filteredOn(title -> title.contains(",")).hasSize(2079);
        assertThat(titles)
                .filteredOn(title -> title.chars().anyMatch(c -> c > 127))
                .hasSize(293);
        assertThat(titles).filteredOn(title -> !title.equals(title.strip())).hasSize(11);
        assertThat(titles).filteredOn(title -> title.contains("\"")).hasSize(1);
    }

    /** Returns the lengths of the lists that are not empty. */
    private Map<Long, Long> assertLists(
            List<Long> ids, String atype, int lists, long edges, long longestId, long longest) {
        Map<Long, Long> counts = new TreeMap<>(graph.counts(ids, atype));
        counts.values().removeIf(count -> count == 0);
        assertThat(counts).as(atype).hasSize(lists).containsEntry(longestId, longest);
        assertThat(counts.values().stream().mapToLong(count -> count).sum())
                .as(atype)
                .isEqualTo(edges);
        assertThat(Collections.max(counts.values())).as(atype).isEqualTo(longest);
        return counts;
    }

    private void assertNewest(long id1, String atype, long... idsAndSeconds) {
        long[] found = graph.list(id1, atype).stream()
                .flatMapToLong(link -> LongStream.of(link.id(), link.time()))
                .toArray();
        assertThat(found)
                .startsWith(IntStream.range(0, idsAndSeconds.length)
                        .mapToLong(i -> idsAndSeconds[i] * (i % 2 == 0 ? 1 : 1000))
                        .toArray());
    }

    private LongStream times(Set<Long> ids, String atype) {
        return ids.stream().flatMap(id -> graph.list(id, atype).stream()).mapToLong(Link::time);
    }

    private List<Long> ids(long id1, String atype) {
        return graph.list(id1, atype).stream().map(Link::id).toList();
    }

    static List<Long> upTo(long last) {
        return LongStream.rangeClosed(0, last).boxed().toList();
    }
}
