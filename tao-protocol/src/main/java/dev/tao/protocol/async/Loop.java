package dev.tao.protocol.async;

import dev.tao.schema.TaoException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One thread and its clock. Tasks run one at a time, in the order they were submitted, which any thread may do. */
public interface Loop extends Executor {
    void schedule(long delayMs, Runnable task);

    /** Returns a monotonic clock, which only measures intervals. */
    long nanoTime();

    /** Returns the time of day. It may jump, so nothing is decided by it alone. */
    default long wallMicros() {
        return System.currentTimeMillis() * 1000;
    }

    /** Passes a future's outcome to a callback on this loop. It is the one bridge from the store's threads to a role. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets any failure.
    default <T> void when(CompletableFuture<T> future, Callback<T> callback) {
        future.whenComplete((value, failure) -> execute(() -> {
            if (failure == null) {
                callback.succeed(value);
            } else {
                callback.fail(TaoException.from(failure));
            }
        }));
    }

    default <T> void when(CompletableFuture<T> future, Consumer<T> onValue, Consumer<TaoException> onFailure) {
        when(future, Callback.of(onValue, onFailure));
    }
}
