package dev.tao.node.sim;

import static dev.tao.sql.MoveState.State.GONE;
import static dev.tao.sql.MoveState.State.SEALED;
import static dev.tao.sql.MoveState.State.SERVING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.protocol.wire.Call;
import dev.tao.sql.MoveState;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Shard 0 moves from the first database to the second, and on to the third while the first still keeps it. */
class OnwardMoveTest extends SimStory {
    private static final long KEEP_MS = 90_000;
    private static final long YEAR_MS = Duration.ofDays(365).toMillis();

    private Tao tao;

    @BeforeEach
    void start() {
        create(SCHEMA, 6, 3);
        sim.startLeader("leader-1", CACHE_BYTES);
        sim.startLeader("leader-2", CACHE_BYTES);
        sim.startFollower("follower", "a", CACHE_BYTES, false);
        sim.awaitReady();
        tao = clientOf("follower");
        run(tao, rename(0, "old"));
    }

    @Test
    void eachCopyIsKeptForItsOwnTimeWhateverTheClocksSay() {
        move("db2");
        sim.scheduler.runFor(KEEP_MS / 3);
        move("db3");
        sim.databases.forEach(database -> database.stepClock(YEAR_MS));
        sim.scheduler.runFor(KEEP_MS / 3);
        sim.databases.forEach(database -> database.stepClock(-YEAR_MS));
        assertThat(states()).containsExactly(SEALED, SEALED, SERVING);

        awaitStates(GONE, SEALED, SERVING);
        awaitStates(GONE, GONE, SERVING);
    }

    @Test
    void aLeaderThatCannotAskTheThirdDoesNotServeTheFirstsCopyWhenTheSecondIsRestored() {
        SimDatabase second = sim.databases.get(1);
        SimDatabase.Backup beforeAnyMove = second.backUp();
        move("db2");
        sim.network.cut("leader-2", "db3", 60_000);
        sim.scheduler.runFor(5000);
        run(tao, rename(0, "new"));
        move("db3");

        second.restore(beforeAnyMove, 100);
        sim.scheduler.runFor(15_000);

        assertThat(states()).containsExactly(SEALED, GONE, SERVING);
        assertThat(name(run(tao, user(0).latest()))).isEqualTo("new");
    }

    @Test
    void aCopyThatWasComingBackIsServedAndNotTheOlderOneWhenTheThirdLosesTheShard() {
        SimDatabase third = sim.databases.get(2);
        SimDatabase.Backup beforeAnyMove = third.backUp();
        move("db2");
        run(tao, rename(0, "new"));
        move("db3");
        sim.await(sim.node("follower").ask(new Call.Move(0, "db2", 1, KEEP_MS)));
        while (states().get(1) == SEALED) {
            sim.scheduler.runFor(1);
        }

        third.restore(beforeAnyMove, 100);
        sim.scheduler.runFor(15_000);

        assertThat(states()).containsExactly(SEALED, SERVING, GONE);
        assertThat(name(run(tao, user(0).latest()))).isEqualTo("new");
    }

    private void move(String to) {
        sim.await(sim.node("follower").ask(new Call.Move(0, to, 0, KEEP_MS)));
        sim.scheduler.runFor(3000);
        assertThat(sim.databaseOf(0).name).isEqualTo(to);
    }

    private void awaitStates(MoveState.State... wanted) {
        for (long waitedMs = 0; !states().equals(List.of(wanted)); waitedMs += 1000) {
            assertThat(waitedMs).as("ms in %s", states()).isLessThan(KEEP_MS);
            sim.scheduler.runFor(1000);
        }
    }

    private List<MoveState.State> states() {
        return sim.databases.stream()
                .map(database -> database.tables().rowOf(0).moveState().state())
                .toList();
    }
}
