package dev.tao.client;

import dev.tao.protocol.async.Joins;
import dev.tao.schema.TaoException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a batch's queries that span shards a few at a time. All at once, their reads would overload an idle cluster. */
final class ConcurrencyLimiter {
    /** Without this bound, a batch that meets a dead database would wait out a deadline for each turn. */
    private static final int DEADLINES_MAX = 2;

    private record Waiting<T>(ReadOp<T> query, CompletableFuture<Result<T>> outcome) {}

    private final Tao tao;
    private final Queue<Waiting<?>> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger deadlinesPassed = new AtomicInteger();

    ConcurrencyLimiter(Tao tao) {
        this.tao = tao;
    }

    <T> CompletableFuture<Result<T>> add(ReadOp<T> query) {
        var outcome = new CompletableFuture<Result<T>>();
        waiting.add(new Waiting<>(query, outcome));
        return outcome;
    }

    void run(int atOnce) {
        for (int executor = 0; executor < atOnce && !waiting.isEmpty(); executor++) {
            var unused = Joins.repeat(() -> {
                Waiting<?> next = waiting.poll();
                return next == null ? CompletableFuture.completedFuture(false) : start(next);
            });
        }
    }

    private <T> CompletableFuture<Boolean> start(Waiting<T> next) {
        return CompletableFuture.completedFuture(next.query())
                .thenCompose(this::submit)
                .handle((result, failure) -> {
                    if (failure == null) {
                        next.outcome().complete(result);
                    } else {
                        TaoException cause = TaoException.from(failure);
                        // The client retries these until the deadline, so each one that gets here has waited it out.
                        deadlinesPassed.addAndGet(cause.code().retryable() ? 1 : 0);
                        next.outcome().completeExceptionally(cause);
                    }
                    return true;
                });
    }

    private <T> CompletableFuture<Result<T>> submit(ReadOp<T> query) {
        if (deadlinesPassed.get() >= DEADLINES_MAX) {
            throw TaoException.unavailable(
                    "this query was not tried, because earlier ones in its batch ran out of time; send it again");
        }
        return tao.submit(query);
    }
}
