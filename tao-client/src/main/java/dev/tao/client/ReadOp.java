package dev.tao.client;

import static java.util.Objects.requireNonNull;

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

/**
 * An operation that only reads. Immutable: each setting returns a copy.
 *
 * @param <T> the type of its value
 */
public final class ReadOp<T> implements Op<T> {
    interface Decoder<T> {
        T decode(Schema schema, GraphKey key, Answer answer);
    }

    sealed interface Source<T> {}

    /** One read of one shard. */
    record Single<T>(Function<Schema, Read> request, Decoder<T> decoder) implements Source<T> {}

    /** A query that may take several reads. */
    record Composite<T>(Function<QueryReader, CompletableFuture<T>> query, Width width) implements Source<T> {}

    /** How many reads a query may have in flight: one, dozens or hundreds. */
    enum Width {
        SERIAL,
        NARROW,
        WIDE
    }

    private final String name;
    private final Source<T> source;
    /** Null unless it reads a page of edges. */
    private final @Nullable Function<Assoc, String> cursors;
    /** Makes the same read from a cursor. Null unless it reads a page. */
    private final @Nullable Function<String, ReadOp<T>> continuation;

    private final Freshness freshness;
    private final @Nullable Duration deadline;

    ReadOp(
            String name,
            Source<T> source,
            @Nullable Function<Assoc, String> cursors,
            @Nullable Function<String, ReadOp<T>> continuation) {
        this(name, source, cursors, continuation, Freshness.DEFAULT, null);
    }

    private ReadOp(
            String name,
            Source<T> source,
            @Nullable Function<Assoc, String> cursors,
            @Nullable Function<String, ReadOp<T>> continuation,
            Freshness freshness,
            @Nullable Duration deadline) {
        this.name = name;
        this.source = source;
        this.cursors = cursors;
        this.continuation = continuation;
        this.freshness = freshness;
        this.deadline = deadline;
    }

    static <T> ReadOp<T> single(String name, Function<Schema, Read> request, Decoder<T> decoder) {
        return new ReadOp<>(name, new Single<>(request, decoder), null, null);
    }

    static <T> ReadOp<T> composite(String name, Function<QueryReader, CompletableFuture<T>> query) {
        return new ReadOp<>(name, new Composite<>(query, Width.NARROW), null, null);
    }

    static <T> ReadOp<T> serial(String name, Function<QueryReader, CompletableFuture<T>> query) {
        return new ReadOp<>(name, new Composite<>(query, Width.SERIAL), null, null);
    }

    /** Returns a read of one page of a list. {@code again} makes the same read of another range. */
    static ReadOp<Page<Assoc>> page(
            String name, Range range, Function<Schema, Read> request, Function<Range, ReadOp<Page<Assoc>>> again) {
        return new ReadOp<>(
                name,
                new Single<>(request, (schema, key, answer) -> ReplyDecoder.page(schema, key, answer, range)),
                range::cursorAfter,
                next -> again.apply(range.after(next)));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public ReadOp<T> deadline(Duration deadline) {
        return with(freshness, CallScope.checkDeadline(deadline));
    }

    /**
     * Sees a ticket's writes, beside the client's own.
     *
     * @param writes the ticket
     * @return a copy with this setting
     */
    public ReadOp<T> ticket(Ticket writes) {
        return with(new Freshness(freshness.ticket().and(writes), freshness.latest(), freshness.staleMsMax()));
    }

    /**
     * Sees every write acknowledged before it began, at the price of a query to the database.
     *
     * @return a copy with this setting
     */
    public ReadOp<T> latest() {
        return with(new Freshness(freshness.ticket(), true, freshness.staleMsMax()));
    }

    /**
     * Fails with {@code too_stale} rather than answer from a cache that may be too far behind.
     *
     * @param most how far behind it may be
     * @return a copy with this setting
     */
    public ReadOp<T> maxStaleness(Duration most) {
        if (most.isNegative()) {
            throw TaoException.invalid("max_staleness must not be negative");
        }
        return with(new Freshness(
                freshness.ticket(), freshness.latest(), OptionalLong.of(TimeUnit.MILLISECONDS.convert(most))));
    }

    /**
     * Returns the cursor that continues a page of edges from the middle.
     *
     * @param edge an edge that was returned
     * @return a cursor for {@link Range#after}
     */
    public String cursorAfter(Assoc edge) {
        if (cursors == null) {
            throw new IllegalStateException("this operation does not read a page of edges");
        }
        return cursors.apply(edge);
    }

    /** Returns the read of the page that follows a cursor, with this one's freshness and deadline. */
    ReadOp<T> continuedAfter(String cursor) {
        return requireNonNull(continuation).apply(cursor).with(freshness, deadline);
    }

    /** Returns a query that goes on from this one's value, with the same freshness, deadline and cursors. */
    <U> ReadOp<U> then(String queryName, BiFunction<QueryReader, T, CompletableFuture<U>> next) {
        return new ReadOp<>(
                queryName,
                new Composite<>(
                        reader -> reader.read(this).thenCompose(value -> next.apply(reader, value)),
                        source instanceof Composite<T> query && query.width() == Width.WIDE
                                ? Width.WIDE
                                : Width.NARROW),
                cursors,
                cursor -> continuedAfter(cursor).then(queryName, next),
                freshness,
                deadline);
    }

    private ReadOp<T> with(Freshness wanted) {
        return with(wanted, deadline);
    }

    private ReadOp<T> with(Freshness wanted, @Nullable Duration timeout) {
        return new ReadOp<>(name, source, cursors, continuation, wanted, timeout);
    }

    @Nullable
    Duration ownDeadline() {
        return deadline;
    }

    Source<T> source() {
        return source;
    }

    Freshness freshness() {
        return freshness;
    }
}
