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

/**
 * Sends a step's writes in batches, each sized by how long the one before took. A commit that outlasts the leader's lease
 * is lost, and so would be every retry of the same size.
 */
record PacedWrites(WriteRouter leaders, Loop loop) {
    private static final int BATCH_MIN = 16;

    /** Well within a lease, since the batches of several jobs can share a commit. */
    private static final long TARGET_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Yields the results in order. After a failure it sends no more. */
    void send(List<WriteRequest> requests, Callback<List<WriteResult>> done) {
        sendNext(requests, BATCH_MIN, new ArrayList<>(), done);
    }

    private void sendNext(
            List<WriteRequest> requests, long size, List<WriteResult> results, Callback<List<WriteResult>> done) {
        List<WriteRequest> batch =
                requests.subList(results.size(), (int) Math.min(requests.size(), results.size() + size));
        long startNanos = loop.nanoTime();
        Callbacks.<WriteRequest, WriteResult>all(batch, leaders::route, done.after(made -> {
            results.addAll(made);
            if (results.size() == requests.size()) {
                done.succeed(results);
            } else {
                long tookNanos = Math.max(1, loop.nanoTime() - startNanos);
                sendNext(requests, Math.max(BATCH_MIN, batch.size() * TARGET_NANOS / tookNanos), results, done);
            }
        }));
    }
}
