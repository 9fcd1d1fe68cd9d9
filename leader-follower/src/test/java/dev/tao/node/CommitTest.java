package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.BatchException;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.Ids;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one transaction decides, and what stops it. */
class CommitTest extends SqlStory {
    @Test
    void deposedLeaderCannotWrite() {
        VirtualNode deposed = leader;
        var commit = deposed.commits.holdNext();
        var old = deposed.clientWithoutRetries().objPutAsync("user", 7, named("old"));
        deposed.freeze();
        VirtualNode successor = cluster.addLeader();
        cluster.runFor(A_WHILE);
        tao.objPut("user", 7, named("new"));

        deposed.thaw();
        commit.release();

        assertFails(ErrorCode.UNAVAILABLE, () -> cluster.await(old));
        cluster.runFor(A_WHILE);
        assertThat(List.of(deposed, successor, follower, cluster.addFollower()))
                .allSatisfy(node -> assertThat(nameAt(node, 7)).isEqualTo("new"));
    }

    @Test
    void deposedLeaderCannotEvenRefuse() {
        var commit = leader.commits.holdNext();
        var refused = leader.clientWithoutRetries()
                .callAsync(Op.objPut("user", 7, named("a")).ifExists(true));
        leader.freeze();
        cluster.addLeader();

        leader.thaw();
        commit.release();

        assertFails(ErrorCode.UNAVAILABLE, () -> cluster.await(refused));
        assertThat(rowsIn("tao_requests")).isZero();
    }

    @Test
    void rolledBackWriteIsInNoCache() {
        assertThat(tao.assocCount(1, "likes")).isZero();
        assertThat(tao.assocCount(9, "liked_by")).isZero();
        leader.rollBackNextCommit();

        assertFails(ErrorCode.UNAVAILABLE, () -> follower.clientWithoutRetries().assocAdd(1, "likes", 9));

        for (VirtualNode node : List.of(leader, follower)) {
            assertThat(node.client().assocGet(1, "likes", 9)).isEmpty();
            assertThat(node.client().assocCount(1, "likes")).isZero();
            assertThat(node.client().assocCount(9, "liked_by")).isZero();
        }
        assertThat(rowsIn("tao_assocs") + rowsIn("tao_counts")).isZero();
    }

    @Test
    void repeatedAddCreatesTheEdgeOnce() {
        assertThreeAddsCreateOneEdge();
    }

    @Test
    void repeatedAddCreatesTheEdgeOnceWhenTheDriverReportsChangedRows() {
        List<String> urls = tables.urls().stream()
                .map(url ->
                        engine == Engine.MYSQL ? url + (url.contains("?") ? "&" : "?") + "useAffectedRows=true" : url)
                .toList();
        try (Databases reopened = Databases.of(JdbcDatabases.open(urls))) {
            startEmptyOn(reopened);
            assertThreeAddsCreateOneEdge();
        }
    }

    @Test
    void updateDoesNotReviveADeletedObject() {
        tao.objPut("user", 7, named("Ada"));
        assertThat(tao.objGet("user", 7)).isPresent();
        cluster.addFollower().client().objDelete("user", 7);

        assertFails(ErrorCode.NOT_FOUND, () -> tao.objUpdate("user", 7, Fields.of("karma", 1)));

        assertThat(nameAt(follower, 7)).isNull();
        assertThat(nameAt(leader, 7)).isNull();
        assertThat(rowsIn("tao_objects")).isZero();
    }

    @Test
    void refusedWriteDoesNotFailItsBatchAndLaterWritesSeeEarlierOnes() {
        var create = Op.objPut("user", 7, named("Ada")).ifExists(false);
        var createAgain = Op.objPut("user", 7, named("Eve")).ifExists(false);
        var missing = Op.objUpdate("user", 3, named("Bob"));
        var update = Op.objUpdate("user", 7, Fields.of("karma", 1));

        Batch batch = ((BatchException) catchThrowable(() -> tao.batch(List.of(create, createAgain, missing, update)))
                        .getCause())
                .batch();

        assertThat(leader.commits.seen()).hasSize(1);
        assertThat(batch.result(create).created()).isTrue();
        assertFails(ErrorCode.CONDITION_FAILED, () -> batch.get(createAgain));
        assertFails(ErrorCode.NOT_FOUND, () -> batch.get(missing));
        assertThat(batch.get(update).fields()).isEqualTo(named("Ada").with("karma", 1));
        assertThat(tao.objGet("user", 7)).contains(batch.get(update));
    }

    @Test
    void eachWriteOfABatchHasItsOwnStampAndOneChangeForEachRow() {
        long start = cluster.head(1).stamp();
        List<WriteOp<Assoc>> writes = List.of(
                Op.assocAdd(1, "friend", 1, Fields.NONE),
                Op.assocAdd(1, "friend", 1, Fields.NONE),
                Op.assocAdd(1, "follows", 1, Fields.NONE),
                Op.assocChangeType(1, "follows", 1, "followed_by"),
                Op.assocChangeType(1, "follows", 1, "follows"),
                Op.assocAdd(1, "follows", 5, Fields.NONE),
                Op.assocChangeType(1, "follows", 5, "followed_by"));

        Batch batch = tao.batch(writes);

        List<LogEntry> log = cluster.log(1, start).entries();
        assertThat(log).hasSize(1);
        Map<Long, List<Key>> changed = log.get(0).rowChanges().stream()
                .collect(Collectors.groupingBy(
                        Change::stamp, TreeMap::new, Collectors.mapping(Change.OfRow::key, Collectors.toList())));
        assertThat(changed.keySet())
                .containsExactlyElementsOf(
                        writes.stream().map(write -> batch.get(write).version()).toList());
        assertThat(changed.values()).allSatisfy(keys -> assertThat(keys).doesNotHaveDuplicates());
        assertThat(changed.values().stream().map(List::size)).containsExactly(1, 1, 2, 2, 2, 2, 4);
        assertThat(tao.assocCount(1, "friend")).isEqualTo(1);
        assertThat(id2s(tao.assocRange(1, "follows", Range.ALL))).containsExactly(1L);
        assertThat(id2s(tao.assocRange(1, "followed_by", Range.ALL))).containsExactlyInAnyOrder(1L, 5L);
        assertThat(tao.assocCount(5, "follows")).isEqualTo(1);
        assertThat(tao.assocCount(5, "followed_by")).isZero();
    }

    @Test
    void versionsGrowWhenTheClockGoesBack() {
        long before = tao.objPut("user", 7, named("a")).version();
        leader.skewClock(now -> now - TimeUnit.HOURS.toMicros(1));

        assertThat(tao.objPut("user", 7, named("b")).version()).isEqualTo(before + 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idsAreNotReusedAfterARestore(boolean leaderRestarts) {
        List<TaoObject> kept = create(100);
        Backup backup = backUp();
        List<TaoObject> lost = create(100);

        backup.restore();
        if (leaderRestarts) {
            restartLeader();
        }
        List<TaoObject> later = create(100);

        assertThat(Stream.of(kept, lost, later).flatMap(List::stream).map(TaoObject::id))
                .doesNotHaveDuplicates();
        assertThat(kept)
                .allSatisfy(object -> assertThat(tao.objGet(object.id())).contains(object));
        assertThat(rowsIn("tao_objects")).isEqualTo(200);
    }

    @Test
    void idsThatWereImportedAreSkippedWhateverTheirType() {
        long last = tao.objAdd("user", named("a"), 1).id();
        List<Long> upcoming =
                LongStream.rangeClosed(1, 300).mapToObj(i -> last + i * SHARDS).toList();
        tao.batch(upcoming.stream()
                .map(id -> ImportOps.importObject("post", id, named("imported")))
                .toList());
        long afterThem = last + 301 * SHARDS;
        var sameBatch = Op.objAdd("user", named("b"), 1);

        Batch batch = tao.batch(List.of(ImportOps.importObject("post", afterThem, named("imported")), sameBatch));

        assertThat(batch.get(sameBatch).id()).isEqualTo(afterThem + SHARDS);
        assertThat(rowsIn("tao_objects")).isEqualTo(303);
    }

    @Test
    void allocationWaitsRatherThanPassTheClockAndOtherWritesGoOn() {
        long takenOver = cluster.head(1).stamp();
        leader.skewClock(now -> takenOver);
        long first = tao.objAdd("user", named("a"), 1).id();
        assertThat(first).isEqualTo(Ids.allocated(1, Ids.tickLimit(0, takenOver, SHARDS), SHARDS));

        var second = tao.objAddAsync("user", named("b"), 1);
        tao.objPut("user", 5, named("c"));
        cluster.runFor(Duration.ofMillis(10));
        assertThat(second).isNotDone();
        leader.skewClock(now -> now);

        assertThat(cluster.await(second).id()).isEqualTo(first + SHARDS);
    }

    private void assertThreeAddsCreateOneEdge() {
        var add = Op.assocAdd(1, "likes", 9, 1000, named("same"));

        assertThat(Stream.generate(() -> cluster.await(tao.submit(add)).created())
                        .limit(3))
                .containsExactly(true, false, false);
        assertThat(tao.assocCount(1, "likes")).isEqualTo(1);
        assertThat(tao.assocCount(9, "liked_by")).isEqualTo(1);
    }

    private List<TaoObject> create(int count) {
        var adds = IntStream.range(0, count)
                .mapToObj(i -> Op.objAdd("user", named("user " + i)))
                .toList();
        return adds.stream().map(tao.batch(adds)::get).toList();
    }
}
