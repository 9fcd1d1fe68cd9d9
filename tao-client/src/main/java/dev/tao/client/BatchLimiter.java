package dev.tao.client;

import dev.tao.protocol.async.Joins;
import dev.tao.schema.TaoException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Paces the operations of one batch, in the Java client and in the gateway. Queries that span shards run a few at a time,
 * because all at once their reads would overload an idle cluster.
 */
final class BatchLimiter extends ForwardingTao {
    /** Together they have about as many reads in flight as one wide query. */
    private static final int NARROW_QUERIES_MAX = 16;

    /** Without this bound, a batch that meets a dead database would wait out a deadline for every few operations. */
    private static final int TIMEOUTS_MAX = 2;

    private final QueryQueue wide = new QueryQueue(1);
    private final QueryQueue narrow = new QueryQueue(NARROW_QUERIES_MAX);
    /** How many deadlines have passed one after another. Operations that time out together count as one. */
    private final AtomicInteger timeouts = new AtomicInteger();

    BatchLimiter(Tao delegate) {
        super(delegate);
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
        return op instanceof ReadOp<T> read
                        && read.source() instanceof ReadOp.Composite<T> query
                        && query.width() != ReadOp.Width.SERIAL
                ? (query.width() == ReadOp.Width.WIDE ? wide : narrow).add(op)
                : start(op);
    }

    private <T> CompletableFuture<Result<T>> start(Op<T> op) {
        int timeoutsBefore = timeouts.get();
        if (timeoutsBefore >= TIMEOUTS_MAX) {
            return CompletableFuture.failedFuture(TaoException.unavailable(
                    "this operation was not tried, because earlier ones in its batch ran out of time; send it again"));
        }
        CompletableFuture<Result<T>> running;
        try {
            running = delegate.submit(op);
        } catch (RuntimeException e) {
            // Other operations have been sent, so the batch must go on and report each one.
            return CompletableFuture.failedFuture(TaoException.from(e));
        }
        return running.isDone()
                ? running
                : Joins.relay(running, new CompletableFuture<>(), failure -> {
                    // The client retries these until the deadline, so one that gets here has waited it out.
                    if (failure != null && TaoException.from(failure).code().retryable()) {
                        timeouts.accumulateAndGet(timeoutsBefore + 1, Math::max);
                    }
                });
    }

    private final class QueryQueue {
        private final Queue<Supplier<CompletableFuture<?>>> waiting = new ArrayDeque<>();
        private int freeSlots;

        QueryQueue(int slots) {
            freeSlots = slots;
        }

        <T> CompletableFuture<Result<T>> add(Op<T> op) {
            var outcome = new CompletableFuture<Result<T>>();
            if (enqueueAndTakeSlot(() -> outcome.isDone() ? outcome : Joins.relay(start(op), outcome))) {
                var unused = Joins.repeat(this::runNext);
            }
            return outcome;
        }

        private synchronized boolean enqueueAndTakeSlot(Supplier<CompletableFuture<?>> query) {
            waiting.add(query);
            if (freeSlots == 0) {
                return false;
            }
            freeSlots--;
            return true;
        }

        /** Completes with false, and frees the caller's slot, if no query is waiting. */
        private CompletableFuture<Boolean> runNext() {
            Supplier<CompletableFuture<?>> next;
            synchronized (this) {
                next = waiting.poll();
                if (next == null) {
                    freeSlots++;
                    return CompletableFuture.completedFuture(false);
                }
            }
            return next.get().handle((result, failure) -> true);
        }
    }
}
