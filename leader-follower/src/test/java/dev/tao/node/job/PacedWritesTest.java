package dev.tao.node.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.Scheduler;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The writes that arrive together form a commit, which takes a time for each and is lost if it outlasts the lease. */
class PacedWritesTest {
    private static final long LEASE_MS = 3000;
    private static final List<Long> STAMPS =
            LongStream.range(0, ShardWalker.STEP_ROWS).boxed().toList();

    private final Scheduler scheduler = new Scheduler();
    private final List<Integer> commitSizes = new ArrayList<>();
    private final List<WriteResult> results = new ArrayList<>();
    private final List<TaoException> failures = new ArrayList<>();
    private final List<Queued> queued = new ArrayList<>();
    private final PacedWrites paced =
            new PacedWrites((request, done) -> queued.add(new Queued(request, done)), scheduler.newLoop());

    private record Queued(WriteRequest request, Callback<WriteResult> done) {}

    @Test
    void quickWritesTakeOneCommitAfterTheFirst() {
        runStep(write -> 1);

        assertThat(commitSizes).containsExactly(16, 184);
    }

    @Test
    void aStepThatIsTooSlowForOneCommitIsMadeInMany() {
        runStep(write -> 20);

        assertThat(results).extracting(WriteResult::stamp).isEqualTo(STAMPS);
        assertThat(commitSizes).allMatch(size -> size <= 25);
    }

    @Test
    void nothingIsSentAfterAFailure() {
        runStep(write -> 1000);

        assertThat(failures).hasSize(1);
        assertThat(commitSizes).containsExactly(16);
    }

    @Test
    void aStepWhoseFirstWritesAreCheapFailsOnlyOnce() {
        LongUnaryOperator cheapAtFirst = write -> write < 16 ? 1 : 100;

        runStep(cheapAtFirst);
        runStep(cheapAtFirst);

        assertThat(failures).hasSize(1);
        assertThat(results).extracting(WriteResult::stamp).isEqualTo(STAMPS);
    }

    @Test
    void batchesGrowAgainAMinuteAfterAFailure() {
        runStep(write -> write < 16 ? 1 : 100);
        scheduler.runFor(60_000);
        commitSizes.clear();

        runStep(write -> 1);

        assertThat(commitSizes).containsExactly(16, 184);
    }

    @Test
    void batchesStillGrowAfterTheFirstHasFailed() {
        runStep(write -> 1000);
        runStep(write -> 1);

        assertThat(commitSizes).containsExactly(16, 16, 184);
    }

    @Test
    void batchesStillGrowAfterAQuickFailure() {
        runStep(write -> 1, commit -> commit.size() > 16);
        runStep(write -> 1);

        assertThat(failures).hasSize(1);
        assertThat(commitSizes).containsExactly(16, 184, 16, 184);
    }

    private void runStep(LongUnaryOperator msOfWrite) {
        runStep(msOfWrite, commit -> false);
    }

    private void runStep(LongUnaryOperator msOfWrite, Predicate<List<Queued>> isRefused) {
        paced.send(
                STAMPS.stream()
                        .map(stamp -> new WriteRequest(null, new Write.Gate(0, Gates.NONE)).after(stamp))
                        .toList(),
                Callback.of(results::addAll, failures::add));
        while (!queued.isEmpty()) {
            List<Queued> commit = List.copyOf(queued);
            queued.clear();
            commitSizes.add(commit.size());
            long ms = commit.stream()
                    .mapToLong(write -> msOfWrite.applyAsLong(write.request().after()))
                    .sum();
            scheduler.runFor(ms);
            for (Queued write : commit) {
                if (ms > LEASE_MS || isRefused.test(commit)) {
                    write.done().fail(TaoException.unavailable("the commit was lost"));
                } else {
                    write.done()
                            .succeed(new WriteResult(
                                    Outcome.UNCHANGED,
                                    null,
                                    null,
                                    write.request().after()));
                }
            }
        }
    }
}
