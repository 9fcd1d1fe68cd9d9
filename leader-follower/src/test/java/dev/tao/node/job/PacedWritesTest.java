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

    private record Queued(WriteRequest request, Callback<WriteResult> done) {}

    @Test
    void quickWritesTakeOneCommitAfterTheFirst() {
        runStep(1);

        assertThat(commitSizes).containsExactly(16, 184);
    }

    @Test
    void aStepThatIsTooSlowForOneCommitIsMadeInMany() {
        runStep(20);

        assertThat(results).extracting(WriteResult::stamp).isEqualTo(STAMPS);
        assertThat(commitSizes).allMatch(size -> size <= 25);
    }

    @Test
    void nothingIsSentAfterAFailure() {
        runStep(1000);

        assertThat(failures).hasSize(1);
        assertThat(commitSizes).containsExactly(16);
    }

    private void runStep(long msPerWrite) {
        List<Queued> queued = new ArrayList<>();
        var paced = new PacedWrites((request, done) -> queued.add(new Queued(request, done)), scheduler.newLoop());
        paced.send(
                STAMPS.stream()
                        .map(stamp -> new WriteRequest(null, new Write.Gate(0, Gates.NONE)).after(stamp))
                        .toList(),
                Callback.of(results::addAll, failures::add));
        while (!queued.isEmpty()) {
            List<Queued> commit = List.copyOf(queued);
            queued.clear();
            commitSizes.add(commit.size());
            long ms = msPerWrite * commit.size();
            scheduler.runFor(ms);
            for (Queued write : commit) {
                if (ms > LEASE_MS) {
                    write.done().fail(TaoException.unavailable("the lease has lapsed"));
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
