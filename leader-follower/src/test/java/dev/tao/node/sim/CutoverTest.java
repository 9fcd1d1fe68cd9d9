package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Fields;
import dev.tao.sql.MoveState;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shard moves under a writer, on a clock that no busy machine can slow. */
class CutoverTest extends Story<SimCluster> {
    private static final int SHARD = 2;

    private long written;

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(SCHEMA, 6, 2);
        cluster.startLeader("leader-1", CACHE_BYTES);
        cluster.startLeader("leader-2", CACHE_BYTES);
        cluster.startFollower("follower", "a", CACHE_BYTES, true);
        cluster.awaitReady();
        tao = cluster.clientOf("follower");
    }

    @Test
    void writesPauseForUnderASecondAndMissesOnlyWait() {
        for (int move = 1; move <= 20; move++) {
            order(move % 2);
            assertThat(longestWriteMsUntilSettled(() -> {})).isLessThan(1000);
            assertThat(cluster.databaseOf(SHARD)).isSameAs(cluster.databases.get(move % 2));
            cluster.scheduler.runFor(cluster.random.nextInt(200));
        }
        assertThat(counter("follower", Stat.DROPPED_SHARDS)).isZero();
        assertNothingIsLost();
    }

    @ParameterizedTest
    @ValueSource(strings = {"db1", "db2", "leader-1", "leaders"})
    void aCrashInAnyStateLeavesOneServingCopy(String victim) {
        int move = 0;
        for (MoveState.State state : List.of(
                MoveState.State.LEAVING,
                MoveState.State.COPYING,
                MoveState.State.VERIFYING,
                MoveState.State.VERIFIED,
                MoveState.State.SEALED,
                MoveState.State.CLEARING)) {
            order(++move % 2);
            cluster.scheduler.runUntil(() -> copies().anyMatch(copy -> copy.state() == state));
            cluster.databases.stream()
                    .filter(database -> database.name.equals(victim))
                    .forEach(database -> database.crash(1000));
            List<VirtualNode> dead = cluster.nodes().stream()
                    .filter(node -> !node.isFollower() && (victim.equals("leaders") || victim.equals(node.address)))
                    .toList();
            dead.forEach(VirtualNode::crash);

            assertThat(longestWriteMsUntilSettled(
                            () -> assertThat(copies().filter(MoveState::serves)).hasSizeLessThan(2)))
                    .as("with %s killed at %s", victim, state)
                    .isLessThan(5000);
            assertThat(cluster.databaseOf(SHARD)).isSameAs(cluster.databases.get(move % 2));
            dead.forEach(node -> cluster.restart(node.address));
            cluster.scheduler.runFor(4000);
        }
        assertNothingIsLost();
    }

    private void order(int database) {
        assertThat(cluster.await(cluster.node("follower")
                        .send(new AdminCall.MoveShard(SHARD, cluster.databases.get(database).name, 0, 500))))
                .isTrue();
    }

    private Stream<MoveState> copies() {
        return cluster.databases.stream()
                .map(database -> database.tables().rowOf(SHARD).moveState());
    }

    private long longestWriteMsUntilSettled(Runnable check) {
        long longest = 0;
        long start = cluster.scheduler.now();
        do {
            assertThat(cluster.scheduler.now() - start)
                    .as("nanoseconds of moving")
                    .isLessThan(30_000 * Scheduler.MS);
            var miss = tao.submit(user(SHARD + 6 * ++written));
            longest = Math.max(
                    longest,
                    msTaken(
                            tao,
                            Op.assocAdd(SHARD, "follows", written, Fields.NONE).ifExists(false)));
            cluster.await(miss);
            check.run();
            cluster.scheduler.runFor(10);
        } while (!cluster.shardsAreSettled());
        return longest;
    }

    private void assertNothingIsLost() {
        cluster.scheduler.runUntil(() -> Convergence.outboxesAreEmpty(cluster));
        assertThat(run(tao, Op.assocCount(SHARD, "follows").latest()).value()).isEqualTo(written);
        Convergence.checkTables(cluster);
    }
}
