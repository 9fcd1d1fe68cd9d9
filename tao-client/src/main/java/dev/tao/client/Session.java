package dev.tao.client;

import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.Transport;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A {@link Tao} over any transport: it adds request ids, retries, deadlines and read-your-writes. */
final class Session implements Tao {
    /** A connection checks deadlines only ten times a second, so one shorter than this gets a timer of its own. */
    private static final Duration SHORT_DEADLINE = Duration.ofSeconds(1);

    private final ClusterHolder cluster;
    private final Transport transport;
    private final Loop loop;
    private final Retrier retrier;
    private final long id;
    private final AtomicLong requests = new AtomicLong();
    private final WrittenStamps written;

    Session(ClusterHolder cluster, Transport transport, Loop loop, RandomGenerator random, Duration deadline) {
        this(cluster, transport, loop, random, deadline, new WrittenStamps(cluster.shardCount(), loop));
    }

    private Session(
            ClusterHolder cluster,
            Transport transport,
            Loop loop,
            RandomGenerator random,
            Duration deadline,
            WrittenStamps written) {
        this.cluster = cluster;
        this.transport = transport;
        this.loop = loop;
        this.retrier = new Retrier(transport, loop, random, deadline, cluster::adopt);
        this.id = random.nextLong();
        this.written = written;
    }

    static Session over(RemoteTransport transport, Duration deadline) {
        return new Session(transport.cluster(), transport, transport.loop(), new SecureRandom(), deadline);
    }

    static @Nullable Duration deadlineOf(Op<?> op) {
        return op instanceof ReadOp<?> read ? read.ownDeadline() : ((WriteOp<?>) op).ownDeadline();
    }

    @Override
    public Schema schema() {
        return cluster.schema();
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
        Duration deadline = deadlineOf(op);
        CallScope scope =
                deadline == null ? CallScope.DEFAULT : CallScope.endingAt(loop.nanoTime() + deadline.toNanos());
        try {
            CompletableFuture<Result<T>> result =
                    op instanceof ReadOp<T> read ? read(read, scope) : write((WriteOp<T>) op, scope);
            if (deadline != null && deadline.compareTo(SHORT_DEADLINE) < 0 && !result.isDone()) {
                failAfter(deadline, op instanceof WriteOp ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE, result);
            }
            return result;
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
        if (written.needsVerifying(written.checked(ticket))) {
            written.addUnlessAltered(ticket, isAltered(ticket, CallScope.DEFAULT));
        } else {
            written.add(ticket);
        }
    }

    @Override
    public void close() {
        retrier.close();
        transport.close();
    }

    <R> CompletableFuture<R> send(Call<R> call) {
        return retrier.call(call, CallScope.DEFAULT, reply -> reply);
    }

    /** Returns a session on another transport and loop. Each of the two reads the other's writes. */
    Session sibling(Transport other, Loop otherLoop, RandomGenerator random) {
        return new Session(cluster, other, otherLoop, random, Duration.ofNanos(retrier.deadlineNanos()), written);
    }

    /** Returns how recent a read of a shard must be, or null if the cluster must first verify the ticket. */
    @Nullable
    FreshnessBound floor(int shard, Ticket ticket) {
        return written.needsVerifying(written.checked(ticket)) ? null : written.floor(shard, ticket);
    }

    boolean canAdopt(Ticket ticket) {
        return written.hasShardsOf(ticket);
    }

    private void failAfter(Duration deadline, ErrorCode code, CompletableFuture<?> result) {
        loop.schedule(deadline.toMillis() + 1, () -> {
            if (!result.isDone()) {
                result.completeExceptionally(new TaoException(code, "the cluster did not answer before the deadline"));
            }
        });
    }

    private <T> CompletableFuture<Result<T>> read(ReadOp<T> op, CallScope scope) {
        Freshness freshness = op.freshness();
        if (written.needsVerifying(written.checked(freshness.ticket()))) {
            var result = new CompletableFuture<Result<T>>();
            CallScope shared = scope.until(result);
            return Joins.relay(
                    isAltered(freshness.ticket(), shared)
                            .thenCompose(altered -> altered
                                    ? CompletableFuture.failedFuture(ReplyDecoder.alteredTicket())
                                    : read(op, shared)),
                    result);
        }
        if (op.source() instanceof ReadOp.Single<T> single) {
            Read read = single.request().apply(schema());
            ClientCall.Query query = freshness.query(read, cluster.current(), written);
            return retrier.call(query, scope, reply -> {
                if (query.freshness().latest()) {
                    written.onReached(reply.stamp());
                }
                return readResult(
                        single.decoder().decode(schema(), read.key(), reply.answer()), reply.stamp(), reply.staleMs());
            });
        }
        var result = new CompletableFuture<Result<T>>();
        var reader = new QueryReader(cluster, loop, retrier, written, freshness, scope.until(result));
        var unused = reader.read(op)
                .handle((value, failure) -> failure == null
                        ? result.complete(readResult(value, reader.stamp(), reader.staleMs()))
                        : result.completeExceptionally(TaoException.from(failure)));
        return result;
    }

    private static <T> Result<T> readResult(T value, long stamp, long staleMs) {
        return new Result<>(value, stamp, staleMs, false, Inverse.NONE, Ticket.NONE);
    }

    private <T> CompletableFuture<Result<T>> write(WriteOp<T> op, CallScope scope) {
        ClientCall.Apply call = op.toCall(cluster.current(), this::nextRequestId, written);
        return retrier.call(call, scope, new WriteRetryPolicy(op, cluster, written, this::nextRequestId), result -> {
            Ticket own = Ticket.of(result.stamps(cluster.current(), call.routedBy()), 0);
            written.add(own);
            written.onWritten();
            written.onReached(result.stamp());
            return op.toResult(schema(), result, result.entries(), op.ticket().after(own, loop.wallMicros()));
        });
    }

    private CompletableFuture<Boolean> isAltered(Ticket ticket, CallScope scope) {
        return retrier.call(new ClientCall.GetStampLimit(ticket.newest()), scope, limit -> {
            written.allowUpTo(limit);
            return ticket.newest() > limit;
        });
    }

    private RequestId nextRequestId() {
        return new RequestId(id, requests.incrementAndGet(), false);
    }
}
