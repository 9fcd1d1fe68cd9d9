package dev.tao.server.graphql;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.node.service.LocalHits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What one request's query runs in. Every method but {@link #execute} is called on the request's event loop. */
public interface QueryContext extends Executor {
    /** Starts a read that is as fresh as the request asks. */
    <T> CompletableFuture<Result<T>> submit(ReadOp<T> op);

    /** Returns this node's cache as such reads see it, or null if none of them can be a hit. */
    @Nullable
    LocalHits hits();

    /** Says how much memory the query holds while it waits. Returns false if the node cannot spare it. */
    boolean reserve(long bytes);

    default long nanoTime() {
        return System.nanoTime();
    }

    /** Runs a task on the request's event loop, from any thread. */
    @Override
    void execute(Runnable task);
}
