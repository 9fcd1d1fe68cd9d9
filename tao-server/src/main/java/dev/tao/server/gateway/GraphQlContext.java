package dev.tao.server.gateway;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.node.service.LocalHits;
import dev.tao.server.graphql.QueryContext;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives one request's query the gateway's client and cache, its share of memory, and its event loop. */
final class GraphQlContext implements QueryContext {
    private final Tao tao;
    private final @Nullable LocalHits hits;
    private final ReadFreshness freshness;
    private final Exchange exchange;
    private final ResultMemory memory;

    GraphQlContext(GraphClient client, ReadFreshness freshness, Exchange exchange, ResultMemory memory) {
        this.memory = memory;
        this.tao = Internals.get().newBatchLimiter(client.tao());
        this.freshness = freshness;
        this.exchange = exchange;
        GraphClient.Local local = freshness.isLatest() ? null : client.local();
        // A hit need only be fresh as of when the request came.
        this.hits = local == null
                ? null
                : local.node()
                        .localHits(
                                id -> freshness.boundAbove(local.floors().of(id, freshness.ticket())),
                                System.nanoTime());
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(ReadOp<T> op) {
        return tao.submit(freshness.applyTo(op));
    }

    @Override
    public @Nullable LocalHits hits() {
        return hits;
    }

    @Override
    public boolean reserve(long bytes) {
        return memory.resize(bytes);
    }

    @Override
    public void execute(Runnable task) {
        exchange.resume(task);
    }
}
