package dev.tao.protocol.async;

import dev.tao.schema.TaoException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Receives the outcome of one request, exactly once. */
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

    static <T> Callback<T> completing(CompletableFuture<T> future) {
        return of(future::complete, future::completeExceptionally);
    }

    /** A callback for an earlier step: its value goes to {@code next}, and its failure comes here. */
    default <S> Callback<S> after(Consumer<S> next) {
        return of(next, this::fail);
    }
}
