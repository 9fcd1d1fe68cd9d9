package dev.tao.client;

import dev.tao.protocol.async.Joins;
import dev.tao.schema.TaoException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reports each operation to a {@link CallListener}. A listener that throws is logged, and changes no outcome. */
final class ObservedTao extends ForwardingTao {
    private final CallListener listener;

    ObservedTao(Tao delegate, CallListener listener) {
        super(delegate);
        this.listener = listener;
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
        CallListener.Completion completion;
        try {
            completion = listener.onStart(op);
        } catch (RuntimeException | Error e) {
            log(e);
            return delegate.submit(op);
        }
        CompletableFuture<Result<T>> running;
        try {
            running = delegate.submit(op);
        } catch (RuntimeException e) {
            report(completion, e);
            throw e;
        }
        return Joins.relay(running, new CompletableFuture<>(), failure -> report(completion, failure));
    }

    private static void report(CallListener.Completion completion, @Nullable Throwable failure) {
        try {
            if (failure == null || failure instanceof CancellationException) {
                completion.onEnd(failure == null ? "ok" : "cancelled", null);
            } else {
                TaoException cause = TaoException.from(failure);
                completion.onEnd(cause.code().code(), cause);
            }
        } catch (RuntimeException | Error e) {
            // Even an Error, as from a missing metrics library: if it escaped, the caller's future would never
            // complete.
            log(e);
        }
    }

    private static void log(Throwable thrown) {
        System.getLogger("dev.tao.client").log(System.Logger.Level.WARNING, "a CallListener threw", thrown);
    }
}
