package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.sql.StatementFailure;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The database has refused a write to user 0, even by itself, and now takes writes again. */
class RefusedCommitTest extends Story<SimCluster> {
    private VirtualNode leader;

    @BeforeEach
    void start() {
        cluster = SimCluster.withShortDelays(SCHEMA, 1, 1);
        leader = cluster.startLeader("leader", CACHE_BYTES);
        cluster.awaitReady();
        tao = leader.client();
        cluster.databases.get(0).refuseCommits(StatementFailure.Kind.LOCK_WAIT, () -> true, 1000);
        var refused = leader.clientWithoutRetries().callAsync(rename(0, "refused"));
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

    /** The writes queue behind another commit, so that all are there for the next. */
    private List<Integer> commitSizesOfWritesTo(int... users) {
        var ahead = leader.commits.holdNext();
        var unused = tao.callAsync(rename(9, "ahead"));
        cluster.scheduler.runFor(10);
        int before = leader.commits.seen().size();
        var writes = IntStream.of(users)
                .mapToObj(id -> tao.callAsync(rename(id, "queued")))
                .toList();
        cluster.scheduler.runFor(10);
        ahead.release();
        writes.forEach(cluster::await);
        return leader.commits.seen().stream()
                .skip(before)
                .map(commit -> commit.writes().size())
                .toList();
    }
}
