package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.schema.Fields;
import dev.tao.sql.MoveState;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shard moves under a writer, on a clock that no busy machine can slow. */
class CutoverTest extends SimStory {
    private static final int SHARD = 2;

    private Tao tao;
    private long written;

    @BeforeEach
    void start() {
        create(SCHEMA, 6, 2);
        sim.startLeader("leader-1", CACHE_BYTES);
        sim.startLeader("leader-2", CACHE_BYTES);
        sim.startFollower("follower", "a", CACHE_BYTES, true);
        sim.awaitReady();
        tao = clientOf("follower");
    }

    @Test
    void writesPauseForUnderASecondAndMissesOnlyWait() {
        for (int move = 1; move <= 20; move++) {
            order(move % 2);
            assertThat(longestWriteMsUntilSettled(() -> {})).isLessThan(1000);
            assertThat(sim.databaseOf(SHARD)).isSameAs(sim.databases.get(move % 2));
            sim.scheduler.runFor(sim.random.nextInt(200));
        }
        assertThat(counter("follower", NodeStats.DROPPED_SHARDS)).isZero();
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
            sim.scheduler.runUntil(() -> copies().anyMatch(copy -> copy.state() == state));
            sim.databases.stream()
                    .filter(database -> database.name.equals(victim))
                    .forEach(database -> database.crash(1000));
            List<SimNode> dead = sim.nodes().stream()
                    .filter(node -> !node.isFollower() && (victim.equals("leaders") || victim.equals(node.address)))
                    .toList();
            dead.forEach(SimNode::crash);

            assertThat(longestWriteMsUntilSettled(
                            () -> assertThat(copies().filter(MoveState::serves)).hasSizeLessThan(2)))
                    .as("with %s killed at %s", victim, state)
                    .isLessThan(5000);
            assertThat(sim.databaseOf(SHARD)).isSameAs(sim.databases.get(move % 2));
            dead.forEach(node -> sim.restart(node.address));
            sim.scheduler.runFor(4000);
        }
        assertNothingIsLost();
    }

    private void order(int database) {
        assertThat(sim.await(sim.node("follower").ask(new Call.Move(SHARD, sim.databases.get(database).name, 0, 500))))
                .isTrue();
    }

    private Stream<MoveState> copies() {
        return sim.databases.stream()
                .map(database -> database.tables().rowOf(SHARD).moveState());
    }

    private long longestWriteMsUntilSettled(Runnable check) {
        long longest = 0;
        long start = sim.scheduler.now();
        do {
            assertThat(sim.scheduler.now() - start).as("nanoseconds of moving").isLessThan(30_000 * Scheduler.MS);
            var miss = tao.submit(user(SHARD + 6 * ++written));
            longest = Math.max(
                    longest,
                    msTaken(
                            tao,
                            Op.assocAdd(SHARD, "follows", written, Fields.NONE).ifExists(false)));
            sim.await(miss);
            check.run();
            sim.scheduler.runFor(10);
        } while (!sim.shardsAreSettled());
        return longest;
    }

    private void assertNothingIsLost() {
        sim.scheduler.runUntil(() -> Convergence.outboxesAreEmpty(sim));
        assertThat(run(tao, Op.assocCount(SHARD, "follows").latest()).value()).isEqualTo(written);
        Convergence.checkTables(sim);
    }
}
