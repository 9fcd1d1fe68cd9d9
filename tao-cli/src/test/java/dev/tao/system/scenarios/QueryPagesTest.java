package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Stage.assertFails;
import static dev.tao.system.scenarios.Stage.named;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.ChangeFeed;
import dev.tao.client.Expanded;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What feeds, intersections and expanded lists hold, page by page. Each test has ids of its own. */
@Heavy
class QueryPagesTest {
    private static final long[] IDS = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, Long.MAX_VALUE - 1, Long.MAX_VALUE};
    private static final long[] TIMES = {Long.MIN_VALUE, -1, 0, 0, 0, 1, 1, Long.MAX_VALUE};
    private static final int[] LIMITS = {1, 2, 3, 5, 50, Integer.MAX_VALUE};
    private static final List<String> TO_USERS = List.of("blocks", "pins");
    private static final List<String> TO_POSTS = List.of("posted", "starred");
    private static final Comparator<Assoc> NEWEST_FIRST = Comparator.comparingLong(Assoc::time)
            .thenComparingLong(Assoc::id2)
            .thenComparingLong(Assoc::id1)
            .reversed();

    private static TestCluster cluster;
    private static Tao tao;
    private static List<Queries> ways;

    private record Name(long id1, String atype, long id2) {}

    private final Random random = new Random(6);
    private final Map<Name, Assoc> edges = new HashMap<>();
    private final Map<Long, TaoObject> posts = new HashMap<>();

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.MYSQL, Queries.SCHEMA, 5, 64 << 20);
        tao = cluster.tao();
        ways = Queries.bothWays(cluster);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyPageIsWhatAPlainModelGives() {
        for (int round = 0; round < 4; round++) {
            writeAtRandom();
            for (int query = 0; query < 12; query++) {
                compareFeed(pick(IDS), pick(TO_USERS), pick(TO_POSTS), limit());
                List<String> types = random.nextBoolean() ? TO_USERS : TO_POSTS;
                compareIntersection(pick(IDS), pick(types), pick(IDS), pick(types), limit());
                compareExpansion(pick(IDS), pick(TO_POSTS), limit(), random.nextBoolean());
            }
        }
    }

    @Test
    void feedUnderWritesShowsEachEdgeThatStayedPutOnceAndInOrder() {
        LongStream.range(101, 107).forEach(id -> tao.assocAdd(100, "blocks", id));
        List<Assoc> steady = Queries.runAll(
                tao,
                LongStream.range(0, 60)
                        .mapToObj(i -> Op.assocAdd(101 + i % 6, "posted", 2 * (i / 6), i % 4, Fields.NONE)));

        for (Queries way : ways) {
            List<Assoc> seen = Queries.all(after -> {
                churn(i -> 101 + random.nextInt(6), "posted", 20);
                return way.feed(100, "blocks", "posted", 7, Long.MIN_VALUE, after);
            });

            assertThat(seen).as("%s", way).isSortedAccordingTo(NEWEST_FIRST);
            assertThat(seen)
                    .filteredOn(edge -> edge.id2() % 2 == 0)
                    .isEqualTo(steady.stream().sorted(NEWEST_FIRST).toList());
        }
    }

    @Test
    void intersectionKeepsItsOrderWhenTheOtherListBecomesTheShorter() {
        long id = 200;
        for (Queries way : ways) {
            long walked = id++;
            long probed = id++;
            List<Long> shared =
                    LongStream.range(0, 20).map(i -> 38 - 2 * i).boxed().toList();
            Queries.runAll(tao, shared.stream().map(i -> Op.assocAdd(walked, "posted", i, i / 12, Fields.NONE)));
            Queries.runAll(
                    tao, LongStream.range(0, 30).mapToObj(i -> Op.assocAdd(probed, "posted", 2 * i, -i, Fields.NONE)));

            List<Long> seen = Queries.all(after -> {
                if (after != null) {
                    Queries.runAll(
                            tao,
                            LongStream.range(100, 160).mapToObj(i -> Op.assocAdd(walked, "posted", i, 0, Fields.NONE)));
                    churn(i -> i % 2 == 0 ? walked : probed, "posted", 8);
                }
                return way.intersect(probed, "posted", walked, "posted", 6, after);
            });

            assertThat(seen).as("%s", way).filteredOn(id2 -> id2 % 2 == 0).isEqualTo(shared);
        }
    }

    @Test
    void intersectionFindsRareMatchesFarDownBothLists() {
        Queries.runAll(
                tao,
                LongStream.range(0, 900).mapToObj(i -> ImportOps.importAssoc(300, "posted", 301 * i, i, Fields.NONE)));
        Queries.runAll(
                tao,
                LongStream.range(0, 1000)
                        .mapToObj(i -> ImportOps.importAssoc(301, "starred", 400 * i, 0, Fields.NONE)));

        for (Queries way : ways) {
            assertThat(Queries.pages(after -> way.intersect(301, "starred", 300, "posted", 2, after)))
                    .containsExactly(List.of(800 * 301L, 400 * 301L), List.of(0L));
        }
    }

    @Test
    void largeEdgesEndAPageEarlyAndNoneIsLost() {
        Fields large = named("x".repeat(60_000));
        LongStream.range(401, 404).forEach(id -> tao.assocAdd(400, "blocks", id));
        // The first list alone passes a page, and so do the other two together.
        List<Assoc> written = Queries.runAll(
                tao,
                LongStream.range(0, 150)
                        .mapToObj(i -> Op.assocAdd(i < 75 ? 401 : 402 + i % 2, "posted", i % 75, i % 75 % 9, large)));
        Queries.runAll(tao, LongStream.range(0, 75).mapToObj(i -> Op.assocAdd(404, "posted", i, i, Fields.NONE)));

        for (Queries way : ways) {
            List<List<Assoc>> pages = Queries.pages(after -> way.feed(400, "blocks", "posted", 1000, 0, after));

            assertThat(pages.stream().map(List::size)).as("%s", way).containsExactly(69, 69, 12);
            assertThat(pages.stream().flatMap(List::stream).map(QueryPagesTest::nameOf))
                    .isEqualTo(written.stream()
                            .sorted(NEWEST_FIRST)
                            .map(QueryPagesTest::nameOf)
                            .toList());
            assertThat(way.intersect(404, "posted", 401, "posted", 1000, null))
                    .isEqualTo(new Page<>(
                            LongStream.range(0, 75).map(i -> 74 - i).boxed().toList(), null));
        }
    }

    @Test
    void largeObjectsEndAnExpandedPageEarlyAndNoneIsLost() {
        tao.assocAdd(500, "blocks", 501);
        List<Long> ids = LongStream.range(510, 610).boxed().toList();
        Queries.runAll(tao, ids.stream().map(id -> Op.assocAdd(501, "posted", id, -id, Fields.NONE)));
        Queries.runAll(
                tao,
                ids.stream().filter(id -> id % 20 == 0).map(id -> Op.objPut("post", id, named("x".repeat(1_000_000)))));

        for (Queries way : ways) {
            for (List<List<Expanded>> pages : List.of(
                    Queries.pages(after -> way.expand(501, "posted", 1000, false, after)),
                    Queries.pages(after -> way.expandedFeed(500, "blocks", "posted", 1000, after)))) {
                assertThat(pages.stream().map(List::size)).as("%s", way).containsExactly(90, 10);
                List<Expanded> all = pages.stream().flatMap(List::stream).toList();
                assertThat(all.stream().map(each -> each.assoc().id2())).isEqualTo(ids);
                assertThat(all.stream()
                                .filter(each -> each.object() != null)
                                .map(each -> each.object().id()))
                        .containsExactly(520L, 540L, 560L, 580L, 600L);
            }
        }
    }

    @Test
    void textThatGrowsInJsonCutsAnExpandedFeedAgain() {
        tao.assocAdd(650, "blocks", 651);
        for (long id = 660; id < 663; id++) {
            tao.assocAdd(651, "posted", id, -id, Fields.NONE);
            tao.objPut("post", id, named("\1".repeat(300_000)));
        }

        assertThat(ways.stream()
                        .map(way -> Queries.pages(after -> way.expandedFeed(650, "blocks", "posted", 9, after)).stream()
                                .map(page -> page.stream()
                                        .map(each -> each.object().id())
                                        .toList())
                                .toList()))
                .containsExactly(List.of(List.of(660L, 661L, 662L)), List.of(List.of(660L, 661L), List.of(662L)));
    }

    @Test
    void expandTakesTheObjectOfTheDeclaredTypeAndNeverGuesses() {
        TaoObject post = tao.objPut("post", 701, named("a post"));
        Assoc posted = tao.assocAdd(700, "posted", 701);
        Assoc tagged = tao.assocAdd(700, "tagged", 701);
        ways.forEach(way ->
                assertThat(way.expand(700, "tagged", 9, false, null)).containsExactly(new Expanded(tagged, post)));

        tao.objPut("user", 701, named("a user"));

        for (Queries way : ways) {
            assertThat(way.expand(700, "posted", 9, false, null)).containsExactly(new Expanded(posted, post));
            assertFails(ErrorCode.AMBIGUOUS_ID, () -> way.expand(700, "tagged", 9, false, null));
        }
    }

    @Test
    void sixteenListsCanBeLeftOutAndNoMore() {
        var http = new Http(cluster.httpUrl());
        for (String parameter : List.of("except", "except_via")) {
            IntFunction<String> feed = lists -> IntStream.range(0, lists)
                    .mapToObj(id -> parameter + "=" + id + "/blocks")
                    .collect(Collectors.joining("&", "/v1/feed/900/blocks/follows?", ""));

            http.get(feed.apply(16)).expect(200);
            http.get(feed.apply(17)).expectProblem(413, "too_large", "at most 16 lists");
        }
    }

    @Test
    void cursorOfAnotherQueryIsRefused() {
        tao.assocAdd(800, "blocks", 801);
        tao.assocAdd(801, "posted", 1);
        tao.assocAdd(801, "posted", 2);
        for (Queries way : ways) {
            List<Function<String, Page<?>>> queries = List.of(
                    after -> way.feed(800, "blocks", "posted", 1, 0, after),
                    after -> way.intersect(801, "posted", 801, "posted", 1, after),
                    after -> way.expand(801, "posted", 1, false, after),
                    after -> way.changes(after == null ? ChangeFeed.NOW : after, 1, 0));
            List<String> cursors =
                    queries.stream().map(query -> query.apply(null).next()).toList();

            for (int i = 0; i < queries.size(); i++) {
                Function<String, Page<?>> query = queries.get(i);
                String own = cursors.get(i);
                assertThat(own).matches("[A-Za-z0-9_-]+");
                Stream.concat(
                                cursors.stream().filter(other -> !other.equals(own)),
                                Stream.of("", own.substring(1), "A" + own))
                        .forEach(foreign -> assertFails(ErrorCode.INVALID_REQUEST, () -> query.apply(foreign)));
            }
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.feed(802, "blocks", "posted", 1, 0, cursors.get(0)));
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.feed(800, "pins", "posted", 1, 0, cursors.get(0)));
            assertFails(
                    ErrorCode.INVALID_REQUEST, () -> way.intersect(801, "posted", 802, "posted", 1, cursors.get(1)));
        }
    }

    @Test
    void typesWhoseEndsDoNotMeetAreRefusedAndAnyMeetsEverything() {
        tao.assocAdd(950, "posted", 951, Fields.NONE);
        tao.assocAdd(950, "tagged", 951, Fields.NONE);
        tao.assocAdd(951, "posted", 952, Fields.NONE);
        for (Queries way : ways) {
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.feed(950, "posted", "posted", 9, 0, null));
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.intersect(950, "posted", 950, "blocks", 9, null));
            assertThat(way.feed(950, "tagged", "posted", 9, 0, null))
                    .map(Assoc::id2)
                    .containsExactly(952L);
            assertThat(way.intersect(950, "posted", 950, "tagged", 9, null)).containsExactly(951L);
        }

        var http = new Http(cluster.httpUrl());
        http.send("POST", "/v1/assocs/950/posted/951/change-type", "{'to': 'blocks'}")
                .expectProblem(400, "invalid_request", "posted leads to post, but blocks to user");
        assertFails(ErrorCode.INVALID_REQUEST, () -> tao.transaction(Op.assocChangeType(950, "posted", 951, "blocks")));
        assertFails(ErrorCode.INVALID_REQUEST, () -> tao.assocChangeType(950, "tagged", 951, LoadTestTypes.LINK));
        assertThat(tao.assocChangeType(950, "tagged", 951, "blocks").atype()).isEqualTo("blocks");
        assertThat(tao.assocCount(950, "posted")).isOne();
    }

    @Test
    void mistakesAreNamed() {
        for (Queries way : ways) {
            assertFails(ErrorCode.UNKNOWN_TYPE, () -> way.feed(900, "nope", "posted", 1, 0, null));
            assertFails(ErrorCode.UNKNOWN_TYPE, () -> way.feed(900, "blocks", "nope", 1, 0, null));
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.feed(-1, "blocks", "posted", 1, 0, null));
            assertFails(ErrorCode.UNKNOWN_TYPE, () -> way.intersect(900, "posted", 901, "nope", 1, null));
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.intersect(900, "posted", 901, "posted", 0, null));
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.changes(null, 0, 0));
            assertFails(ErrorCode.INVALID_REQUEST, () -> way.changes(null, 1, -1));
        }
        assertFails(ErrorCode.INVALID_REQUEST, () -> tao.feed(900, "blocks", "posted", Range.oldest(5)));
        var http = new Http(cluster.httpUrl());
        http.get("/v1/intersect?list=1/posted").expectProblem(400, "invalid_request", "give list twice");
        http.get("/v1/intersect?list=1&list=2/posted").expectProblem(400, "invalid_request", "a slash");
        http.get("/v1/feed/1/blocks/posted?order=asc").expectProblem(400, "invalid_request", "order");
        http.get("/v1/feed/1/blocks/a,b,c,d,e,f,g,h,i").expectProblem(413, "too_large", "1 to 8");
        http.get("/v1/assocs/1/posted?expand=yes").expectProblem(400, "invalid_request", "true or false");
    }

    @Test
    void batchTakesThePageQueries() {
        tao.assocAdd(1000, "blocks", 1001);
        tao.assocAdd(1001, "posted", 1002);
        tao.objPut("post", 1002, named("hello"));

        var results = new Http(cluster.httpUrl())
                .send("POST", "/v1/batch?consistency=latest", """
                        {'ops': [{'op': 'feed', 'id': 1000, 'via': 'blocks', 'atype': 'posted', 'expand': true},
                                 {'op': 'assoc_get', 'id1': 1001, 'atype': 'posted', 'id2': [1002], 'expand': true},
                                 {'op': 'intersect', 'list': ['1001/posted', '1001/posted']}]}""")
                .expect(200)
                .get("results");

        assertThat(results.at("/0/body/assocs/0/object/fields/name").textValue())
                .isEqualTo("hello");
        assertThat(results.at("/1/body")).isEqualTo(results.at("/0/body"));
        assertThat(results.at("/2/body")).hasToString("{\"ids\":[\"1002\"],\"next\":null}");
    }

    private void compareFeed(long id, String via, String atype, int limit) {
        long low = random.nextBoolean() ? Long.MIN_VALUE : pick(TIMES);
        List<Assoc> merged = list(id, via).stream()
                .flatMap(neighbour -> list(neighbour.id2(), atype).stream())
                .filter(edge -> edge.time() >= low)
                .sorted(NEWEST_FIRST)
                .toList();
        compare(merged, limit, atype, (way, after) -> way.feed(id, via, atype, limit, low, after));
    }

    private void compareIntersection(long id, String atype, long otherId, String otherAtype, int limit) {
        List<Long> one = list(id, atype).stream().map(Assoc::id2).toList();
        List<Long> other = list(otherId, otherAtype).stream().map(Assoc::id2).toList();
        boolean inOrder = one.size() <= other.size();
        compare(
                (inOrder ? one : other)
                        .stream().filter(one::contains).filter(other::contains).toList(),
                limit,
                inOrder ? atype : otherAtype,
                (way, after) -> way.intersect(id, atype, otherId, otherAtype, limit, after));
    }

    private void compareExpansion(long id1, String atype, int limit, boolean ascending) {
        List<Expanded> expanded = list(id1, atype).stream()
                .sorted(ascending ? NEWEST_FIRST.reversed() : NEWEST_FIRST)
                .map(edge -> new Expanded(edge, posts.get(edge.id2())))
                .toList();
        compare(expanded, limit, atype, (way, after) -> way.expand(id1, atype, limit, ascending, after));
    }

    /** Every page but the last is full, and the last is empty only if all is. The two ways take turns with one cursor. */
    private <T> void compare(
            List<T> items, int limit, String limitingType, BiFunction<Queries, String, Page<T>> query) {
        int size = Math.min(limit, tao.schema().assocType(limitingType).limit());
        List<List<T>> expected = IntStream.iterate(0, from -> from == 0 || from < items.size(), from -> from + size)
                .mapToObj(from -> items.subList(from, Math.min(items.size(), from + size)))
                .toList();
        assertThat(Queries.pages(after -> query.apply(pick(ways), after))).isEqualTo(expected);
    }

    private void writeAtRandom() {
        Map<Name, WriteOp<Assoc>> adds = new LinkedHashMap<>();
        while (adds.size() < 120) {
            var name = new Name(pick(IDS), pick(random.nextBoolean() ? TO_USERS : TO_POSTS), pick(IDS));
            Fields fields = name.atype().equals("posted") ? named("n" + random.nextInt(9)) : Fields.NONE;
            adds.put(name, Op.assocAdd(name.id1(), name.atype(), name.id2(), pick(TIMES), fields));
        }
        Queries.runAll(tao, adds.values().stream()).forEach(edge -> edges.put(nameOf(edge), edge));
        List<Name> doomed = adds.keySet().stream().limit(20).toList();
        Queries.runAll(tao, doomed.stream().map(name -> Op.assocDelete(name.id1(), name.atype(), name.id2())));
        doomed.forEach(edges::remove);
        for (int i = 0; i < 3; i++) {
            TaoObject post = tao.objPut("post", pick(IDS), named("p" + i));
            posts.put(post.id(), post);
        }
    }

    /** Adds, moves and deletes edges to odd ids. */
    private void churn(IntFunction<Number> id1, String atype, int id2Bound) {
        IntStream.range(0, 4).forEach(i -> {
            long from = id1.apply(i).longValue();
            long id2 = random.nextInt(id2Bound) | 1;
            Op<?> write = random.nextInt(3) == 0
                    ? Op.assocDelete(from, atype, id2)
                    : Op.assocAdd(from, atype, id2, random.nextInt(4), Fields.NONE);
            tao.call(write);
        });
    }

    private List<Assoc> list(long id1, String atype) {
        return edges.values().stream()
                .filter(edge -> edge.id1() == id1 && edge.atype().equals(atype))
                .sorted(NEWEST_FIRST)
                .toList();
    }

    private static Name nameOf(Assoc edge) {
        return new Name(edge.id1(), edge.atype(), edge.id2());
    }

    private int limit() {
        return LIMITS[random.nextInt(LIMITS.length)];
    }

    private long pick(long[] values) {
        return values[random.nextInt(values.length)];
    }

    private <T> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
