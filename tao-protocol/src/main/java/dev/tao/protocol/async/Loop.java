package dev.tao.protocol.async;

import dev.tao.schema.TaoException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One thread and its clock. Tasks run one at a time, in the order they were given. Any thread may give them. */
public interface Loop extends Executor {
    void schedule(long delayMs, Runnable task);

    /** A clock that only measures intervals. */
    long nanoTime();

    /** The time of day. It may jump, so nothing is decided by it alone. */
    default long wallMicros() {
        return System.currentTimeMillis() * 1000;
    }

    /** Hands a future's outcome to a callback on this loop. */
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
