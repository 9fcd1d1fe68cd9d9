package dev.tao.protocol.async;

import dev.tao.schema.TaoException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Receives the outcome of one request, exactly once. It is the node's one asynchronous style. Unlike a future it
 * catches no exception, so a bug reaches the role's loop and stops the node. {@link Callbacks} combines several.
 */
public interface Callback<T> {
    void succeed(T value);

    void fail(TaoException failure);

    static <T> Callback<T> of(Consumer<T> onValue, Consumer<TaoException> onFailure) {
        return new Callback<>() {
            @Override
            public void succeed(T value) {
                onValue.accept(value);
            }

            @Override
            public void fail(TaoException failure) {
                onFailure.accept(failure);
            }
        };
    }

    /** Returns a callback that runs {@code next} whatever the outcome. */
    static <T> Callback<T> always(Runnable next) {
        return of(value -> next.run(), failure -> next.run());
    }

    static <T> Callback<T> ignoring() {
        return always(() -> {});
    }

    static <T> Callback<T> completing(CompletableFuture<T> future) {
        return of(future::complete, future::completeExceptionally);
    }

    /**
     * Returns a callback for an earlier step, whose value is converted and passed to this one. A {@link TaoException}
     * from {@code convert} is a refusal, and fails this callback.
     */
    default <S> Callback<S> mapping(Function<S, T> convert) {
        return after(earlier -> {
            T value;
            try {
                value = convert.apply(earlier);
            } catch (TaoException refusal) {
                fail(refusal);
                return;
            }
            succeed(value);
        });
    }

    /** Returns a callback for an earlier step, whose value goes to {@code next} and whose failure comes here. */
    default <S> Callback<S> after(Consumer<S> next) {
        return of(next, this::fail);
    }
}
