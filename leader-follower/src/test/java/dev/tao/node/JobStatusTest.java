package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.harness.JobStory;
import dev.tao.protocol.job.JobBacklog;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JobStatusTest extends JobStory {
    private static final Duration OVERDUE = Duration.ofMillis(ClusterStatus.OVERDUE_MS + 2000);

    @Test
    void manyJobsAreCountedAndAFewAreListedWithTheBackfillFirst() {
        LongStream.range(0, 30).forEach(i -> tao.objPut("user", 1000 + 4 * i, Fields.NONE));
        var queues = leader.queries.holdAll();
        apply(WITH_INVERSE);
        leader.refreshSchema();
        cluster.runUntil(() -> !noJobIsQueued());
        LongStream.range(0, 30).forEach(i -> tao.call(Op.erase("user", 1000 + 4 * i)));

        assertThat(jobs().get(0).count()).isEqualTo(31);
        assertThat(jobs().get(0).listed())
                .extracting(JobBacklog.Entry::description)
                .hasSize(10)
                .startsWith("the backfill of viewed_by", "an erasure");
        queues.release();
        cluster.runUntil(this::noJobIsQueued);
        assertThat(jobs())
                .containsExactly(new JobBacklog("db1", 0, List.of(), ""), new JobBacklog("db2", 0, List.of(), ""));
    }

    @Test
    void aJobThatWaitsSaysForWhat() {
        // A message of a later release, which this one never delivers.
        tables.execute(1, "INSERT INTO tao_outbox VALUES (1, 1, 0, 1, 1, 5, x'0103043200')");
        tao.assocAdd(2, "viewed", 1);
        tao.call(Op.erase("user", 2));
        cluster.runFor(A_WHILE);
        assertThat(jobs().get(0).listed()).hasSize(1);
        cluster.runFor(OVERDUE);
        assertThat(jobs().get(0).listed())
                .extracting(
                        JobBacklog.Entry::kind,
                        JobBacklog.Entry::phase,
                        JobBacklog.Entry::rows,
                        JobBacklog.Entry::waitsFor)
                .containsExactly(tuple("erase", "drain", 1L, "pending messages"));
        assertThat(problemsOfLeader()).isEmpty();
    }

    @Test
    void aJobThatKeepsFailingIsAProblemUntilItAdvances() {
        tao.assocAdd(2, "viewed", 1);
        var step = leader.commits.holdNext(JobStatusTest::savesJob);
        Job erasure = tao.call(Op.erase("user", 2));
        for (int i = 0; i < 10; i++) {
            cluster.runFor(Duration.ofSeconds(1));
            var next = leader.commits.holdNext(JobStatusTest::savesJob);
            step.fail(ErrorCode.UNAVAILABLE);
            step = next;
        }
        assertThat(problemsOfLeader()).singleElement().asString().startsWith("an erasure keeps failing");
        cluster.runFor(Duration.ofSeconds(1));
        step.release();
        finish(erasure);
        assertThat(problemsOfLeader()).isEmpty();
    }

    private static boolean savesJob(GroupCommit batch) {
        return batch.writes().stream().anyMatch(write -> savesJob(write.change()));
    }

    private List<JobBacklog> jobs() {
        return cluster.await(follower.send(new InspectCall.GetStatus())).jobs();
    }

    private List<String> problemsOfLeader() {
        return cluster.await(leader.send(new InspectCall.GetHealth())).problems().stream()
                .filter(problem -> problem.kind().equals(NodeProblem.JOB))
                .map(NodeProblem::message)
                .toList();
    }
}
