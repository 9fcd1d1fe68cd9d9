package dev.tao.server.metrics;

import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The last answer to a call that a scrape asks of a node in this process. */
final class LatestReply<R> {
    /** A database that hangs must not hold up the figures that would show it. */
    private static final long PATIENCE_MS = 1000;

    private final Transport node;
    private final Call<R> call;
    private CompletableFuture<R> asked = CompletableFuture.failedFuture(TaoException.unavailable("not asked yet"));
    private volatile @Nullable R answer;

    LatestReply(Transport node, Call<R> call) {
        this.node = node;
        this.call = call;
    }

    /** Asks again, unless it is still waiting. The future never fails. */
    synchronized CompletableFuture<Boolean> refresh() {
        if (asked.isDone()) {
            asked = node.ask(call, Duration.ofMinutes(1));
        }
        return asked.thenApply(fresh -> {
                    answer = fresh;
                    return true;
                })
                .exceptionally(failure -> false)
                .completeOnTimeout(false, PATIENCE_MS, TimeUnit.MILLISECONDS);
    }

    Optional<R> answer() {
        return Optional.ofNullable(answer);
    }

    /** Not a number until there has been an answer. */
    double figure(ToDoubleFunction<R> part) {
        R last = answer;
        return last == null ? Double.NaN : part.applyAsDouble(last);
    }
}
