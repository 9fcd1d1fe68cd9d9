package dev.tao.client;

import dev.tao.schema.TaoException;
import org.jspecify.annotations.Nullable;

/**
 * Observes a client's operations, for metrics and tracing. Each element of a batch is one operation, and so is a query or
 * a transaction, however many requests and retries it takes. A listener must be thread-safe and must not block.
 *
 * @see TaoBuilder#listener
 */
@FunctionalInterface
public interface CallListener {
    /**
     * Called before an operation is sent, on the thread that submits it, so a tracer's current span is at hand. A query
     * that waits for its turn in a batch starts on a network thread.
     *
     * @param op the operation, whose {@link Op#name} suits a metric's tag or a span's name
     * @return what to call when this operation ends
     */
    Completion onStart(Op<?> op);

    /** The end of one operation. */
    @FunctionalInterface
    interface Completion {
        /**
         * Called once, on any thread, before the caller sees a result or a failure.
         *
         * @param outcome {@code ok}, {@code cancelled}, or the failure's code, such as {@code not_found}
         * @param failure null if it succeeded or was cancelled
         */
        void onEnd(String outcome, @Nullable TaoException failure);
    }
}
