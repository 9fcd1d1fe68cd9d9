package dev.tao.node.sim;

import static dev.tao.sql.MoveState.State.GONE;
import static dev.tao.sql.MoveState.State.SEALED;
import static dev.tao.sql.MoveState.State.SERVING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.Story;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.sql.MoveState;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Shard 0 moves from the first database to the second, and on to the third while the first still keeps it. */
class OnwardMoveTest extends Story<SimCluster> {
    private static final long KEEP_MS = 90_000;
    private static final long YEAR_MS = Duration.ofDays(365).toMillis();

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(SCHEMA, 6, 3);
        cluster.startLeader("leader-1", CACHE_BYTES);
        cluster.startLeader("leader-2", CACHE_BYTES);
        cluster.startFollower("follower", "a", CACHE_BYTES, false);
        cluster.awaitReady();
        tao = cluster.clientOf("follower");
        run(tao, rename(0, "old"));
    }

    @Test
    void eachCopyIsKeptForItsOwnTimeWhateverTheClocksSay() {
        cluster.move(0, "db2", KEEP_MS);
        cluster.scheduler.runFor(KEEP_MS / 3);
        cluster.move(0, "db3", KEEP_MS);
        cluster.databases.forEach(database -> database.stepClock(YEAR_MS));
        cluster.scheduler.runFor(KEEP_MS / 3);
        cluster.databases.forEach(database -> database.stepClock(-YEAR_MS));
        assertThat(states()).containsExactly(SEALED, SEALED, SERVING);

        awaitStates(GONE, SEALED, SERVING);
        awaitStates(GONE, GONE, SERVING);
    }

    @Test
    void aLeaderThatCannotAskTheThirdDoesNotServeTheFirstsCopyWhenTheSecondIsRestored() {
        SimDatabase second = cluster.databases.get(1);
        SimDatabase.Backup beforeAnyMove = second.backUp();
        cluster.move(0, "db2", KEEP_MS);
        cluster.network.cut("leader-2", "db3", 60_000);
        cluster.scheduler.runFor(5000);
        run(tao, rename(0, "new"));
        cluster.move(0, "db3", KEEP_MS);

        second.restore(beforeAnyMove, 100);
        cluster.scheduler.runFor(15_000);

        assertThat(states()).containsExactly(SEALED, GONE, SERVING);
        assertThat(name(run(tao, user(0).latest()))).isEqualTo("new");
    }

    @Test
    void aCopyThatWasComingBackIsServedAndNotTheOlderOneWhenTheThirdLosesTheShard() {
        SimDatabase third = cluster.databases.get(2);
        SimDatabase.Backup beforeAnyMove = third.backUp();
        cluster.move(0, "db2", KEEP_MS);
        run(tao, rename(0, "new"));
        cluster.move(0, "db3", KEEP_MS);
        cluster.await(cluster.node("follower").send(new AdminCall.MoveShard(0, "db2", 1, KEEP_MS)));
        while (states().get(1) == SEALED) {
            cluster.scheduler.runFor(1);
        }

        third.restore(beforeAnyMove, 100);
        cluster.scheduler.runFor(15_000);

        assertThat(states()).containsExactly(SEALED, SERVING, GONE);
        assertThat(name(run(tao, user(0).latest()))).isEqualTo("new");
    }

    private void awaitStates(MoveState.State... wanted) {
        for (long waitedMs = 0; !states().equals(List.of(wanted)); waitedMs += 1000) {
            assertThat(waitedMs).as("ms in %s", states()).isLessThan(KEEP_MS);
            cluster.scheduler.runFor(1000);
        }
    }

    private List<MoveState.State> states() {
        return cluster.databases.stream()
                .map(database -> database.tables().rowOf(0).moveState().state())
                .toList();
    }
}
