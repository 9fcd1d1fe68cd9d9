package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.ChangeFeed;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.JobStory;
import dev.tao.node.harness.Tap;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.write.Inverse;
import dev.tao.sql.MoveState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Shard 0 moves from the first database to the second. */
class MoveTest extends JobStory {
    @Test
    void cachesTicketsRequestIdsCursorsAndIdsAllComeThrough() {
        tao.objPut("user", 0, named("Ada"));
        tao.assocAdd(0, "likes", 1);
        long allocated = tao.objAdd("user", named("first"), 0).id();
        WriteOp<?> keyed = Op.objUpdate("user", 0, named("Lovelace")).requestId("k1");
        Result<?> first = cluster.await(tao.submit(keyed));
        String cursor = tao.changes(ChangeFeed.NOW).cursor();
        tao.objPut("user", 4, named("unread by the feed"));
        assertThat(nameAt(follower, 0)).isEqualTo("Lovelace");
        int queries = leader.queries.seen().size();

        move(0, "db2");

        assertThat(name(follower.client()
                        .call(Op.objGet("user", 0).ticket(first.ticket()).latest())
                        .orElseThrow()))
                .isEqualTo("Lovelace");
        assertThat(leader.queries.seen()).as("fills").hasSize(queries);
        assertThat(cluster.await(tao.submit(keyed)).stamp()).isEqualTo(first.stamp());
        assertThat(tao.objAdd("user", named("second"), 0).id()).isGreaterThan(allocated);
        assertThat(tao.call(Op.changes(cursor, 10, Duration.ZERO)).changes()).hasSize(2);
        assertThat(list(0, "likes")).containsExactly(1L);
        for (String table : List.of("objects", "assocs", "counts", "tombstones", "log", "requests")) {
            assertThat(tables.queryLong(0, "SELECT COUNT(*) FROM tao_" + table + " WHERE shard = 0"))
                    .as(table)
                    .isZero();
        }
        assertSettledAndClean();

        move(0, "db1");
        assertThat(list(0, "likes")).containsExactly(1L);
    }

    @Test
    void aRefusalAndAnUndeliveredInverseFromJustBeforeTheSealComeAlong() {
        orderMove(0, "db2");
        var beforeSeal = runMoveUntil(0, MoveState.State.VERIFIED);
        WriteOp<?> needsUser = Op.objUpdate("user", 0, named("too early")).requestId("k1");
        assertFails(ErrorCode.NOT_FOUND, () -> tao.call(needsUser));
        var delivery = holdDeliveryTo(1);
        assertThat(cluster.await(tao.submit(Op.assocAdd(0, "likes", 1, Fields.NONE)))
                        .inverse())
                .isEqualTo(Inverse.PENDING);

        beforeSeal.release();
        awaitOnlyIn(0, "db2");
        delivery.drop();
        restartLeader();

        tao.objPut("user", 0, named("now there"));
        assertFails(ErrorCode.NOT_FOUND, () -> tao.call(needsUser));
        assertSettledAndClean();
        assertThat(list(1, "liked_by")).containsExactly(0L);
    }

    @Test
    void aWriteThatWasOnItsWayToTheOldDatabaseLandsInTheNewOne() {
        var late = leader.commits.holdNext();
        var add = tao.submit(Op.assocAdd(0, "follows", 2, Fields.NONE));
        move(0, "db2");

        late.release();

        assertThat(cluster.await(add).created()).isTrue();
        assertThat(tables.queryLong(1, "SELECT total FROM tao_counts WHERE id = 0"))
                .isOne();
        assertThat(tables.queryLong(0, "SELECT COUNT(*) FROM tao_assocs WHERE id = 0"))
                .isZero();
    }

    @Test
    void leadersThatAreKilledAtEveryStepAndWhoseStepsArriveLateLoseNothing() {
        List<Tap<String>.Hold> lateSteps = new ArrayList<>();

        orderMove(0, "db2");
        long written = 0;
        while (!isOnlyIn(0, "db2")) {
            assertThat(lateSteps).hasSizeLessThan(50);
            // Each leader makes one step or two, and is killed as it is about to make the next.
            var steps = new AtomicInteger(-(lateSteps.size() % 2));
            var next = leader.moveSteps.holdNext(step -> !step.equals("readChunk") && steps.incrementAndGet() == 2);
            cluster.runUntil(() -> steps.get() == 2 || isOnlyIn(0, "db2"));
            if (steps.get() >= 2) {
                if (cluster.location(0).isServed()) {
                    tao.assocAdd(0, "viewed", ++written);
                }
                lateSteps.add(next);

                leader.crash();
                leader = cluster.addLeader();
            }
        }
        lateSteps.forEach(Tap.Hold::release);

        assertThat(lateSteps).hasSizeGreaterThan(8);
        assertThat(isOnlyIn(0, "db2")).isTrue();
        assertThat(list(0, "viewed")).hasSize((int) written);
    }

    @Test
    void aDamagedCopyIsRepairedAndComparedAgainBeforeTheSourceIsDeleted() {
        tao.objPut("user", 0, named("Ada"));
        tao.assocAdd(0, "viewed", 1);
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFYING);
        tables.execute(1, "UPDATE tao_objects SET data = x'' WHERE shard = 0");
        tables.execute(1, "UPDATE tao_assocs SET id2 = 2 WHERE shard = 0");
        int stepsForOnePass = Collections.frequency(leader.moveSteps.seen(), "writeChunk");

        var verified = leader.moveSteps.holdNext(step -> statesOf(0).get(1) == MoveState.State.VERIFIED);
        copied.release();
        assertThat(Collections.frequency(leader.moveSteps.seen(), "writeChunk")).isEqualTo(3 * stepsForOnePass);
        verified.release();
        awaitOnlyIn(0, "db2");

        assertThat(nameAt(follower, 0)).isEqualTo("Ada");
        assertThat(list(0, "viewed")).containsExactly(1L);
    }

    @Test
    void aMoveCanBeCalledOffUntilTheSeal() {
        tao.objPut("user", 0, named("Ada"));
        assertThat(orderMove(0, "db1")).isFalse();
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);
        assertThat(orderMove(0, "db2")).as("it is under way").isFalse();

        assertThat(orderMove(0, "db1")).isTrue();
        copied.release();
        awaitOnlyIn(0, "db1");

        assertThat(tables.queryLong(1, "SELECT COUNT(*) FROM tao_objects")).isZero();
        assertThat(nameAt(follower, 0)).isEqualTo("Ada");

        orderMove(0, "db2");
        leader.moveSteps.holdNext(step -> statesOf(0).get(0) == MoveState.State.SEALED);
        cluster.runUntil(() -> statesOf(0).get(0) == MoveState.State.SEALED);
        assertFails(ErrorCode.UNAVAILABLE, () -> orderMove(0, "db1"));
    }

    @Test
    void aSlowMoveIsSpedUpByOrderingItAgain() {
        LongStream.range(0, 100).forEach(i -> tao.objPut("user", i * SHARDS, named("Ada")));
        cluster.await(follower.send(new AdminCall.MoveShard(0, "db2", 1, 0)));
        cluster.runFor(A_WHILE.multipliedBy(5));
        assertThat(statesOf(0)).containsExactly(MoveState.State.LEAVING, MoveState.State.COPYING);

        assertThat(orderMove(0, "db2")).isTrue();
        cluster.runFor(A_WHILE);

        assertThat(isOnlyIn(0, "db2")).isTrue();
    }

    @Test
    void aLeaderThatIsCutOffFromTheSourceLeavesAnothersCopyAlone() {
        VirtualNode cutOff = leader;
        cutOff.loseCatalog();
        leader = cluster.addLeader();
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);

        cluster.runFor(A_WHILE);

        assertThat(cutOff.moveSteps.seen()).isEmpty();
        cutOff.regainDatabases();
        copied.release();
        awaitOnlyIn(0, "db2");
    }

    @Test
    void aCopyWhoseSourcesLogWasTrimmedPastItStartsOver() {
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);
        tao.objPut("user", 0, named("trimmed from the log"));
        tables.execute(0, "DELETE FROM tao_log");

        copied.release();
        awaitOnlyIn(0, "db2");

        assertThat(nameAt(follower, 0)).isEqualTo("trimmed from the log");
    }

    @Test
    void aPurgeWaitsForTheMoveSoThatNoTombstoneIsLeftAtOneEnd() {
        tao.assocDelete(0, "likes", 1);
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);
        Job purge = tao.call(Admin.purgeTombstones());
        cluster.runFor(A_WHILE.multipliedBy(3));
        assertThat(isDone(purge)).isFalse();

        copied.release();
        finish(purge);

        assertThat(rowsIn("tao_tombstones WHERE type < " + SystemTypes.JOBS)).isZero();
    }

    @Test
    void theDestinationGetsTheSchemaThatItsNewRowsNeed() {
        apply(SCHEMA.replace("objects:", "objects:\n  tag:"));
        tao.objPut("user", 0, named("under the new schema"));

        move(0, "db2");

        assertThat(tables.queryLong(1, "SELECT version FROM tao_catalog")).isEqualTo(2);
    }
}
