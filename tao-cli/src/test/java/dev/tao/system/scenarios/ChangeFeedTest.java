package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Stage.assertFails;
import static dev.tao.system.scenarios.Stage.named;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.BatchException;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.server.Server;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The change feed as a consumer meets it. Its races and its lost history are told as stories, beside the roles. */
class ChangeFeedTest {
    private static final int IDS = 8;

    private static TestCluster cluster;
    private static Tao tao;
    private static List<Queries> ways;

    private final Random random = new Random(6);

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.MYSQL, Queries.SCHEMA, 5, Stage.CACHE_BYTES);
        tao = cluster.tao();
        ways = Queries.bothWays(cluster);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void replayingItAcrossAChangeOfLeaderGivesWhatTheDatabasesHold() {
        List<GraphChange> seen = new ArrayList<>();
        String next = null;
        for (int round = 0; round < 12; round++) {
            var writes = tao.batchAsync(
                            Stream.generate(this::anyWrite).limit(25).toList())
                    // Some of them name rows that do not exist.
                    .exceptionally(refused -> ((BatchException) refused.getCause()).batch());
            if (round == 6) {
                Server old = cluster.leader();
                cluster.addLeader();
                old.close();
            }
            Page<GraphChange> page = ways.get(round % 2).changes(next, 1 + random.nextInt(20), 0);
            seen.addAll(page.items());
            next = page.next();
            writes.join();
        }
        awaitInverses();
        tao.changes(next).forEachRemaining(seen::add);

        Map<Integer, List<GraphChange>> byShard = byShard(seen);
        byShard.values()
                .forEach(changes -> assertThat(changes)
                        .map(change -> change.origin().stamp())
                        .isSorted());
        for (Queries way : ways) {
            assertThat(byShard(readAll(way, null))).as("%s", way).isEqualTo(byShard);
        }
        assertThat(replayed(seen)).hasSizeGreaterThan(50).containsExactlyInAnyOrderElementsOf(stored());
    }

    @Test
    void importsAndBothHalvesAppearButNothingOfLoadTestsOrJobs() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        // More commits than one read of the log takes at first.
        LongStream.range(0, 30).forEach(id -> tao.assocAdd(100, LoadTestTypes.FOLLOWS, id));
        tao.objPut(LoadTestTypes.NODE, 100, Fields.NONE);
        tao.call(ImportOps.importObject("user", 100, named("imported")));
        tao.call(ImportOps.importAssoc(100, "follows", 101, 9, Fields.NONE));
        tao.erase("post", 102);
        awaitInverses();

        assertThat(ways.get(1).changes(feed.cursor(), 1, 0)).hasSize(1);
        assertThat(feed)
                .toIterable()
                .map(change -> List.of(change.getClass(), keyOf(change)))
                .containsExactlyInAnyOrder(
                        List.of(GraphChange.ObjPut.class, List.of("user", 100L)),
                        List.of(GraphChange.AssocAdd.class, List.of("follows", 100L, 101L)),
                        List.of(GraphChange.AssocAdd.class, List.of("followed_by", 101L, 100L)),
                        List.of(GraphChange.ObjDelete.class, List.of("post", 102L)));
    }

    @Test
    void longPollEndsAtTheFirstChangeThatItShowsOrElseEmptyAfterItsWait() {
        for (Queries way : ways) {
            tao.objPut("user", 200, named("before"));
            Page<GraphChange> now = way.changes(ChangeFeed.NOW, 9, 0);
            assertThat(now).isEmpty();
            var poll = CompletableFuture.supplyAsync(() -> way.changes(now.next(), 9, Long.MAX_VALUE));
            tao.objPut(LoadTestTypes.NODE, 200, Fields.NONE);
            long began = System.nanoTime();

            assertThat(way.changes(now.next(), 9, 200)).isEmpty();

            assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(190));
            assertThat(poll).isNotDone();
            TaoObject after = tao.objPut("user", 200, named("after"));
            assertThat(poll.join())
                    .containsExactly(new GraphChange.ObjPut(new GraphChange.Origin(0, after.version()), after));
        }
    }

    @Test
    void closingTheClientEndsItsLongPoll() {
        Tao own = Tao.connect(List.of(cluster.address()), Stage.PATIENCE);
        var poll = own.submit(Op.changes(ChangeFeed.NOW, 1, Duration.ofMinutes(1)));
        assertThat(own.changes(ChangeFeed.NOW, Duration.ofMillis(100))).isExhausted();

        own.close();

        assertFails(ErrorCode.UNAVAILABLE, () -> Futures.await(poll));
    }

    @Test
    void iteratorsCursorResumesBehindTheLastWholeTransaction() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        // Sent together, so that several share an entry of the log.
        tao.batch(LongStream.range(0, 8)
                .mapToObj(i -> Op.transaction(List.of(
                        Op.assocAdd(300 + i % 2, "blocks", i, Fields.NONE),
                        Op.assocAdd(300 + i % 2, "pins", i, Fields.NONE))))
                .toList());
        List<GraphChange> all = new ArrayList<>();
        List<String> cursors = new ArrayList<>(List.of(feed.cursor()));
        while (feed.hasNext()) {
            all.add(feed.next());
            cursors.add(feed.cursor());
        }

        assertThat(all).hasSize(16);
        for (int returned = 0; returned <= all.size(); returned++) {
            assertThat(tao.changes(cursors.get(returned)))
                    .toIterable()
                    .containsExactlyInAnyOrderElementsOf(all.subList(returned - returned % 2, all.size()));
        }
        tao.objPut("user", 300, Fields.NONE);
        assertThat(feed).as("asked again once it had caught up").toIterable().hasSize(1);
    }

    @Test
    void largeChangesComeAFewToAPage() {
        String start = tao.changes(ChangeFeed.NOW).cursor();
        LongStream.range(0, 6).forEach(i -> tao.objPut("post", 400 + 5 * i, named("x".repeat(900_000))));

        for (Queries way : ways) {
            assertThat(way.changes(start, 1000, 0).items().size()).isBetween(1, 4);
            assertThat(readAll(way, start).size()).isEqualTo(6);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {251, 4093})
    void cursorOfManyShardsFitsInAUrlAndIsOfItsClusterAlone(int shards) {
        try (TestCluster wide = TestCluster.start(Engine.SQLITE, Queries.SCHEMA, shards, Stage.CACHE_BYTES)) {
            var http = new Http(wide.httpUrl());
            Queries way = new QueriesOverHttp(http);
            // A cursor is longer where neighbouring shards were written at different times.
            Queries.runAll(
                    wide.tao(),
                    LongStream.range(0, shards / 2).mapToObj(i -> ImportOps.importObject("user", 2 * i, Fields.NONE)));
            String cursor = way.changes(ChangeFeed.NOW, 1, 0).next();
            wide.tao().objPut("user", shards - 1, Fields.NONE);

            System.out.printf("a cursor of %d shards has %d characters%n", shards, cursor.length());
            assertThat(cursor).hasSizeLessThan(9 * shards);
            assertThat(way.changes(cursor, 9, 0)).hasSize(1);
            assertThat(http.send("POST", "/v1/batch", "{'ops': [{'op': 'changes', 'after': '" + cursor + "'}]}")
                            .expect(200)
                            .at("/results/0/body/changes"))
                    .hasSize(1);
            assertFails(ErrorCode.INVALID_REQUEST, () -> tao.changes(cursor));

            wide.databases().execute(0, "DELETE FROM tao_log");
            http.get("/v1/changes?after=" + cursor).expectProblem(410, "cursor_expired", "shard " + (shards - 1));
        }
    }

    private static List<GraphChange> readAll(Queries way, String after) {
        List<GraphChange> changes = new ArrayList<>();
        Page<GraphChange> page = way.changes(after, 1000, 0);
        while (changes.addAll(page.items())) {
            page = way.changes(page.next(), 1000, 0);
        }
        return changes;
    }

    private WriteOp<?> anyWrite() {
        long id = random.nextInt(IDS);
        long id2 = random.nextInt(IDS);
        Fields fields = named("n" + random.nextInt(99));
        String atype = List.of("follows", "followed_by", "posted").get(random.nextInt(3));
        return switch (random.nextInt(10)) {
            case 0 -> Op.objPut("user", id, fields);
            case 1 -> Op.objUpdate("user", id, fields);
            case 2 -> Op.objDelete("user", id);
            case 3 -> Op.assocDelete(id, atype, id2);
            case 4 -> Op.assocChangeType(id, "follows", id2, "asks");
            case 5 -> ImportOps.importAssoc(id, atype, id2, random.nextInt(9), fields);
            case 6 ->
                Op.transaction(List.of(
                        Op.assocDelete(id, "asks", id2),
                        Op.assocAdd(id, atype, id2, fields),
                        Op.objPut("user", id, fields)));
            default -> Op.assocAdd(id, atype, id2, random.nextInt(9), fields);
        };
    }

    /** What is left of the rows that {@link #anyWrite} makes. */
    private static Collection<Object> replayed(List<GraphChange> changes) {
        Map<List<?>, Object> rows = new HashMap<>();
        for (GraphChange change : changes) {
            rows.compute(
                    keyOf(change),
                    (key, old) -> change instanceof GraphChange.ObjPut put
                            ? put.object()
                            : change instanceof GraphChange.AssocAdd add ? add.assoc() : null);
        }
        rows.keySet().removeIf(key -> (Long) key.get(1) >= IDS);
        return rows.values();
    }

    /** Nothing has read these before, so they come from the databases. */
    private static List<Object> stored() {
        List<Object> rows = new ArrayList<>();
        for (long id = 0; id < IDS; id++) {
            tao.call(Op.objGet("user", id).latest()).ifPresent(rows::add);
            for (String atype : List.of("follows", "followed_by", "asks", "asked_by", "posted")) {
                rows.addAll(
                        tao.call(Op.assocRange(id, atype, Range.ALL).latest()).items());
            }
        }
        return rows;
    }

    private static List<?> keyOf(GraphChange change) {
        if (change instanceof GraphChange.ObjPut put) {
            return List.of(put.object().type(), put.object().id());
        }
        if (change instanceof GraphChange.ObjDelete delete) {
            return List.of(delete.type(), delete.id());
        }
        if (change instanceof GraphChange.AssocAdd add) {
            return List.of(add.assoc().atype(), add.assoc().id1(), add.assoc().id2());
        }
        var delete = (GraphChange.AssocDelete) change;
        return List.of(delete.atype(), delete.id1(), delete.id2());
    }

    private static Map<Integer, List<GraphChange>> byShard(List<GraphChange> changes) {
        return changes.stream()
                .collect(Collectors.groupingBy(change -> change.origin().shard()));
    }

    private static void awaitInverses() {
        String count = "SELECT COUNT(*) FROM tao_outbox";
        Stage.eventually()
                .until(() -> cluster.databases().queryLong(0, count)
                                + cluster.databases().queryLong(1, count)
                        == 0);
    }
}
