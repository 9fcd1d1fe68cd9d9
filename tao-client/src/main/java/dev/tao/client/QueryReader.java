package dev.tao.client;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a query that spans shards. All of its reads are as fresh as it was asked to be, and it fails if one does. */
final class QueryReader {
    final ClusterHolder cluster;
    final Loop loop;
    private final Retrier retrier;
    private final CallScope scope;
    private final WrittenStamps written;
    private final Freshness freshness;
    private final long startNanos;
    private final AtomicLong staleMs;
    private volatile long stamp = Result.NO_STAMP;

    QueryReader(
            ClusterHolder cluster,
            Loop loop,
            Retrier retrier,
            WrittenStamps written,
            Freshness freshness,
            CallScope scope) {
        this.scope = scope;
        this.cluster = cluster;
        this.loop = loop;
        this.startNanos = loop.nanoTime();
        this.retrier = retrier;
        this.written = written;
        this.freshness = freshness;
        this.staleMs = new AtomicLong();
    }

    private QueryReader(QueryReader same, Freshness freshness) {
        this.scope = same.scope;
        this.cluster = same.cluster;
        this.loop = same.loop;
        this.startNanos = same.startNanos;
        this.retrier = same.retrier;
        this.written = same.written;
        this.freshness = freshness;
        this.staleMs = same.staleMs;
    }

    /** Returns a reader for the same run whose reads see every acknowledged write. */
    QueryReader latest() {
        return new QueryReader(this, new Freshness(freshness.ticket(), true, freshness.staleMsMax()));
    }

    /** Runs a query that names indexes, and again with the catalog's schema if the cluster no longer has one of them. */
    <T> CompletableFuture<T> withCurrentIndexes(Supplier<CompletableFuture<T>> query) {
        return query.get()
                .exceptionallyCompose(failure -> TaoException.from(failure).code() == ErrorCode.UNKNOWN_TYPE
                        ? refreshSchema().thenCompose(adopted -> query.get())
                        : CompletableFuture.failedFuture(failure));
    }

    /** Adopts the catalog's schema. */
    CompletableFuture<Schema> refreshSchema() {
        return call(new ClientCall.GetSchema(true), stored -> {
            cluster.adopt(stored);
            return schema();
        });
    }

    Schema schema() {
        return cluster.schema();
    }

    boolean isHalfwayToDeadline() {
        return loop.nanoTime() - startNanos > allowedNanos() / 2;
    }

    /** Shortens a long poll's wait to half of the operation's own deadline, so that it ends with an empty page. */
    long waitNanos(Duration wait) {
        return scope.deadline().isPresent() ? Math.min(wait.toNanos(), allowedNanos() / 2) : wait.toNanos();
    }

    <R, T> CompletableFuture<T> call(Call<R> call, Function<R, T> decode) {
        return call(call, RetryPolicy.byDefault(), decode);
    }

    private <R, T> CompletableFuture<T> call(Call<R> call, RetryPolicy<R> retries, Function<R, T> decode) {
        if (scope.deadline().isPresent() && scope.deadline().getAsLong() - loop.nanoTime() <= 0) {
            return CompletableFuture.failedFuture(
                    TaoException.unavailable("the query did not end before its deadline"));
        }
        return retrier.call(call, scope, retries, decode);
    }

    <T> CompletableFuture<T> decode(Supplier<T> decoding) {
        return retrier.decode(decoding, scope);
    }

    CompletableFuture<Boolean> pause(long ms) {
        return retrier.pause(ms);
    }

    /** Returns the staleness of the stalest read so far. */
    long staleMs() {
        return staleMs.get();
    }

    /** Returns the stamp of {@link #askWithStamp}, or else {@link Result#NO_STAMP}. */
    long stamp() {
        return stamp;
    }

    <T> CompletableFuture<T> read(ReadOp<T> op) {
        if (op.source() instanceof ReadOp.Single<T> single) {
            Read read = single.request().apply(schema());
            return ask(read, answer -> single.decoder().decode(schema(), read.key(), answer));
        }
        return ((ReadOp.Composite<T>) op.source()).query().apply(this);
    }

    /** {@code decode} runs on whichever thread has the answer. */
    <T> CompletableFuture<T> ask(Read read, Function<Answer, T> decode) {
        return call(freshness.query(read, cluster.current(), written), reply -> {
            staleMs.accumulateAndGet(reply.staleMs(), Math::max);
            return decode.apply(reply.answer());
        });
    }

    /** As {@link #ask}, for a query of one shard, which reports this answer's stamp. */
    <T> CompletableFuture<T> askWithStamp(Read read, Function<Answer, T> decode) {
        return askWithStamp(read, RetryPolicy.byDefault(), decode);
    }

    <T> CompletableFuture<T> askWithStamp(Read read, RetryPolicy<ReadResponse> retries, Function<Answer, T> decode) {
        return call(freshness.query(read, cluster.current(), written), retries, reply -> {
            staleMs.accumulateAndGet(reply.staleMs(), Math::max);
            stamp = reply.stamp();
            if (freshness.latest()) {
                written.onReached(reply.stamp());
            }
            return decode.apply(reply.answer());
        });
    }

    CompletableFuture<Answer.Edges> edges(Read read) {
        return ask(read, Answer.Edges.class::cast);
    }

    /** Reads a list's pages, newest first, for as long as {@code onPage} wants more. */
    CompletableFuture<Boolean> pages(
            Function<Window, Read> list,
            @Nullable EdgeCursor start,
            IntSupplier limit,
            Function<Answer.Edges, CompletableFuture<Boolean>> onPage) {
        var after = new AtomicReference<@Nullable EdgeCursor>(start);
        return Joins.repeat(() -> edges(
                        list.apply(new Window(Long.MAX_VALUE, Long.MIN_VALUE, false, after.get(), 0, limit.getAsInt())))
                .thenCompose(page -> {
                    if (page.more()) {
                        after.set(page.last().cursor());
                    }
                    return onPage.apply(page).thenApply(goOn -> goOn && page.more());
                }));
    }

    private long allowedNanos() {
        return scope.deadline().orElse(startNanos + retrier.deadlineNanos()) - startNanos;
    }
}
