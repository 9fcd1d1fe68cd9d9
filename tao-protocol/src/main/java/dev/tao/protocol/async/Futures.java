package dev.tao.protocol.async;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Blocking on a future, for callers that own their thread. */
public final class Futures {
    private Futures() {}

    /** Refuses to wait on a network thread, where the reply could never be read. */
    public static void checkMayBlock() {
        if (NetworkThread.isCurrent()) {
            throw new IllegalStateException(
                    "a blocking call was made on a network thread; use the Async method, or give this stage an executor");
        }
    }

    /** As {@link #await}, and cancels the future if this thread is interrupted. */
    public static <T> T awaitOrCancel(CompletableFuture<T> future) {
        try {
            return await(future);
        } finally {
            future.cancel(false);
        }
    }

    /** Returns the future's value, or throws its failure again with the caller's stack. */
    public static <T> T await(CompletableFuture<T> future) {
        if (!future.isDone()) {
            checkMayBlock();
        }
        try {
            return future.get();
        } catch (ExecutionException e) {
            TaoException failure = TaoException.from(e);
            throw new TaoException(failure.code(), failure.getMessage(), failure);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TaoException(ErrorCode.OUTCOME_UNKNOWN, "interrupted while waiting for the reply", e);
        }
    }
}
