package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The threads that plan queries and answer introspection, which would hold up the hits of an event loop. They end when they are idle. */
final class Workers {
    private static final int WAITING_MAX = 256;
    private static final int IDLE_SECONDS = 10;

    private final ThreadPoolExecutor pool;

    Workers() {
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(WAITING_MAX),
                new DefaultThreadFactory("tao-graphql", true));
        pool.allowCoreThreadTimeOut(true);
    }

    <T> CompletableFuture<T> supply(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, pool);
        } catch (RejectedExecutionException full) {
            return CompletableFuture.failedFuture(
                    new TaoException(
                            ErrorCode.OVERLOADED,
                            "too many new queries wait to be planned; put what varies in variables, so that their text repeats"));
        }
    }
}
