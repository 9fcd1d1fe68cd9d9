package dev.tao.server.gateway;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.server.graphql.QueryContext;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives one request's query the gateway's client and cache, its share of memory, and its event loop. */
final class GraphQlContext implements QueryContext {
    private final Tao tao;
    private final GraphClient.@Nullable Local local;
    private final ReadFreshness freshness;
    private final Exchange exchange;
    private final ByteWriter packed = new ByteWriter(512);
    private final ResultMemory memory;

    /** A hit need only be fresh as of when the request came. */
    private final long nowNanos = System.nanoTime();

    GraphQlContext(GraphClient client, ReadFreshness freshness, Exchange exchange, ResultMemory memory) {
        this.memory = memory;
        this.tao = Internals.get().newBatchLimiter(client.tao());
        this.local = freshness.isLatest() ? null : client.local();
        this.freshness = freshness;
        this.exchange = exchange;
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(ReadOp<T> op) {
        return tao.submit(freshness.applyTo(op));
    }

    @Override
    public @Nullable ReadResponse tryHit(Read read) {
        if (local == null) {
            return null;
        }
        ClientCall.Query query;
        try {
            query = local.queries().apply(read, freshness.ticket());
        } catch (TaoException badTicket) {
            // The client refuses it in the same words as for any other read.
            return null;
        }
        if (query != null && freshness.staleMsMax().isPresent()) {
            query = new ClientCall.Query(
                    query.freshness().noStalerThan(freshness.staleMsMax().getAsLong()), read);
        }
        packed.truncate(0);
        return query != null && local.node().tryAnswer(query, nowNanos, packed)
                ? ReadResponse.read(packed.reader())
                : null;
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
