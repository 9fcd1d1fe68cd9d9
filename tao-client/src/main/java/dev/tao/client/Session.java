package dev.tao.client;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;

/** A {@link Tao} over any transport: it adds request ids, retries, the deadline and the memory of its own writes. */
final class Session implements Tao {
    private final ClusterHolder cluster;
    private final Transport transport;
    private final Loop loop;
    private final Retrier retrier;
    private final long id;
    private final AtomicLong requests = new AtomicLong();
    private final WrittenStamps written;

    Session(ClusterHolder cluster, Transport transport, Loop loop, RandomGenerator random, Duration deadline) {
        this.cluster = cluster;
        this.transport = transport;
        this.loop = loop;
        this.retrier = new Retrier(transport, loop, random, deadline, cluster::adopt);
        this.id = random.nextLong();
        this.written = new WrittenStamps(cluster.shardCount(), loop);
    }

    @Override
    public Schema schema() {
        return cluster.schema();
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
        try {
            return op instanceof ReadOp<T> read ? read(read) : write((WriteOp<T>) op);
        } catch (TaoException refused) {
            return CompletableFuture.failedFuture(refused);
        }
    }

    @Override
    public Ticket ticket() {
        return written.toTicket();
    }

    @Override
    public void adopt(Ticket ticket) {
        if (written.isDoubtful(written.checked(ticket))) {
            written.addUnless(ticket, isAltered(ticket));
        } else {
            written.add(ticket);
        }
    }

    @Override
    public void close() {
        retrier.close();
        transport.close();
    }

    private <T> CompletableFuture<Result<T>> read(ReadOp<T> op) {
        Freshness freshness = op.freshness();
        if (written.isDoubtful(written.checked(freshness.ticket()))) {
            return isAltered(freshness.ticket())
                    .thenCompose(altered ->
                            altered ? CompletableFuture.failedFuture(ReplyDecoder.alteredTicket()) : submit(op));
        }
        if (op.source() instanceof ReadOp.Single<T> single) {
            Read read = single.request().apply(schema());
            ClientCall.Query query = freshness.query(read, cluster.current(), written);
            return retrier.call(query, reply -> {
                if (query.freshness().latest()) {
                    written.onReached(reply.stamp());
                }
                return answered(
                        single.decoder().decode(schema(), read.key(), reply.answer()), reply.stamp(), reply.staleMs());
            });
        }
        var reader = new QueryReader(cluster, loop, retrier, written, freshness);
        var result = new CompletableFuture<Result<T>>();
        var unused = reader.read(op)
                .handle((value, failure) -> failure == null
                        ? result.complete(answered(value, Result.NO_STAMP, reader.staleMs()))
                        : result.completeExceptionally(TaoException.from(failure)));
        return result;
    }

    private static <T> Result<T> answered(T value, long stamp, long staleMs) {
        return new Result<>(value, stamp, staleMs, false, Inverse.NONE, Ticket.NONE);
    }

    private <T> CompletableFuture<Result<T>> write(WriteOp<T> op) {
        ClientCall.Apply call = op.toCall(cluster.current(), this::nextRequestId, written);
        return retrier.call(call, new WriteRetryPolicy(op, cluster, written, this::nextRequestId), result -> {
            Ticket own = Ticket.of(result.stamps(cluster.current(), call.routedBy()), 0);
            written.add(own);
            written.onReached(result.stamp());
            return op.toResult(schema(), result, op.ticket().after(own, loop.wallMicros()));
        });
    }

    private CompletableFuture<Boolean> isAltered(Ticket ticket) {
        return retrier.call(new ClientCall.GetStampLimit(ticket.newest()), limit -> {
            written.allowUpTo(limit);
            return ticket.newest() > limit;
        });
    }

    private RequestId nextRequestId() {
        return new RequestId(id, requests.incrementAndGet(), false);
    }
}
