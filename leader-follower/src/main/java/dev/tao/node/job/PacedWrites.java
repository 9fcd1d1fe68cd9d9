package dev.tao.node.job;

import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Sends a step's writes in batches, each sized by how long the one before took. A commit that outlasts the leader's lease
 * is lost, and so would be every retry of the same size.
 */
final class PacedWrites {
    private static final int BATCH_MIN = 16;

    /** Well within a lease, since the batches of several jobs can share a commit. */
    private static final long TARGET_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Long enough for a failed step to be tried again, even after its shard has changed leaders and come back. */
    private static final long BACKOFF_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final WriteRouter leaders;
    private final Loop loop;

    /** The steps that begin before this send only the least batches. */
    private long backoffEndNanos;

    PacedWrites(WriteRouter leaders, Loop loop) {
        this.leaders = leaders;
        this.loop = loop;
        this.backoffEndNanos = loop.nanoTime();
    }

    /** Yields the results in order. After a failure it sends no more. */
    void send(List<WriteRequest> requests, Callback<List<WriteResult>> done) {
        boolean mayGrow = loop.nanoTime() - backoffEndNanos >= 0;
        sendNext(requests, BATCH_MIN, mayGrow, new ArrayList<>(), done);
    }

    private void sendNext(
            List<WriteRequest> requests,
            long size,
            boolean mayGrow,
            List<WriteResult> results,
            Callback<List<WriteResult>> done) {
        List<WriteRequest> batch =
                requests.subList(results.size(), (int) Math.min(requests.size(), results.size() + size));
        long startNanos = loop.nanoTime();
        Consumer<List<WriteResult>> onMade = made -> {
            results.addAll(made);
            if (results.size() == requests.size()) {
                done.succeed(results);
            } else {
                long fitting = batch.size() * TARGET_NANOS / Math.max(1, loop.nanoTime() - startNanos);
                sendNext(requests, mayGrow ? Math.max(BATCH_MIN, fitting) : BATCH_MIN, mayGrow, results, done);
            }
        };
        Callbacks.<WriteRequest, WriteResult>all(batch, leaders::route, Callback.of(onMade, failure -> {
            // Cheap writes, such as those that a retry repeats, say nothing of the ones after them.
            if (batch.size() > BATCH_MIN && loop.nanoTime() - startNanos > TARGET_NANOS) {
                backoffEndNanos = loop.nanoTime() + BACKOFF_NANOS;
            }
            done.fail(failure);
        }));
    }
}
