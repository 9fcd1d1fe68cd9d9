package dev.tao.client;

import dev.tao.client.access.Access;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.async.Joins;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client of one cluster. It is thread-safe, gives every call a deadline, retries with request ids, and reads its own
 * writes. Every failure is a {@link TaoException}.
 *
 * <pre>{@code
 * try (Tao tao = Tao.connect("127.0.0.1:7071")) {
 *     TaoObject ada = tao.objAdd("user", Fields.of("name", "Ada"));
 *     tao.assocAdd(ada.id(), "follows", 42);
 * }
 * }</pre>
 *
 * <p>The named methods are shorthands for {@link #call} and {@link #callAsync} with the {@link Op} of the same name,
 * where conditions, request ids and deadlines can be added. Futures complete on one of the client's network threads, so
 * code that blocks belongs in a stage with an executor of its own.
 */
public interface Tao extends AutoCloseable {
    /** How long a call may take unless another deadline is set: 10 s. */
    Duration DEFAULT_DEADLINE = Duration.ofSeconds(10);

    /**
     * Connects to the tier of the first of these followers that answers, and learns the others from it.
     *
     * @param followers followers' binary ports, each as host:port
     * @return a connected client, which the caller must close
     */
    static Tao connect(String... followers) {
        return connect(List.of(followers), DEFAULT_DEADLINE);
    }

    /**
     * Connects, with a deadline for calls.
     *
     * @param followers followers' binary ports, each as host:port
     * @param deadline how long a call may take, retries included
     * @return a connected client, which the caller must close
     */
    static Tao connect(List<String> followers, Duration deadline) {
        return connect(followers, deadline, Access.NONE);
    }

    /**
     * Connects to a cluster that asks for a token or speaks TLS.
     *
     * @param access the token and TLS settings
     * @param followers followers' binary ports, each as host:port
     * @return a connected client, which the caller must close
     */
    static Tao connect(Access access, String... followers) {
        return connect(List.of(followers), DEFAULT_DEADLINE, access);
    }

    /**
     * Connects, with a deadline for calls and a token or TLS.
     *
     * @param followers followers' binary ports, each as host:port
     * @param deadline how long a call may take, retries included
     * @param access the token and TLS settings
     * @return a connected client, which the caller must close
     */
    static Tao connect(List<String> followers, Duration deadline, Access access) {
        return builder(followers).deadline(deadline).access(access).connect();
    }

    /**
     * Starts the settings of a client of the first of these followers that answers.
     *
     * @param followers followers' binary ports, each as host:port
     * @return a builder
     */
    static TaoBuilder builder(String... followers) {
        return builder(List.of(followers));
    }

    /**
     * Starts the settings of a client of the first of these followers that answers.
     *
     * @param followers followers' binary ports, each as host:port
     * @return a builder
     */
    static TaoBuilder builder(List<String> followers) {
        return new TaoBuilder(followers);
    }

    /**
     * Returns the cluster's schema, and follows its changes. A lazy client waits to be connected.
     *
     * @return the newest that this client has seen
     */
    Schema schema();

    /**
     * Starts an operation. Cancelling the future stops its retries, but a write that was sent may still apply.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return a future of the value with its stamp, staleness and ticket
     */
    <T> CompletableFuture<Result<T>> submit(Op<T> op);

    /**
     * Returns a ticket for the recent writes of this client and of the tickets that it adopted.
     *
     * @return a ticket to give to another client or to send over HTTP
     */
    Ticket ticket();

    /**
     * Makes every later read here see a ticket's writes. For one read alone, use {@link ReadOp#ticket}.
     *
     * @param ticket the ticket
     */
    void adopt(Ticket ticket);

    /** Fails the calls in flight and closes the connections. */
    @Override
    void close();

    /**
     * As {@link #call(Op)}, without blocking.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return a future of its value
     */
    default <T> CompletableFuture<T> callAsync(Op<T> op) {
        CompletableFuture<Result<T>> running = submit(op);
        return Joins.cancelling(running, running.thenApply(Result::value));
    }

    /**
     * Runs an operation, as {@link #submit} does, and waits for it.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return the value with its stamp, staleness and ticket
     */
    default <T> Result<T> execute(Op<T> op) {
        Futures.checkMayBlock();
        return Futures.awaitOrCancel(submit(op));
    }

    /**
     * Runs an operation and waits for it.
     *
     * @param <T> the type of the value
     * @param op the operation
     * @return its value
     */
    default <T> T call(Op<T> op) {
        return execute(op).value();
    }

    /**
     * Streams the items of every page of a list, feed, intersection, scan or expansion. Each page is read when the stream
     * reaches it, which blocks and may throw. The pages are not one snapshot.
     *
     * @param <T> the type of an item
     * @param firstPage the read of the first page, whose limit, freshness and deadline hold for every page
     * @return a lazy, ordered stream
     */
    default <T> Stream<T> stream(ReadOp<Page<T>> firstPage) {
        return pages(firstPage).flatMap(page -> page.items().stream());
    }

    /**
     * As {@link #stream}, a page at a time.
     *
     * @param <T> the type of an item
     * @param firstPage the read of the first page, whose limit, freshness and deadline hold for every page
     * @return a lazy, ordered stream
     */
    default <T> Stream<Page<T>> pages(ReadOp<Page<T>> firstPage) {
        return PageIterator.stream(this, firstPage);
    }

    /**
     * Runs up to 1,000 independent operations together, in no promised order. A read that failed throws when its value
     * is asked for.
     *
     * @param ops the operations
     * @return the outcomes
     * @throws BatchException if a write failed, once all have ended
     */
    default Batch batch(List<? extends Op<?>> ops) {
        Futures.checkMayBlock();
        return Futures.awaitOrCancel(Batch.run(this, ops)).unlessAWriteFailed();
    }

    /**
     * As {@link #batch(List)}, without blocking.
     *
     * @param ops the operations
     * @return a future of the outcomes
     */
    default CompletableFuture<Batch> batchAsync(List<? extends Op<?>> ops) {
        CompletableFuture<Batch> running = Batch.run(this, ops);
        return Joins.cancelling(running, running.thenApply(Batch::unlessAWriteFailed));
    }

    /**
     * Creates an object under a new id.
     *
     * @param type the object type
     * @param fields values by name
     * @return the object
     */
    default TaoObject objAdd(String type, Fields fields) {
        return call(Op.objAdd(type, fields));
    }

    /**
     * As {@link #objAdd(String, Fields)}, without blocking.
     *
     * @param type the object type
     * @param fields values by name
     * @return a future of the object
     */
    default CompletableFuture<TaoObject> objAddAsync(String type, Fields fields) {
        return callAsync(Op.objAdd(type, fields));
    }

    /**
     * Creates an object under a new id, on the same shard as another.
     *
     * @param type the object type
     * @param fields values by name
     * @param near an id on the shard that is to hold the object
     * @return the object
     */
    default TaoObject objAdd(String type, Fields fields, long near) {
        return call(Op.objAdd(type, fields, near));
    }

    /**
     * As {@link #objAdd(String, Fields, long)}, without blocking.
     *
     * @param type the object type
     * @param fields values by name
     * @param near an id on the shard that is to hold the object
     * @return a future of the object
     */
    default CompletableFuture<TaoObject> objAddAsync(String type, Fields fields, long near) {
        return callAsync(Op.objAdd(type, fields, near));
    }

    /**
     * Creates an object under the given id, or replaces all of its fields.
     *
     * @param type the object type
     * @param id the object's id
     * @param fields values by name
     * @return the object
     */
    default TaoObject objPut(String type, long id, Fields fields) {
        return call(Op.objPut(type, id, fields));
    }

    /**
     * As {@link #objPut(String, long, Fields)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @param fields values by name
     * @return a future of the object
     */
    default CompletableFuture<TaoObject> objPutAsync(String type, long id, Fields fields) {
        return callAsync(Op.objPut(type, id, fields));
    }

    /**
     * Reads an object.
     *
     * @param type the object type
     * @param id the object's id
     * @return the object, if there is one
     */
    default Optional<TaoObject> objGet(String type, long id) {
        return call(Op.objGet(type, id));
    }

    /**
     * As {@link #objGet(String, long)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @return a future of the object, if there is one
     */
    default CompletableFuture<Optional<TaoObject>> objGetAsync(String type, long id) {
        return callAsync(Op.objGet(type, id));
    }

    /**
     * Reads whichever object has the id. Fails with {@code ambiguous_id} if objects of two types do.
     *
     * @param id the object's id
     * @return the object, if there is one
     */
    default Optional<TaoObject> objGet(long id) {
        return call(Op.objGet(id));
    }

    /**
     * As {@link #objGet(long)}, without blocking.
     *
     * @param id the object's id
     * @return a future of the object, if there is one
     */
    default CompletableFuture<Optional<TaoObject>> objGetAsync(long id) {
        return callAsync(Op.objGet(id));
    }

    /**
     * Finds the object that holds a value of a unique field. Fails with {@code unknown_type} if the field is not unique.
     *
     * @param type the object type
     * @param field a field that is declared {@code unique}
     * @param value as {@link Fields} takes it
     * @return the object, if there is one
     */
    default Optional<TaoObject> objFind(String type, String field, Object value) {
        return call(Op.objFind(type, field, value));
    }

    /**
     * As {@link #objFind(String, String, Object)}, without blocking.
     *
     * @param type the object type
     * @param field a field that is declared {@code unique}
     * @param value as {@link Fields} takes it
     * @return a future of the object, if there is one
     */
    default CompletableFuture<Optional<TaoObject>> objFindAsync(String type, String field, Object value) {
        return callAsync(Op.objFind(type, field, value));
    }

    /**
     * Reads a page of all the objects of a type, from the databases, in an order that means nothing but does not change.
     *
     * @param type the object type
     * @param limit the most to return; no more than 1,000 are
     * @param after an earlier page's {@code next}, or null for the first page
     * @return the page
     */
    default Page<TaoObject> objScan(String type, int limit, @Nullable String after) {
        return call(Op.objScan(type, limit, after));
    }

    /**
     * As {@link #objScan(String, int, String)}, without blocking.
     *
     * @param type the object type
     * @param limit the most to return; no more than 1,000 are
     * @param after an earlier page's {@code next}, or null for the first page
     * @return a future of the page
     */
    default CompletableFuture<Page<TaoObject>> objScanAsync(String type, int limit, @Nullable String after) {
        return callAsync(Op.objScan(type, limit, after));
    }

    /**
     * Sets the given fields, and unsets those given as null. Fails with {@code not_found} if there is no such object.
     *
     * @param type the object type
     * @param id the object's id
     * @param fields values by name
     * @return the whole object
     */
    default TaoObject objUpdate(String type, long id, Fields fields) {
        return call(Op.objUpdate(type, id, fields));
    }

    /**
     * As {@link #objUpdate(String, long, Fields)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @param fields values by name
     * @return a future of the whole object
     */
    default CompletableFuture<TaoObject> objUpdateAsync(String type, long id, Fields fields) {
        return callAsync(Op.objUpdate(type, id, fields));
    }

    /**
     * Adds to {@code int} or {@code float} fields, each from its default or else 0 if it has no value. Fails with {@code
     * not_found} if there is no such object, and with {@code invalid_request} if a field would overflow.
     *
     * @param type the object type
     * @param id the object's id
     * @param amounts by name, what to add to each field; negative to subtract
     * @return the whole object
     */
    default TaoObject objIncrement(String type, long id, Fields amounts) {
        return call(Op.objIncrement(type, id, amounts));
    }

    /**
     * As {@link #objIncrement(String, long, Fields)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @param amounts by name, what to add to each field; negative to subtract
     * @return a future of the whole object
     */
    default CompletableFuture<TaoObject> objIncrementAsync(String type, long id, Fields amounts) {
        return callAsync(Op.objIncrement(type, id, amounts));
    }

    /**
     * Adds to some fields, and in the same write sets others.
     *
     * @param type the object type
     * @param id the object's id
     * @param amounts by name, what to add to each field; negative to subtract
     * @param fields values by name, of other fields
     * @return the whole object
     */
    default TaoObject objIncrement(String type, long id, Fields amounts, Fields fields) {
        return call(Op.objIncrement(type, id, amounts, fields));
    }

    /**
     * As {@link #objIncrement(String, long, Fields, Fields)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @param amounts by name, what to add to each field; negative to subtract
     * @param fields values by name, of other fields
     * @return a future of the whole object
     */
    default CompletableFuture<TaoObject> objIncrementAsync(String type, long id, Fields amounts, Fields fields) {
        return callAsync(Op.objIncrement(type, id, amounts, fields));
    }

    /**
     * Deletes an object, but not its edges.
     *
     * @param type the object type
     * @param id the object's id
     * @return whether there was one
     */
    default boolean objDelete(String type, long id) {
        return call(Op.objDelete(type, id));
    }

    /**
     * As {@link #objDelete(String, long)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @return a future of whether there was one
     */
    default CompletableFuture<Boolean> objDeleteAsync(String type, long id) {
        return callAsync(Op.objDelete(type, id));
    }

    /**
     * Adds an edge with no fields at the present time. An edge that exists keeps its time and loses its fields.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return the edge
     */
    default Assoc assocAdd(long id1, String atype, long id2) {
        return call(Op.assocAdd(id1, atype, id2, Fields.NONE));
    }

    /**
     * As {@link #assocAdd(long, String, long)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return a future of the edge
     */
    default CompletableFuture<Assoc> assocAddAsync(long id1, String atype, long id2) {
        return callAsync(Op.assocAdd(id1, atype, id2, Fields.NONE));
    }

    /**
     * Adds an edge at the present time, or replaces all of its fields and keeps its time.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param fields values by name
     * @return the edge
     */
    default Assoc assocAdd(long id1, String atype, long id2, Fields fields) {
        return call(Op.assocAdd(id1, atype, id2, fields));
    }

    /**
     * As {@link #assocAdd(long, String, long, Fields)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param fields values by name
     * @return a future of the edge
     */
    default CompletableFuture<Assoc> assocAddAsync(long id1, String atype, long id2, Fields fields) {
        return callAsync(Op.assocAdd(id1, atype, id2, fields));
    }

    /**
     * Adds an edge, or replaces its time and all of its fields.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param time the edge's time, which orders its list
     * @param fields values by name
     * @return the edge
     */
    default Assoc assocAdd(long id1, String atype, long id2, long time, Fields fields) {
        return call(Op.assocAdd(id1, atype, id2, time, fields));
    }

    /**
     * As {@link #assocAdd(long, String, long, long, Fields)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param time the edge's time, which orders its list
     * @param fields values by name
     * @return a future of the edge
     */
    default CompletableFuture<Assoc> assocAddAsync(long id1, String atype, long id2, long time, Fields fields) {
        return callAsync(Op.assocAdd(id1, atype, id2, time, fields));
    }

    /**
     * Sets the given fields of an edge, unsets those given as null, and keeps its time. Fails with {@code not_found} if
     * there is no such edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param fields values by name
     * @return the whole edge
     */
    default Assoc assocUpdate(long id1, String atype, long id2, Fields fields) {
        return call(Op.assocUpdate(id1, atype, id2, fields));
    }

    /**
     * As {@link #assocUpdate(long, String, long, Fields)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param fields values by name
     * @return a future of the whole edge
     */
    default CompletableFuture<Assoc> assocUpdateAsync(long id1, String atype, long id2, Fields fields) {
        return callAsync(Op.assocUpdate(id1, atype, id2, fields));
    }

    /**
     * Sets an edge's time and the given fields, and unsets those given as null. Fails with {@code not_found} if there
     * is no such edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param time the edge's time, which orders its list
     * @param fields values by name
     * @return the whole edge
     */
    default Assoc assocUpdate(long id1, String atype, long id2, long time, Fields fields) {
        return call(Op.assocUpdate(id1, atype, id2, time, fields));
    }

    /**
     * As {@link #assocUpdate(long, String, long, long, Fields)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param time the edge's time, which orders its list
     * @param fields values by name
     * @return a future of the whole edge
     */
    default CompletableFuture<Assoc> assocUpdateAsync(long id1, String atype, long id2, long time, Fields fields) {
        return callAsync(Op.assocUpdate(id1, atype, id2, time, fields));
    }

    /**
     * Deletes an edge and its inverse.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return whether there was one
     */
    default boolean assocDelete(long id1, String atype, long id2) {
        return call(Op.assocDelete(id1, atype, id2));
    }

    /**
     * As {@link #assocDelete(long, String, long)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return a future of whether there was one
     */
    default CompletableFuture<Boolean> assocDeleteAsync(long id1, String atype, long id2) {
        return callAsync(Op.assocDelete(id1, atype, id2));
    }

    /**
     * Moves an edge to another type, with its time and the fields of the same name. Fails with {@code not_found} if
     * there is no such edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param to the new association type
     * @return the new edge
     */
    default Assoc assocChangeType(long id1, String atype, long id2, String to) {
        return call(Op.assocChangeType(id1, atype, id2, to));
    }

    /**
     * As {@link #assocChangeType(long, String, long, String)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param to the new association type
     * @return a future of the new edge
     */
    default CompletableFuture<Assoc> assocChangeTypeAsync(long id1, String atype, long id2, String to) {
        return callAsync(Op.assocChangeType(id1, atype, id2, to));
    }

    /**
     * Reads one edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return the edge, if there is one
     */
    default Optional<Assoc> assocGet(long id1, String atype, long id2) {
        return call(Op.assocGet(id1, atype, id2));
    }

    /**
     * As {@link #assocGet(long, String, long)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return a future of the edge, if there is one
     */
    default CompletableFuture<Optional<Assoc>> assocGetAsync(long id1, String atype, long id2) {
        return callAsync(Op.assocGet(id1, atype, id2));
    }

    /**
     * Reads the edges to any of some ids.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2s up to 6,000 ids
     * @return the edges, newest first
     */
    default Page<Assoc> assocGet(long id1, String atype, Collection<Long> id2s) {
        return call(Op.assocGet(id1, atype, id2s, Range.ALL));
    }

    /**
     * As {@link #assocGet(long, String, Collection)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2s up to 6,000 ids
     * @return a future of the edges, newest first
     */
    default CompletableFuture<Page<Assoc>> assocGetAsync(long id1, String atype, Collection<Long> id2s) {
        return callAsync(Op.assocGet(id1, atype, id2s, Range.ALL));
    }

    /**
     * Reads the edges to any of some ids that lie in a range.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2s up to 6,000 ids
     * @param range which edges, and how many
     * @return the edges, in the range's order
     */
    default Page<Assoc> assocGet(long id1, String atype, Collection<Long> id2s, Range range) {
        return call(Op.assocGet(id1, atype, id2s, range));
    }

    /**
     * As {@link #assocGet(long, String, Collection, Range)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2s up to 6,000 ids
     * @param range which edges, and how many
     * @return a future of the edges, in the range's order
     */
    default CompletableFuture<Page<Assoc>> assocGetAsync(long id1, String atype, Collection<Long> id2s, Range range) {
        return callAsync(Op.assocGet(id1, atype, id2s, range));
    }

    /**
     * Counts the edges of a list.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @return the count
     */
    default long assocCount(long id1, String atype) {
        return call(Op.assocCount(id1, atype));
    }

    /**
     * As {@link #assocCount(long, String)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @return a future of the count
     */
    default CompletableFuture<Long> assocCountAsync(long id1, String atype) {
        return callAsync(Op.assocCount(id1, atype));
    }

    /**
     * Counts the edges of a list between a range's times, and stops at its limit. It costs as much as reading them.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param range such as {@code Range.newest(100).low(lastSeen + 1)}; {@link Range#ALL} has no limit
     * @return the count
     */
    default long assocCount(long id1, String atype, Range range) {
        return call(Op.assocCount(id1, atype, range));
    }

    /**
     * As {@link #assocCount(long, String, Range)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param range such as {@code Range.newest(100).low(lastSeen + 1)}; {@link Range#ALL} has no limit
     * @return a future of the count
     */
    default CompletableFuture<Long> assocCountAsync(long id1, String atype, Range range) {
        return callAsync(Op.assocCount(id1, atype, range));
    }

    /**
     * Reads a list's count with the sums that the schema declares for it.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @return the count and the sums
     */
    default Totals assocTotals(long id1, String atype) {
        return call(Op.assocTotals(id1, atype));
    }

    /**
     * As {@link #assocTotals(long, String)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @return a future of the count and the sums
     */
    default CompletableFuture<Totals> assocTotalsAsync(long id1, String atype) {
        return callAsync(Op.assocTotals(id1, atype));
    }

    /**
     * Reads a page of a list by position, newest first.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param pos how many edges to skip
     * @param limit the most to return
     * @return the page
     */
    default Page<Assoc> assocRange(long id1, String atype, long pos, int limit) {
        return call(Op.assocRange(id1, atype, Range.newest(limit).pos(pos)));
    }

    /**
     * As {@link #assocRange(long, String, long, int)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param pos how many edges to skip
     * @param limit the most to return
     * @return a future of the page
     */
    default CompletableFuture<Page<Assoc>> assocRangeAsync(long id1, String atype, long pos, int limit) {
        return callAsync(Op.assocRange(id1, atype, Range.newest(limit).pos(pos)));
    }

    /**
     * Reads a page of a list.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param range which edges, and how many
     * @return the page
     */
    default Page<Assoc> assocRange(long id1, String atype, Range range) {
        return call(Op.assocRange(id1, atype, range));
    }

    /**
     * As {@link #assocRange(long, String, Range)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param range which edges, and how many
     * @return a future of the page
     */
    default CompletableFuture<Page<Assoc>> assocRangeAsync(long id1, String atype, Range range) {
        return callAsync(Op.assocRange(id1, atype, range));
    }

    /**
     * Reads the edges of a list between two times, newest first.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param high the latest time, inclusive
     * @param low the earliest time, inclusive
     * @param limit the most to return
     * @return the page
     */
    default Page<Assoc> assocTimeRange(long id1, String atype, long high, long low, int limit) {
        return call(Op.assocRange(id1, atype, Range.newest(limit).high(high).low(low)));
    }

    /**
     * As {@link #assocTimeRange(long, String, long, long, int)}, without blocking.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param high the latest time, inclusive
     * @param low the earliest time, inclusive
     * @param limit the most to return
     * @return a future of the page
     */
    default CompletableFuture<Page<Assoc>> assocTimeRangeAsync(long id1, String atype, long high, long low, int limit) {
        return callAsync(
                Op.assocRange(id1, atype, Range.newest(limit).high(high).low(low)));
    }

    /**
     * Reads a page of edges, each with the object at its {@code id2}. Large objects end the page early, with a {@code
     * next}.
     *
     * @param edges a read of a page of edges
     * @return the page
     */
    default Page<Expanded> expand(ReadOp<Page<Assoc>> edges) {
        return call(Op.expand(edges));
    }

    /**
     * As {@link #expand(ReadOp)}, without blocking.
     *
     * @param edges a read of a page of edges
     * @return a future of the page
     */
    default CompletableFuture<Page<Expanded>> expandAsync(ReadOp<Page<Assoc>> edges) {
        return callAsync(Op.expand(edges));
    }

    /**
     * Reads the ids that are in both of two lists, in the order of the shorter.
     *
     * @param id the id that owns one list
     * @param atype that list's association type
     * @param otherId the id that owns the other list
     * @param otherAtype the other list's association type
     * @param limit the most to return
     * @param after an earlier page's {@code next}, or null for the first page
     * @return a page of ids
     */
    default Page<Long> intersect(
            long id, String atype, long otherId, String otherAtype, int limit, @Nullable String after) {
        return call(Op.intersect(id, atype, otherId, otherAtype, limit, after));
    }

    /**
     * As {@link #intersect(long, String, long, String, int, String)}, without blocking.
     *
     * @param id the id that owns one list
     * @param atype that list's association type
     * @param otherId the id that owns the other list
     * @param otherAtype the other list's association type
     * @param limit the most to return
     * @param after an earlier page's {@code next}, or null for the first page
     * @return a future of a page of ids
     */
    default CompletableFuture<Page<Long>> intersectAsync(
            long id, String atype, long otherId, String otherAtype, int limit, @Nullable String after) {
        return callAsync(Op.intersect(id, atype, otherId, otherAtype, limit, after));
    }

    /**
     * Merges the lists of all of an id's neighbours, newest first.
     *
     * @param id the id whose feed it is
     * @param via the association type that leads to the neighbours
     * @param atype the association type of the merged lists
     * @param range which edges, and how many
     * @return the page
     */
    default Page<Assoc> feed(long id, String via, String atype, Range range) {
        return call(Op.feed(id, via, atype, range));
    }

    /**
     * As {@link #feed(long, String, String, Range)}, without blocking.
     *
     * @param id the id whose feed it is
     * @param via the association type that leads to the neighbours
     * @param atype the association type of the merged lists
     * @param range which edges, and how many
     * @return a future of the page
     */
    default CompletableFuture<Page<Assoc>> feedAsync(long id, String via, String atype, Range range) {
        return callAsync(Op.feed(id, via, atype, range));
    }

    /**
     * Merges a feed's lists, newest first.
     *
     * @param feed which lists
     * @param range which edges, and how many
     * @return the page
     */
    default Page<Assoc> feed(Feed feed, Range range) {
        return call(Op.feed(feed, range));
    }

    /**
     * As {@link #feed(Feed, Range)}, without blocking.
     *
     * @param feed which lists
     * @param range which edges, and how many
     * @return a future of the page
     */
    default CompletableFuture<Page<Assoc>> feedAsync(Feed feed, Range range) {
        return callAsync(Op.feed(feed, range));
    }

    /**
     * Makes up to 100 writes and requirements on any shards, in order, all or none. Conditions go on the steps, and a
     * request id or a deadline on the whole. A failure has the lowest {@linkplain dev.tao.schema.TaoException#step step}
     * that failed.
     *
     * @param steps writes and requirements
     * @return each step's result
     */
    default Batch transaction(WriteOp<?>... steps) {
        return call(Op.transaction(List.of(steps)));
    }

    /**
     * As {@link #transaction(WriteOp...)}, without blocking.
     *
     * @param steps writes and requirements
     * @return a future of each step's result
     */
    default CompletableFuture<Batch> transactionAsync(WriteOp<?>... steps) {
        return callAsync(Op.transaction(List.of(steps)));
    }

    /**
     * Deletes an object, and starts the job that deletes the edges from it and to it. Fails with {@code ambiguous_id}
     * if the schema has an end of {@code any} and another type has the same id.
     *
     * @param type the object type
     * @param id the object's id
     * @return the job
     */
    default Job erase(String type, long id) {
        return call(Op.erase(type, id));
    }

    /**
     * As {@link #erase(String, long)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @return a future of the job
     */
    default CompletableFuture<Job> eraseAsync(String type, long id) {
        return callAsync(Op.erase(type, id));
    }

    /**
     * Erases an object, and says what becomes of the edges that have its id at an end of {@code any}.
     *
     * @param type the object type
     * @param id the object's id
     * @param shared whether those edges are kept or deleted
     * @return the job
     */
    default Job erase(String type, long id, SharedEdges shared) {
        return call(Op.erase(type, id, shared));
    }

    /**
     * As {@link #erase(String, long, SharedEdges)}, without blocking.
     *
     * @param type the object type
     * @param id the object's id
     * @param shared whether those edges are kept or deleted
     * @return a future of the job
     */
    default CompletableFuture<Job> eraseAsync(String type, long id, SharedEdges shared) {
        return callAsync(Op.erase(type, id, shared));
    }

    /**
     * Reads a job's progress.
     *
     * @param id a {@link Job#id}
     * @return the job, if there is one
     */
    default Optional<Job> job(String id) {
        return call(Op.job(id));
    }

    /**
     * As {@link #job(String)}, without blocking.
     *
     * @param id a {@link Job#id}
     * @return a future of the job, if there is one
     */
    default CompletableFuture<Optional<Job>> jobAsync(String id) {
        return callAsync(Op.job(id));
    }

    /**
     * Opens the change feed.
     *
     * @param after a {@link ChangeFeed#cursor}, {@link ChangeFeed#NOW}, or null for the oldest change kept
     * @return a feed that does not wait once it has caught up
     */
    default ChangeFeed changes(@Nullable String after) {
        return changes(after, Duration.ZERO);
    }

    /**
     * Opens the change feed, for long polling.
     *
     * @param after a {@link ChangeFeed#cursor}, {@link ChangeFeed#NOW}, or null for the oldest change kept
     * @param wait how long {@link ChangeFeed#poll} waits once it has caught up, up to a minute
     * @return the feed
     */
    default ChangeFeed changes(@Nullable String after, Duration wait) {
        return changes(after, wait, List.of());
    }

    /**
     * Opens the change feed, for the rows of some types.
     *
     * @param after a {@link ChangeFeed#cursor}, {@link ChangeFeed#NOW}, or null for the oldest change kept
     * @param wait how long {@link ChangeFeed#poll} waits once it has caught up, up to a minute
     * @param types names of object and association types, which do not stand for their inverses; none means all
     * @return the feed
     */
    default ChangeFeed changes(@Nullable String after, Duration wait, Collection<String> types) {
        return new ChangeFeed(this, after, wait, List.copyOf(types));
    }
}
