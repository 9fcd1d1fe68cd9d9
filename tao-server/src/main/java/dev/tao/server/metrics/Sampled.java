package dev.tao.server.metrics;

import dev.tao.protocol.async.Callback;
import dev.tao.schema.TaoException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last value of something that each scrape reads on a node's loop, where the node's state is confined. */
final class Sampled<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Sampled.class);

    /** A database that hangs must not hold up the figures that would show it. */
    private static final long WAIT_MS_MAX = 1000;

    private final Executor loop;
    private final Consumer<Callback<T>> source;
    private CompletableFuture<T> reading = CompletableFuture.failedFuture(TaoException.unavailable("not read yet"));
    private volatile @Nullable T value;

    Sampled(Executor loop, Consumer<Callback<T>> source) {
        this.loop = loop;
        this.source = source;
    }

    /** Reads it again, unless the last read is still running. The future never fails. */
    synchronized CompletableFuture<Boolean> refresh() {
        if (reading.isDone()) {
            reading = new CompletableFuture<>();
            Callback<T> callback = Callback.completing(reading);
            loop.execute(() -> read(callback));
        }
        return reading.thenApply(fresh -> {
                    value = fresh;
                    return true;
                })
                .exceptionally(failure -> false)
                .completeOnTimeout(false, WAIT_MS_MAX, TimeUnit.MILLISECONDS);
    }

    Optional<T> value() {
        return Optional.ofNullable(value);
    }

    /** Returns NaN until a read has succeeded. */
    double figure(ToDoubleFunction<T> part) {
        T last = value;
        return last == null ? Double.NaN : part.applyAsDouble(last);
    }

    /** An exception would stop the node's role, and a scrape goes to every node. */
    private void read(Callback<T> callback) {
        try {
            source.accept(callback);
        } catch (RuntimeException bug) {
            LOG.error("a metric could not be read", bug);
            callback.fail(TaoException.from(bug));
        }
    }
}
