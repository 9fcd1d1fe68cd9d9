package dev.tao.client;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An operation that only reads. Immutable: the methods that ask for more freshness return a new one. */
public final class ReadOp<T> implements Op<T> {
    interface Decoder<T> {
        T decode(Schema schema, GraphKey key, Answer answer);
    }

    sealed interface Source<T> {}

    /** One question to one shard. */
    record Single<T>(Function<Schema, Read> request, Decoder<T> decoder) implements Source<T> {}

    /** A query that is put together from several; {@code wide} if it may have hundreds of them in flight. */
    record Composite<T>(Function<QueryReader, CompletableFuture<T>> query, boolean wide) implements Source<T> {}

    private final Source<T> source;
    private final Freshness freshness;
    private final @Nullable Function<Assoc, String> cursors;

    ReadOp(Function<Schema, Read> request, Decoder<T> decoder) {
        this(new Single<>(request, decoder), Freshness.DEFAULT, null);
    }

    private ReadOp(Source<T> source, Freshness freshness, @Nullable Function<Assoc, String> cursors) {
        this.source = source;
        this.freshness = freshness;
        this.cursors = cursors;
    }

    static <T> ReadOp<T> composite(Function<QueryReader, CompletableFuture<T>> query) {
        return new ReadOp<>(new Composite<>(query, false), Freshness.DEFAULT, null);
    }

    static <T> ReadOp<T> wide(Function<QueryReader, CompletableFuture<T>> query) {
        return new ReadOp<>(new Composite<>(query, true), Freshness.DEFAULT, null);
    }

    /** Sees the ticket's writes, beside the client's own. */
    public ReadOp<T> ticket(Ticket writes) {
        return with(new Freshness(freshness.ticket().and(writes), freshness.latest(), freshness.staleMsMax()));
    }

    /** Sees every write acknowledged before it began, at the price of a query to the database. */
    public ReadOp<T> latest() {
        return with(new Freshness(freshness.ticket(), true, freshness.staleMsMax()));
    }

    /** Fails with {@code too_stale} rather than answer from a cache that may be further behind than this. */
    public ReadOp<T> maxStaleness(Duration most) {
        if (most.isNegative()) {
            throw TaoException.invalid("max_staleness must not be negative");
        }
        return with(new Freshness(
                freshness.ticket(), freshness.latest(), OptionalLong.of(TimeUnit.MILLISECONDS.convert(most))));
    }

    /** For a read of a page of edges, the cursor that goes on past one that it returned. */
    public String cursorAfter(Assoc edge) {
        if (cursors == null) {
            throw new IllegalStateException("this operation does not read a page of edges");
        }
        return cursors.apply(edge);
    }

    ReadOp<T> with(Freshness wanted) {
        return new ReadOp<>(source, wanted, cursors);
    }

    ReadOp<T> pagedBy(Function<Assoc, String> cursorAfter) {
        return new ReadOp<>(source, freshness, cursorAfter);
    }

    /** A query that goes on from this one's value, as fresh and with the same cursors. */
    <U> ReadOp<U> then(BiFunction<QueryReader, T, CompletableFuture<U>> next) {
        return new ReadOp<>(
                new Composite<>(reader -> reader.read(this).thenCompose(value -> next.apply(reader, value)), isWide()),
                freshness,
                cursors);
    }

    boolean isWide() {
        return source instanceof Composite<T> composite && composite.wide();
    }

    Source<T> source() {
        return source;
    }

    Freshness freshness() {
        return freshness;
    }
}
