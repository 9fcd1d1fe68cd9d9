package dev.tao.server.testing;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.node.service.LocalHits;
import dev.tao.server.graphql.QueryContext;
import java.util.concurrent.CompletableFuture;

/** Runs a GraphQL query on the caller's thread, with no node and no cache. A subclass may give it a graph to read. */
public class BareQueryContext implements QueryContext {
    @Override
    public <T> CompletableFuture<Result<T>> submit(ReadOp<T> op) {
        throw new AssertionError("the query read the graph");
    }

    @Override
    public LocalHits hits() {
        return null;
    }

    @Override
    public boolean reserve(long bytes) {
        return true;
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }
}
