package dev.tao.server.graphql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.schema.Fields;
import dev.tao.server.Server;
import dev.tao.server.graphql.GraphModel.Edge;
import dev.tao.server.graphql.GraphModel.Filter;
import dev.tao.server.graphql.GraphModel.ListName;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds filters and nested queries against a {@link GraphModel}, on a follower that can cache nothing and on one that caches everything. */
class QueryPropertyTest {
    private static final int SEEDS = Integer.getInteger("tao.query.seeds", 40);
    private static final GraphModel MODEL = new GraphModel(new Random(SEEDS));
    private static final List<Pager> PAGERS = List.of(Pager.values());
    private static final List<String> PAGED =
            List.of("hottest", "hottest", "hid", "shared", "voted", "voted_by", "mutes", "pinned", "submitted");

    @AutoClose
    private static TestCluster cluster;

    private static List<Pager.Node> nodes;
    private static Ticket ticket;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, GraphModel.SCHEMA, 5, 16 << 20);
        ticket = MODEL.writeTo(cluster.tao());
        Server cold = cluster.addFollower(1);
        nodes = List.of(
                new Pager.Node(cluster.connect(cold), new Http(cold.httpUrl())),
                new Pager.Node(cluster.tao(), new Http(cluster.httpUrl())));
        // On a busy machine an inverse or an entry may still be on its way.
        await().untilAsserted(() -> assertThat(
                        new Http(cold.httpUrl()).get("/v1/status").expect(200).findValues("pending_inverses"))
                .isNotEmpty()
                .allMatch(pending -> pending.asLong() == 0));
    }

    @Test
    void everyPageOfEveryFilterIsTheModelsByEachApi() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed * 7919L);
            boolean isFeed = random.nextBoolean();
            Filter filter =
                    MODEL.randomFilter(random, isFeed ? "follows" : PAGED.get(random.nextInt(PAGED.size())), isFeed);
            List<String> all = MODEL.all(filter).stream().map(Edge::toString).toList();
            String after = null;
            for (int start = 0, pages = 0; pages < 4 && (pages == 0 || start < all.size()); pages++) {
                int limit = 1 + random.nextInt(random.nextBoolean() ? 5 : all.size() + 2);
                int end = Math.min(all.size(), start + MODEL.pageSize(filter, limit));
                Pager pager = PAGERS.get((seed + pages) % 3);
                Page<Pager.Found> page = null;
                for (Pager.Node node : nodes) {
                    page = pager.read(node, filter, limit, after, ticket);

                    assertThat(page.items())
                            .as("seed %d: %s by %s from %d", seed, filter, pager, start)
                            .map(Pager.Found::edge)
                            .isEqualTo(all.subList(start, end));
                    assertThat(page.next() != null)
                            .as("seed %d: whether there is more", seed)
                            .isEqualTo(end < all.size());
                }
                // The next page starts at this one's end, or in its middle.
                int taken = page.next() != null && random.nextBoolean()
                        ? end - start
                        : Math.min(end - start, 1 + random.nextInt(limit));
                after = taken == 0
                        ? null
                        : taken == end - start && page.next() != null
                                ? page.next()
                                : page.items().get(taken - 1).cursor();
                start += taken;
            }
        }
    }

    @Test
    void pagingNeverRepeatsOrSkipsAnEdgeThatStaysPut() {
        for (int seed = 0; seed < SEEDS / 5; seed++) {
            Random random = new Random(seed * 104_729L);
            boolean isFeed = seed % 2 == 0;
            Filter filter = MODEL.randomFilter(random, isFeed ? "follows" : "hottest", isFeed);
            List<String> stayed = new ArrayList<>(
                    MODEL.all(filter).stream().map(Edge::toString).toList());
            int limit = 2 + stayed.size() / 5;
            List<String> seen = new ArrayList<>();
            String after = null;
            do {
                Page<Pager.Found> page =
                        PAGERS.get(random.nextInt(3)).read(nodes.get(random.nextInt(2)), filter, limit, after, ticket);
                page.forEach(found -> seen.add(found.edge()));
                after = page.next();
                for (String atype : List.of("follows", "mutes", "hid", "shared", "shared")) {
                    change(random, MODEL.randomEdge(random, atype));
                }
                ticket = MODEL.writeTo(cluster.tao());
                stayed.retainAll(MODEL.all(filter).stream().map(Edge::toString).collect(Collectors.toSet()));
            } while (after != null);

            assertThat(seen)
                    .as("seed %d: %s", seed, filter)
                    .doesNotHaveDuplicates()
                    .filteredOn(stayed::contains)
                    .isEqualTo(stayed);
        }
    }

    @Test
    void everyNestedQueryGivesTheModelsData() {
        for (int seed = 0; seed < 2 * SEEDS; seed++) {
            var query = new RandomQuery(MODEL, new Random(seed * 15_485_863L));
            JsonNode expected = query.expected();
            // The last round is all hits.
            for (Pager.Node node : List.of(nodes.get(0), nodes.get(1), nodes.get(1))) {
                assertThat(node.http()
                                .graphQl(query.text(), query.variables(), "Tao-Ticket", ticket.toString())
                                .expect(200)
                                .toString())
                        .as("seed %d: %s with %s", seed, query.text(), query.variables())
                        .satisfies(reply -> assertThat(Http.parse(reply)).isEqualTo(expected));
            }
        }
    }

    @Test
    void aCountBetweenTimesIsThatOfThePages() {
        for (int seed = 0; seed < SEEDS / 2; seed++) {
            Random random = new Random(seed * 31L);
            String atype = PAGED.get(random.nextInt(PAGED.size()));
            var list = new ListName(atype.equals("hottest") ? 0 : 1 + random.nextInt(2), atype);
            long low = random.nextInt(6);
            long high = low + random.nextInt(-1, GraphModel.TIMES);
            int limit = random.nextBoolean() ? 1000 : 1 + random.nextInt(60);
            long expected = Math.min(
                    limit,
                    MODEL.all(new Filter(list, List.of(), false, List.of(), List.of(), high, low, false))
                            .size());
            Pager.Node node = nodes.get(seed % 2);

            assertThat(node.tao()
                            .call(Op.assocCount(
                                            list.id(),
                                            atype,
                                            Range.newest(limit).high(high).low(low))
                                    .ticket(ticket)))
                    .as("seed %d", seed)
                    .isEqualTo(expected);
            assertThat(node.http()
                            .send(
                                    "GET",
                                    "/v1/assocs/%d/%s/count?high=%d&low=%d&limit=%d"
                                            .formatted(list.id(), atype, high, low, limit),
                                    "",
                                    "Tao-Ticket",
                                    ticket.toString())
                            .expect(200))
                    .isEqualTo(Http.json("{'count': " + expected + "}"));
        }
    }

    @Test
    void aScanGivesEachObjectOnceWithTheFieldsAskedFor() {
        for (int limit : List.of(7, 59, 297, 5000)) {
            List<Page<TaoObject>> pages = nodes.get(0)
                    .tao()
                    .pages(Op.objScan("story", limit, null).fields("heat"))
                    .toList();

            assertThat(pages).hasSize(1 + (MODEL.idsOf("story").size() - 1) / limit);
            assertThat(pages)
                    .flatMap(Page::items)
                    .allSatisfy(story -> assertThat(story.fields())
                            .isEqualTo(Fields.of(
                                    "heat", MODEL.object("story", story.id()).get("heat"))))
                    .map(TaoObject::id)
                    .containsExactlyInAnyOrderElementsOf(MODEL.idsOf("story"));
        }
        Http http = nodes.get(0).http();
        JsonNode first =
                http.get("/v1/objects/user?limit=4&cursors=true").expect(200).get("objects");
        JsonNode rest = http.graphQl(
                        "query($after: String) { all_user(after: $after) { nodes { id } pageInfo { hasNextPage } } }",
                        Map.of("after", first.at("/3/cursor").textValue()))
                .expect(200);

        assertThat(Stream.concat(first.findValuesAsText("id").stream(), rest.findValuesAsText("id").stream())
                        .map(Long::valueOf))
                .containsExactlyInAnyOrderElementsOf(MODEL.idsOf("user"));
        assertThat(rest.at("/data/all_user/pageInfo/hasNextPage").booleanValue())
                .isFalse();
    }

    /** Adds or moves the edge, or deletes another of its list. */
    private static void change(Random random, Edge edge) {
        List<Edge> others =
                List.copyOf(MODEL.list(new ListName(edge.id1(), edge.atype())).values());
        if (others.isEmpty() || random.nextBoolean()) {
            MODEL.add(edge);
        } else {
            MODEL.remove(others.get(random.nextInt(others.size())));
        }
    }
}
