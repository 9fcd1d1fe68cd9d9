package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Stage.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.ChangeFeed;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the queries that span shards cost, in round trips and rows. With four shards, even ids are in the first database. */
@Heavy
class QueryCostTest {
    private static final long LONG_LIST = Long.getLong("tao.longList", 20_000);

    private static TestCluster cluster;
    private static Tao tao;
    private static MeteredClient client;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.MYSQL, Queries.SCHEMA, Stage.SHARDS, Stage.CACHE_BYTES);
        tao = cluster.tao();
        client = new MeteredClient(cluster.address(), Stage.PATIENCE);
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    @Test
    void intersectingAShortListWithAVeryLongOneReadsOnlyWhatTheShortOneNames() throws SQLException {
        load(LongStream.range(0, LONG_LIST).mapToObj(i -> ImportOps.importAssoc(2, "posted", 2 * i, i, Fields.NONE)));
        long id = 4;
        for (Queries way : client.ways()) {
            long few = id += 2;
            // Spread over the long list, with every other one missing from it.
            List<Long> ids = LongStream.range(0, 200)
                    .map(i -> i * (LONG_LIST / 200 * 2) + few + i % 2)
                    .boxed()
                    .toList();
            load(ids.stream().map(id2 -> ImportOps.importAssoc(few, "posted", id2, -id2, Fields.NONE)));
            long rowsBefore = rowsRead();
            long began = System.nanoTime();

            var cost = client.costOf(() -> way.intersect(2, "posted", few, "posted", 500, null));

            long ms = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
            long rows = rowsRead() - rowsBefore;
            System.out.printf("%s: 200 edges against %d, cold: %d rows read in %d ms%n", way, LONG_LIST, rows, ms);
            assertThat(cost.value())
                    .isEqualTo(
                            new Page<>(ids.stream().filter(id2 -> id2 % 2 == 0).toList(), null));
            assertThat(cost.rounds())
                    .as("the counts, the short list, the probe")
                    .isEqualTo(3);
            assertThat(edgesIn(cost)).isEqualTo(200 + 100);
            assertThat(rows).isBetween(100L, 5000L);
        }
    }

    @Test
    void feedOverFiveHundredListsAsksForAllOfThemInOneRoundTrip() {
        load(LongStream.range(1000, 1500).mapToObj(id -> ImportOps.importAssoc(100, "blocks", id, 0, Fields.NONE)));
        load(LongStream.range(0, 1500)
                .mapToObj(i -> ImportOps.importAssoc(1000 + i % 500, "posted", i, i, Fields.NONE)));

        for (Queries way : client.ways()) {
            var first = client.costOf(() -> way.feed(100, "blocks", "posted", 50, 0, null));
            var second = client.costOf(
                    () -> way.feed(100, "blocks", "posted", 50, 0, first.value().next()));

            assertThat(second.value().items().get(0).id2()).isEqualTo(1449);
            assertThat(List.of(first, second)).allSatisfy(cost -> {
                assertThat(cost.rounds()).as("the neighbours, then their lists").isEqualTo(2);
                assertThat(cost.replies()).hasSize(501);
            });
        }
    }

    @Test
    void feedsInOneBatchTakeTurnsRatherThanFloodTheCluster() {
        tao.assocAdd(150, "blocks", 151);
        var feeds = Stream.generate(() -> Op.expand(Op.feed(150, "blocks", "posted", Range.ALL)))
                .limit(5)
                .toList();
        String feed = "{'op': 'feed', 'id': 150, 'via': 'blocks', 'atype': 'posted'}";
        String body = "{'ops': [" + String.join(",", Collections.nCopies(5, feed)) + "]}";

        var inJava = client.costOf(() -> client.tao().batch(feeds));
        var overHttp = client.costOf(
                () -> client.http().send("POST", "/v1/batch", body).expect(200));

        assertThat(feeds)
                .allSatisfy(each -> assertThat(inJava.value().get(each)).isEmpty());
        assertThat(overHttp.value().findValuesAsText("status")).hasSize(5).containsOnly("200");
        assertThat(List.of(inJava.rounds(), overHttp.rounds())).containsOnly(2 * 5);
    }

    @Test
    void coldFeedOverTheMostNeighboursIsServedAndOneMoreIsRefused() {
        long end = 100_000 + Limits.FEED_NEIGHBOURS;
        load(LongStream.range(100_000, end).mapToObj(id -> ImportOps.importAssoc(200, "blocks", id, 0, Fields.NONE)));
        List<Long> authors = List.of(100_000L, 103_999L, 104_000L, end - 1);
        authors.forEach(id -> tao.assocAdd(id, "posted", 1, -id, Fields.NONE));

        // The follower's own gateway is the first to ask, since its deadline is the usual one.
        for (Queries way : List.of(Queries.bothWays(cluster).get(1), new Queries.InJava(tao))) {
            assertThat(way.feed(200, "blocks", "posted", 50, Long.MIN_VALUE, null))
                    .map(Assoc::id1)
                    .isEqualTo(authors);
        }

        tao.assocAdd(200, "blocks", end);
        assertFails(ErrorCode.TOO_LARGE, () -> tao.feed(200, "blocks", "posted", Range.newest(1)));
        new Http(cluster.httpUrl()).get("/v1/feed/200/blocks/posted").expectProblem(413, "too_large", "10001");
    }

    @Test
    void pageOfChangesReadsLittleMoreOfALongLogThanItReturns() {
        Queries way = client.ways().get(0);
        String start = way.changes(ChangeFeed.NOW, 1, 0).next();
        for (long commit = 0; commit < 60; commit++) {
            tao.call(Op.transaction(LongStream.range(50 * commit, 50 * commit + 50)
                    .mapToObj(id2 -> Op.assocAdd(300, "tagged", id2, Fields.NONE))
                    .toList()));
        }

        var cost = client.costOf(() -> way.changes(start, 500, 0));

        assertThat(cost.value()).hasSize(500);
        assertThat(cost.replies(LogPage.class)
                        .mapToInt(log -> log.entries().size())
                        .sum())
                .isBetween(10, 15);
    }

    @Test
    void queryFailsWholeWhileOneOfItsShardsIsDown() {
        try (TestCluster own = TestCluster.start(Engine.SQLITE, Queries.SCHEMA, Stage.SHARDS, Stage.CACHE_BYTES);
                var hurried = new MeteredClient(own.address(), Duration.ofMillis(150))) {
            for (long id = 2; id <= 3; id++) {
                own.tao().assocAdd(0, "blocks", id);
                own.tao().assocAdd(id, "posted", 8);
            }
            own.databases().execute(1, "UPDATE tao_shards SET state = 2 WHERE shard = 3");
            assertThat(own.tao().assocRange(0, "blocks", Range.ALL)).hasSize(2);
            assertThat(own.tao().assocRange(2, "posted", Range.ALL)).hasSize(1);

            for (Queries way : hurried.ways()) {
                assertFails(ErrorCode.UNAVAILABLE, () -> way.feed(0, "blocks", "posted", 9, 0, null));
                assertFails(ErrorCode.UNAVAILABLE, () -> way.intersect(2, "posted", 3, "posted", 9, null));
                assertFails(ErrorCode.UNAVAILABLE, () -> way.expand(0, "blocks", 9, false, null));
                assertFails(ErrorCode.UNAVAILABLE, () -> way.changes(null, 9, 0));
            }
            var feeds = Stream.generate(() -> Op.feed(0, "blocks", "posted", Range.ALL))
                    .limit(3)
                    .toList();
            Batch batch = hurried.tao().batch(feeds);
            feeds.forEach(feed -> assertFails(ErrorCode.UNAVAILABLE, () -> batch.get(feed)));
            assertThatThrownBy(() -> batch.get(feeds.get(2))).hasMessageContaining("not tried");

            own.databases().execute(1, "UPDATE tao_shards SET state = 0");
            assertThat(own.tao().feed(0, "blocks", "posted", Range.ALL)).hasSize(2);
        }
    }

    private static void load(Stream<WriteOp<Outcome>> imports) {
        assertThat(Queries.runAll(tao, imports)).containsOnly(Outcome.CREATED);
    }

    private static int edgesIn(MeteredClient.Cost<?> cost) {
        return cost.replies(ReadResponse.class)
                .mapToInt(reply -> reply.answer() instanceof Answer.Edges page
                        ? page.edges().size()
                        : 0)
                .sum();
    }

    /** By the whole server of the first database, so the nodes' heartbeats add a few. */
    private static long rowsRead() throws SQLException {
        try (Connection connection = cluster.databases().connect(0);
                Statement statement = connection.createStatement();
                ResultSet counters = statement.executeQuery("SHOW GLOBAL STATUS WHERE Variable_name IN"
                        + " ('Handler_read_key', 'Handler_read_next', 'Handler_read_prev')")) {
            long rows = 0;
            while (counters.next()) {
                rows += counters.getLong(2);
            }
            return rows;
        }
    }
}
