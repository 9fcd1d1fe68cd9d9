package dev.tao.node;

import static dev.tao.sql.MoveState.State.GONE;
import static dev.tao.sql.MoveState.State.SEALED;
import static dev.tao.sql.MoveState.State.SERVING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.wire.AdminCall;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rows that a move leaves in its source. */
class KeptCopyTest extends JobStory {
    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void itHoldsUpNeitherAPurgeNorAMoveBackAndCostsAnIdleLeaderNoStateReads() {
        tao.objPut("user", 0, named("Ada"));
        tao.assocDelete(0, "likes", 1);
        int idle = stateReadsIn(A_WHILE);
        moveAndKeep(HOUR);

        assertThat(stateReadsIn(A_WHILE)).isCloseTo(idle, within(2));
        finish(tao.call(Admin.purgeTombstones()));
        tao.objPut("user", 0, named("Lovelace"));
        cluster.await(follower.send(new AdminCall.MoveShard(0, "db1", 0, HOUR.toMillis())));
        cluster.runFor(A_WHILE);

        assertThat(statesOf(0)).containsExactly(SERVING, SEALED);
        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("Lovelace");
        assertThat(cluster.stored(0, "likes", 1)).isNull();
    }

    @Test
    void aMoveBackLeavesItWholeForWhenTheHolderLosesTheFirstMove() {
        tao.objPut("user", 0, named("Ada"));
        Backup before = backUp();
        moveAndKeep(HOUR);
        cluster.await(follower.send(new AdminCall.MoveShard(0, "db1", 1, HOUR.toMillis())));
        cluster.runUntil(() -> statesOf(0).get(0) != SEALED);

        before.restore(1);
        cluster.runFor(A_WHILE);
        cluster.await(follower.send(new AdminCall.RecoverShards(false, List.of())));
        cluster.runFor(A_WHILE);

        assertThat(statesOf(0)).containsExactly(SERVING, GONE);
        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("Ada");
    }

    @Test
    void aMoveBackStartsOverIfTheLogHasAGap() {
        tao.objPut("user", 0, named("Ada"));
        moveAndKeep(HOUR);
        tao.objPut("user", 0, named("Byron"));
        tao.objPut("user", 0, named("Lovelace"));
        tables.execute(
                1,
                "DELETE FROM tao_log WHERE shard = 0 AND stamp < "
                        + cluster.head(0).stamp());

        cluster.await(follower.send(new AdminCall.MoveShard(0, "db1", 0, HOUR.toMillis())));
        cluster.runUntil(() -> statesOf(0).equals(List.of(SERVING, SEALED)));

        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("Lovelace");
    }

    @Test
    void itsTimeAddsUpThroughRestartsAndStartsAgainIfTheMoveIsLost() {
        tao.objPut("user", 0, named("Ada"));
        Backup before = backUp();
        moveAndKeep(Duration.ofSeconds(12));
        restartAndRun();
        restartAndRun();
        assertThat(keptMs()).isBetween(10_000L, 11_999L);

        before.restore(1);
        cluster.runFor(A_WHILE);
        assertThat(statesOf(0)).containsExactly(SEALED, SERVING);
        assertThat(keptMs()).isZero();

        restartAndRun();
        restartAndRun();
        assertThat(statesOf(0)).containsExactly(SEALED, SERVING);
        restartAndRun();
        assertThat(statesOf(0)).containsExactly(GONE, SERVING);
        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("Ada");
    }

    @Test
    void itStaysWhileTheDestinationIsDown() {
        cluster.await(follower.send(new AdminCall.MoveShard(1, "db1", 0, 3000)));
        cluster.runUntil(() -> statesOf(1).equals(List.of(SERVING, SEALED)));
        cluster.runFor(Duration.ofSeconds(1));

        leader.loseCatalog();
        cluster.runFor(Duration.ofSeconds(7));
        assertThat(statesOf(1)).containsExactly(SERVING, SEALED);

        leader.regainDatabases();
        awaitOnlyIn(1, "db1");
    }

    private void moveAndKeep(Duration keep) {
        cluster.await(follower.send(new AdminCall.MoveShard(0, "db2", 0, keep.toMillis())));
        cluster.runFor(A_WHILE);
        assertThat(statesOf(0)).containsExactly(SEALED, SERVING);
    }

    private void restartAndRun() {
        restartLeader();
        cluster.runFor(A_WHILE.multipliedBy(2).plusMillis(500));
    }

    private long keptMs() {
        return cluster.location(0).copies().get(0).moveState().progress().keptMs();
    }

    private int stateReadsIn(Duration time) {
        int before = leader.databaseCalls("readState");
        cluster.runFor(time);
        return leader.databaseCalls("readState") - before;
    }
}
