package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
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

    sealed interface Source<T> {
        /** Returns one that first makes a check, and then changes the value. */
        Source<T> mapped(Consumer<Schema> check, UnaryOperator<T> change);
    }

    /** One read of one shard. */
    record Single<T>(Function<Schema, Read> request, Decoder<T> decoder) implements Source<T> {
        @Override
        public Source<T> mapped(Consumer<Schema> check, UnaryOperator<T> change) {
            return new Single<>(
                    schema -> {
                        check.accept(schema);
                        return request.apply(schema);
                    },
                    (schema, key, answer) -> change.apply(decoder.decode(schema, key, answer)));
        }
    }

    /** A query that may take several reads. */
    record Composite<T>(Function<QueryReader, CompletableFuture<T>> query, Width width) implements Source<T> {
        @Override
        public Source<T> mapped(Consumer<Schema> check, UnaryOperator<T> change) {
            return new Composite<>(
                    reader -> {
                        check.accept(reader.schema());
                        return query.apply(reader).thenApply(change);
                    },
                    width);
        }
    }

    /** How many reads a query may have in flight: one, dozens or hundreds. */
    enum Width {
        SERIAL,
        NARROW,
        WIDE
    }

    private static final Set<String> OF_OBJECTS = Set.of("obj_get", "obj_find", "obj_scan", "expand");

    private final String name;
    private final Source<T> source;
    /** Null unless it reads a page of edges. */
    private final @Nullable Function<Assoc, String> cursors;
    /** Makes the same read from a cursor. Null unless it reads a page. */
    private final @Nullable Function<String, ReadOp<T>> continuation;

    /** Gives the names of the types of the objects that it reads, or that its edges lead to. Null if there are none. */
    private final @Nullable Function<Schema, List<String>> objectTypes;

    private final Freshness freshness;
    private final @Nullable Duration deadline;

    ReadOp(
            String name,
            Source<T> source,
            @Nullable Function<Assoc, String> cursors,
            @Nullable Function<String, ReadOp<T>> continuation) {
        this(name, source, cursors, continuation, null, Freshness.DEFAULT, null);
    }

    private ReadOp(
            String name,
            Source<T> source,
            @Nullable Function<Assoc, String> cursors,
            @Nullable Function<String, ReadOp<T>> continuation,
            @Nullable Function<Schema, List<String>> objectTypes,
            Freshness freshness,
            @Nullable Duration deadline) {
        this.name = name;
        this.source = source;
        this.cursors = cursors;
        this.continuation = continuation;
        this.objectTypes = objectTypes;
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

    /**
     * Returns the cursor that continues a page of {@link Op#objScan} from the middle.
     *
     * @param object an object that was returned
     * @return a cursor for the next scan
     */
    public String cursorAfter(TaoObject object) {
        return ScanQuery.cursorAfter(object);
    }

    /**
     * Keeps only some fields of the objects that a get, a find, a scan or an expansion returns. It fails with {@code invalid_request} for a name that is not declared.
     *
     * @param names the fields to keep
     * @return a copy with this setting
     */
    public ReadOp<T> fields(String... names) {
        Function<Schema, List<String>> types = objectTypes;
        if (types == null || !OF_OBJECTS.contains(name)) {
            throw TaoException.invalid(
                    "fields chooses among the fields of objects, so a page of edges takes it only with expand");
        }
        var projection = new Projection(new LinkedHashSet<>(List.of(names)));
        Source<T> projected =
                source.mapped(schema -> projection.check(schema, types.apply(schema)), projection::applyTo);
        return new ReadOp<>(
                name, projected, cursors, cursor -> continuedAfter(cursor).fields(names), types, freshness, deadline);
    }

    ReadOp<T> ofObjects(Function<Schema, List<String>> types) {
        return new ReadOp<>(name, source, cursors, continuation, types, freshness, deadline);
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
                objectTypes,
                freshness,
                deadline);
    }

    private ReadOp<T> with(Freshness wanted) {
        return with(wanted, deadline);
    }

    private ReadOp<T> with(Freshness wanted, @Nullable Duration timeout) {
        return new ReadOp<>(name, source, cursors, continuation, objectTypes, wanted, timeout);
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
