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

/** Sends the writes of a leader's jobs a few at a time, so that many jobs add no more to a commit than one does. */
final class JobWrites implements WriteRouter {
    private static final int IN_FLIGHT_MAX = 256;

    private record Waiting(WriteRequest request, long sinceNanos, Callback<WriteResult> callback) {}

    private final WriteRouter leaders;
    private final Loop loop;
    private final Timings timings;
    /** It is bounded by the jobs of one round, and the rows of one step. */
    private final Deque<Waiting> waiting = new ArrayDeque<>();

    private int inFlight;

    JobWrites(WriteRouter leaders, Loop loop, Timings timings) {
        this.leaders = leaders;
        this.loop = loop;
        this.timings = timings;
    }

    @Override
    public void route(WriteRequest request, Callback<WriteResult> callback) {
        waiting.add(new Waiting(request, loop.nanoTime(), callback));
        sendWaiting();
    }

    private void sendWaiting() {
        while (inFlight < IN_FLIGHT_MAX && !waiting.isEmpty()) {
            Waiting write = waiting.remove();
            if (loop.nanoTime() - write.sinceNanos() > timings.nanos(Timing.WRITE_QUEUE_WAIT)) {
                write.callback().fail(TaoException.unavailable("a job's write has waited too long behind the others"));
                continue;
            }
            inFlight++;
            leaders.route(
                    write.request(),
                    Callback.of(
                            result -> {
                                onAnswered();
                                write.callback().succeed(result);
                            },
                            failure -> {
                                onAnswered();
                                write.callback().fail(failure);
                            }));
        }
    }

    /** It goes through the loop, since a write that is refused at once would otherwise deepen the stack. */
    private void onAnswered() {
        inFlight--;
        if (!waiting.isEmpty()) {
            loop.execute(this::sendWaiting);
        }
    }
}
