package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.ChangeFeed;
import dev.tao.client.Job;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.harness.Backup;
import dev.tao.node.harness.JobStory;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.sql.MoveState;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One database of two goes back to an older backup. */
class RestoreTest extends JobStory {
    @Test
    void edgesAndInversesAgreeAgainWithNoOperator() {
        tao.assocAdd(0, "likes", 1);
        tao.assocAdd(3, "follows", 2);
        assertSettledAndClean();
        Backup backup = backUp();
        tao.assocDelete(0, "likes", 1);
        tao.assocDelete(3, "follows", 2);
        tao.assocAdd(0, "likes", 3);
        tao.assocAdd(1, "follows", 2);
        tao.assocAdd(1, "follows", 3);
        assertSettledAndClean();

        backup.restore(1);
        assertThat(check().wrong()).isPositive();
        cluster.runFor(A_WHILE);
        cluster.runUntil(this::noJobIsQueued);

        assertSettledAndClean();
        assertThat(list(1, "liked_by")).isEmpty();
        assertThat(list(3, "liked_by")).containsExactly(0L);
        assertThat(list(3, "follows")).isEmpty();
        assertThat(list(1, "follows"))
                .as("the other edge was lost with its inverse")
                .containsExactly(2L);
    }

    @Test
    void aFollowerStartsTheRepairWhenTheLeaderWentDownWithTheDatabase() {
        Backup backup = backUp();
        assertThat(tao.assocCount(1, "liked_by")).isZero();
        tao.assocAdd(0, "likes", 1);
        assertSettledAndClean();

        leader.crash();
        backup.restore(1);
        restartLeader();
        cluster.runUntil(this::noJobIsQueued);

        assertThat(list(1, "liked_by")).containsExactly(0L);
    }

    @Test
    void aLogThatWasOnlyTrimmedStartsNoRepair() {
        assertThat(nameAt(follower, 1)).isNull();
        follower.freeze();
        follower.cutOff();
        cluster.addFollower().client().objPut("user", 1, named("Ada"));
        tables.execute(1, "DELETE FROM tao_log");

        follower.reconnect();
        follower.thaw();
        cluster.runFor(A_WHILE);

        assertThat(follower.counters()).containsEntry(Stat.DROPPED_SHARDS, 1L);
        assertThat(rowsIn("tao_assocs")).as("jobs").isZero();
    }

    @Test
    void aShardThatIsRestoredToTheMiddleOfAPurgeTakesImportsAgain() {
        tao.assocDelete(0, "likes", 1);
        Job purge = tao.call(Admin.purgeTombstones());
        cluster.runUntil(
                () -> cluster.location(1).holder().orElseThrow().row().gates().isPurging());
        Backup backup = backUp();
        finish(purge);

        backup.restore(1);
        cluster.runFor(A_WHILE);
        cluster.runUntil(this::noJobIsQueued);

        assertThat(importEdge(1, "likes", 8)).isEqualTo(Outcome.CREATED);
    }

    @Test
    void aSourceThatIsRestoredToBeforeItsMoveDoesNotTakeTheShardBack() {
        tao.objPut("user", 0, named("old"));
        Backup backup = backUp();
        move(0, "db2");
        tao.objPut("user", 0, named("new"));

        backup.restore(0);
        restartLeader();

        assertThat(statesOf(0)).containsExactly(MoveState.State.SPARE, MoveState.State.SERVING);
        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("new");
        assertThat(status().problems())
                .singleElement()
                .asString()
                .contains("shard 0", "db1 has an older copy", "tao recover");
        assertThat(recover(true).repaired()).isZero();
        assertThat(recover(false).repaired()).isOne();
        awaitOnlyIn(0, "db2");
        assertThat(status().problems()).isEmpty();
    }

    @Test
    void whenBothEndsAreRestoredInTurnTheSpareCopyIsPutBackInService() {
        tao.objPut("user", 0, named("old"));
        Backup backup = backUp();
        move(0, "db2");
        backup.restore(0);
        cluster.runFor(A_WHILE);
        backup.restore(1);
        cluster.runFor(A_WHILE);

        assertThat(recover(false).examples()).singleElement().asString().contains("the copy in db1 is put back");

        cluster.runFor(A_WHILE);
        assertThat(nameAt(follower, 0)).isEqualTo("old");
        tao.objPut("user", 0, named("written again"));
    }

    @Test
    void aDestinationThatLosesItsLastCommitsServesWhatItHadWithNoOperator() {
        tao.objPut("user", 0, named("Ada"));
        orderMove(0, "db2");
        var copied = runMoveUntil(0, MoveState.State.VERIFIED);
        Backup backup = backUp();
        copied.release();
        awaitOnlyIn(0, "db2");

        backup.restore(1);
        awaitOnlyIn(0, "db2");

        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("Ada");
    }

    @Test
    void aDestinationThatLosesTheWholeMoveIsCopiedToAgainWhileTheSourceIsKept() {
        tao.objPut("user", 0, named("Ada"));
        Backup backup = backUp();
        cluster.await(follower.send(new AdminCall.MoveShard(0, "db2", 0, 5000)));
        cluster.runFor(A_WHILE.multipliedBy(2));
        assertThat(statesOf(0)).containsExactly(MoveState.State.SEALED, MoveState.State.SERVING);

        backup.restore(1);
        cluster.runFor(A_WHILE.multipliedBy(2));
        assertThat(statesOf(0))
                .as("the wait starts again")
                .containsExactly(MoveState.State.SEALED, MoveState.State.SERVING);
        awaitOnlyIn(0, "db2");

        assertThat(nameAt(cluster.addFollower(), 0)).isEqualTo("Ada");
    }

    @Test
    void aShardThatStartsAgainEmptyExpiresCursorsFromBeforeItsMove() {
        tao.objPut("user", 0, named("lost"));
        String cursor = tao.changes(ChangeFeed.NOW).cursor();
        orderMove(0, "db2");
        var begun = runMoveUntil(0, MoveState.State.COPYING);
        Backup partial = backUp();
        begun.release();
        awaitOnlyIn(0, "db2");
        partial.restore(1);
        cluster.runFor(A_WHILE);

        cluster.await(follower.send(new AdminCall.RecoverShards(false, List.of(0))));
        awaitOnlyIn(0, "db1");

        assertFails(ErrorCode.CURSOR_EXPIRED, () -> tao.changes(cursor));
    }

    @Test
    void aShardWithNoCopyLeftIsAnErrorAndNotEmptyUntilTheOperatorSaysSo() {
        tao.assocAdd(0, "likes", 2);
        tao.objPut("user", 0, named("lost"));
        Backup backup = backUp();
        move(0, "db2");
        backup.restore(1);
        cluster.runFor(A_WHILE);

        VirtualNode started = cluster.addFollower();
        assertFails(ErrorCode.UNAVAILABLE, () -> started.clientWithoutRetries().objGet("user", 0));
        CheckFindings refused = recover(false);
        assertThat(refused.repaired()).isZero();
        assertThat(refused.examples()).singleElement().asString().contains("no copy of it is left", "--empty 0");

        assertThat(cluster.await(follower.send(new AdminCall.RecoverShards(false, List.of(0, 1))))
                        .repaired())
                .isOne();
        finish(tao.call(Admin.resendInverses()));

        assertThat(nameAt(follower, 0)).isNull();
        assertThat(list(0, "likes")).containsExactly(2L);
    }

    private CheckFindings recover(boolean dryRun) {
        return cluster.await(follower.send(new AdminCall.RecoverShards(dryRun, List.of())));
    }

    private ClusterStatus status() {
        return cluster.await(follower.send(new InspectCall.GetStatus()));
    }
}
