package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.sql.StatementFailure;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The database has refused a write to user 0, even by itself, and now takes writes again. */
class RefusedCommitTest extends Story<SimCluster> {
    private static final WriteOp<TaoObject> REFUSED = rename(0, "refused").requestId("refused");

    private VirtualNode leader;

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(SCHEMA, 1, 1);
        leader = cluster.startLeader("leader", CACHE_BYTES);
        cluster.awaitReady();
        tao = leader.client();
        cluster.databases.get(0).refuseCommits(StatementFailure.Kind.LOCK_WAIT, () -> true, 1000);
        var refused = leader.clientWithoutRetries().callAsync(REFUSED);
        cluster.scheduler.runFor(3000);
        assertThat(refused).isCompletedExceptionally();
    }

    @Test
    void theNextWriteToThatRowIsCommittedAlone() {
        assertThat(commitSizesOfWritesTo(1, 0, 2)).containsExactly(2, 1);
    }

    @Test
    void onceOneHasSucceededTheyShareCommitsAgain() {
        run(tao, rename(0, "taken"));

        assertThat(commitSizesOfWritesTo(0, 0, 0, 1)).containsExactly(4);
    }

    @Test
    void aRetryOfTheRefusedWriteIsStillCommittedAlone() {
        run(tao, rename(0, "taken"));

        assertThat(commitSizesOf(List.of(rename(0, "good"), REFUSED, rename(1, "good"))))
                .containsExactly(2, 1);
    }

    private List<Integer> commitSizesOfWritesTo(int... users) {
        return commitSizesOf(
                IntStream.of(users).mapToObj(id -> rename(id, "queued")).toList());
    }

    /** The writes queue behind another commit, so that all are there for the next. */
    private List<Integer> commitSizesOf(List<WriteOp<TaoObject>> writes) {
        var ahead = leader.commits.holdNext();
        var unused = tao.callAsync(rename(9, "ahead"));
        cluster.scheduler.runFor(10);
        int before = leader.commits.seen().size();
        var replies = writes.stream().map(tao::callAsync).toList();
        cluster.scheduler.runFor(10);
        ahead.release();
        replies.forEach(cluster::await);
        return leader.commits.seen().stream()
                .skip(before)
                .map(commit -> commit.writes().size())
                .toList();
    }
}
