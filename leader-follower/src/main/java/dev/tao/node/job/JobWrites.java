package dev.tao.node.job;

import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * Sends the writes of a leader's jobs a few at a time, so that many jobs add no more to a commit than one does. It sends fewer when they are
 * slow: a commit that outlasts the leader's lease is lost, and so would every retry of the same size be.
 */
final class JobWrites implements WriteRouter {
    private static final int WINDOW_MIN = 4;
    private static final int WINDOW_MAX = 256;

    /** Under this the window doubles with each round of writes. Twice this is still within a lease. */
    private static final long TARGET_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Waiting(WriteRequest request, long sinceNanos, Callback<WriteResult> callback) {}

    private final WriteRouter leaders;
    private final Loop loop;
    private final Timings timings;
    /** It is bounded by the jobs of one round, and the rows of one step. */
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    private int window = WINDOW_MAX;
    private int inFlight;
    private long lastSuccessNanos;

    JobWrites(WriteRouter leaders, Loop loop, Timings timings) {
        this.leaders = leaders;
        this.loop = loop;
        this.timings = timings;
        this.lastSuccessNanos = loop.nanoTime();
    }

    @Override
    public void route(WriteRequest request, Callback<WriteResult> callback) {
        waiting.add(new Waiting(request, loop.nanoTime(), callback));
        sendWaiting();
    }

    private void sendWaiting() {
        while (inFlight < window && !waiting.isEmpty()) {
            Waiting write = waiting.remove();
            long now = loop.nanoTime();
            // Behind writes that succeed it waits on, or a step could never pass through a small window.
            if (Math.min(now - write.sinceNanos(), now - lastSuccessNanos) > timings.nanos(Timing.WRITE_QUEUE_WAIT)) {
                write.callback().fail(TaoException.unavailable("a job's write has waited too long behind the others"));
            } else {
                send(write);
            }
        }
    }

    private void send(Waiting write) {
        long sentNanos = loop.nanoTime();
        int sentWindow = window;
        inFlight++;
        leaders.route(
                write.request(),
                Callback.of(
                        result -> {
                            lastSuccessNanos = loop.nanoTime();
                            if (lastSuccessNanos - sentNanos < TARGET_NANOS) {
                                window = Math.min(WINDOW_MAX, window + 1);
                            }
                            onAnswered(sentNanos, sentWindow);
                            write.callback().succeed(result);
                        },
                        failure -> {
                            onAnswered(sentNanos, sentWindow);
                            write.callback().fail(failure);
                        }));
    }

    private void onAnswered(long sentNanos, int sentWindow) {
        long tookNanos = loop.nanoTime() - sentNanos;
        if (tookNanos > TARGET_NANOS) {
            window = (int) Math.max(WINDOW_MIN, Math.min(window, sentWindow * TARGET_NANOS / tookNanos));
        }
        inFlight--;
        if (!waiting.isEmpty()) {
            // Through the loop, since a write that is refused at once would otherwise deepen the stack.
            loop.execute(this::sendWaiting);
        }
    }
}
