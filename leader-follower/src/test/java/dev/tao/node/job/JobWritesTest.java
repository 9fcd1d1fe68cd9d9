package dev.tao.node.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.Scheduler;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The writes that arrive together form a commit, which takes a time for each and is lost if it outlasts the lease. */
class JobWritesTest {
    private static final long LEASE_MS = 3000;

    private final Scheduler scheduler = new Scheduler();
    private final JobWrites writes =
            new JobWrites((request, done) -> queue(done), scheduler.newLoop(), Timings.DEFAULT);
    private final List<Callback<WriteResult>> queued = new ArrayList<>();
    private final List<Integer> commitSizes = new ArrayList<>();
    private long msPerWrite = 40;
    private boolean isCommitting;

    @Test
    void aStepThatIsTooSlowForOneCommitIsMadeInMany() {
        assertThat(runStep()).isZero();
        runStep();

        assertThat(runStep()).isEqualTo(ShardWalker.STEP_ROWS);
    }

    @Test
    void commitsGrowAgainOnceWritesAreQuick() {
        runStep();
        msPerWrite = 1;
        runStep();

        commitSizes.clear();
        runStep();
        assertThat(commitSizes).containsExactly(ShardWalker.STEP_ROWS);
    }

    @Test
    void aStepGivesUpSoonIfNoWriteSucceeds() {
        msPerWrite = 1000;
        runStep();

        commitSizes.clear();
        assertThat(runStep()).isZero();
        assertThat(commitSizes).hasSize(2);
    }

    /** Returns how many of its writes succeeded. */
    private long runStep() {
        List<Boolean> outcomes = new ArrayList<>();
        for (int i = 0; i < ShardWalker.STEP_ROWS; i++) {
            writes.route(
                    new WriteRequest(null, new Write.Gate(0, Gates.NONE)),
                    Callback.of(result -> outcomes.add(true), failure -> outcomes.add(false)));
        }
        scheduler.runUntil(() -> outcomes.size() == ShardWalker.STEP_ROWS);
        return outcomes.stream().filter(succeeded -> succeeded).count();
    }

    private void queue(Callback<WriteResult> done) {
        queued.add(done);
        scheduler.after(1, this::commit);
    }

    private void commit() {
        if (isCommitting || queued.isEmpty()) {
            return;
        }
        List<Callback<WriteResult>> batch = List.copyOf(queued);
        queued.clear();
        commitSizes.add(batch.size());
        isCommitting = true;
        long ms = msPerWrite * batch.size();
        scheduler.after(Math.min(ms, LEASE_MS), () -> {
            isCommitting = false;
            for (Callback<WriteResult> done : batch) {
                if (ms > LEASE_MS) {
                    done.fail(TaoException.unavailable("the lease has lapsed"));
                } else {
                    done.succeed(new WriteResult(Outcome.UNCHANGED, null, null, 1));
                }
            }
            scheduler.after(1, this::commit);
        });
    }
}
