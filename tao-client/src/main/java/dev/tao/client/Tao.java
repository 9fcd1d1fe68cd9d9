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
 * <p>The named methods are shorthands for {@link #call} and {@link #callAsync} with the {@link Op} of the same name,
 * where conditions and request ids can be added. Futures complete on the client's network thread, so code that blocks
 * belongs in a stage with an executor of its own.
 */
public interface Tao extends AutoCloseable {
    Duration DEFAULT_DEADLINE = Duration.ofSeconds(10);

    /** Connects to the tier of the first of these followers that answers, each as host:port, and learns the others from it. */
    static Tao connect(String... followers) {
        return connect(List.of(followers), DEFAULT_DEADLINE);
    }

    /** As {@link #connect(String...)}, with how long a call may take, retries included. */
    static Tao connect(List<String> followers, Duration deadline) {
        return connect(followers, deadline, Access.NONE);
    }

    /** As {@link #connect(String...)}, to a cluster that asks for a token or speaks TLS. */
    static Tao connect(Access access, String... followers) {
        return connect(List.of(followers), DEFAULT_DEADLINE, access);
    }

    static Tao connect(List<String> followers, Duration deadline, Access access) {
        return builder(followers).deadline(deadline).access(access).connect();
    }

    static TaoBuilder builder(String... followers) {
        return builder(List.of(followers));
    }

    static TaoBuilder builder(List<String> followers) {
        return new TaoBuilder(followers);
    }

    Schema schema();

    /** Runs an operation and gives its value with its stamp and, for a write, what it created and its inverse's state. */
    <T> CompletableFuture<Result<T>> submit(Op<T> op);

    /** A ticket for the writes made here lately, and those adopted, to give to another client or to send over HTTP. */
    Ticket ticket();

    /** Makes every later read here see a ticket's writes. For one read alone, there is {@link ReadOp#ticket}. */
    void adopt(Ticket ticket);

    /** Fails the calls in flight and closes the connections. */
    @Override
    void close();

    default <T> CompletableFuture<T> callAsync(Op<T> op) {
        CompletableFuture<Result<T>> running = submit(op);
        return Joins.cancelling(running, running.thenApply(Result::value));
    }

    default <T> Result<T> execute(Op<T> op) {
        Futures.checkMayBlock();
        return Futures.awaitOrCancel(submit(op));
    }

    default <T> T call(Op<T> op) {
        return execute(op).value();
    }

    default <T> Stream<T> stream(ReadOp<Page<T>> firstPage) {
        return pages(firstPage).flatMap(page -> page.items().stream());
    }

    default <T> Stream<Page<T>> pages(ReadOp<Page<T>> firstPage) {
        return PageIterator.stream(this, firstPage);
    }

    /**
     * Runs up to 1,000 independent operations together, in no promised order. A read that failed throws when its value is
     * asked for.
     *
     * @throws BatchException if a write failed, once all have ended
     */
    default Batch batch(List<? extends Op<?>> ops) {
        Futures.checkMayBlock();
        return Futures.awaitOrCancel(Batch.run(this, ops)).unlessAWriteFailed();
    }

    default CompletableFuture<Batch> batchAsync(List<? extends Op<?>> ops) {
        CompletableFuture<Batch> running = Batch.run(this, ops);
        return Joins.cancelling(running, running.thenApply(Batch::unlessAWriteFailed));
    }

    default TaoObject objAdd(String type, Fields fields) {
        return call(Op.objAdd(type, fields));
    }

    default CompletableFuture<TaoObject> objAddAsync(String type, Fields fields) {
        return callAsync(Op.objAdd(type, fields));
    }

    default TaoObject objAdd(String type, Fields fields, long near) {
        return call(Op.objAdd(type, fields, near));
    }

    default CompletableFuture<TaoObject> objAddAsync(String type, Fields fields, long near) {
        return callAsync(Op.objAdd(type, fields, near));
    }

    default TaoObject objPut(String type, long id, Fields fields) {
        return call(Op.objPut(type, id, fields));
    }

    default CompletableFuture<TaoObject> objPutAsync(String type, long id, Fields fields) {
        return callAsync(Op.objPut(type, id, fields));
    }

    default Optional<TaoObject> objGet(String type, long id) {
        return call(Op.objGet(type, id));
    }

    default CompletableFuture<Optional<TaoObject>> objGetAsync(String type, long id) {
        return callAsync(Op.objGet(type, id));
    }

    default Optional<TaoObject> objGet(long id) {
        return call(Op.objGet(id));
    }

    default CompletableFuture<Optional<TaoObject>> objGetAsync(long id) {
        return callAsync(Op.objGet(id));
    }

    default TaoObject objUpdate(String type, long id, Fields fields) {
        return call(Op.objUpdate(type, id, fields));
    }

    default CompletableFuture<TaoObject> objUpdateAsync(String type, long id, Fields fields) {
        return callAsync(Op.objUpdate(type, id, fields));
    }

    default boolean objDelete(String type, long id) {
        return call(Op.objDelete(type, id));
    }

    default CompletableFuture<Boolean> objDeleteAsync(String type, long id) {
        return callAsync(Op.objDelete(type, id));
    }

    default Assoc assocAdd(long id1, String atype, long id2) {
        return call(Op.assocAdd(id1, atype, id2, Fields.NONE));
    }

    default CompletableFuture<Assoc> assocAddAsync(long id1, String atype, long id2) {
        return callAsync(Op.assocAdd(id1, atype, id2, Fields.NONE));
    }

    default Assoc assocAdd(long id1, String atype, long id2, Fields fields) {
        return call(Op.assocAdd(id1, atype, id2, fields));
    }

    default CompletableFuture<Assoc> assocAddAsync(long id1, String atype, long id2, Fields fields) {
        return callAsync(Op.assocAdd(id1, atype, id2, fields));
    }

    default Assoc assocAdd(long id1, String atype, long id2, long time, Fields fields) {
        return call(Op.assocAdd(id1, atype, id2, time, fields));
    }

    default CompletableFuture<Assoc> assocAddAsync(long id1, String atype, long id2, long time, Fields fields) {
        return callAsync(Op.assocAdd(id1, atype, id2, time, fields));
    }

    /**
     * Sets the given fields of an edge and its inverse, and unsets those given as null. The edge keeps its time and its other
     * fields. Fails with {@code not_found} if there is no such edge.
     */
    default Assoc assocUpdate(long id1, String atype, long id2, Fields fields) {
        return call(Op.assocUpdate(id1, atype, id2, fields));
    }

    /** The asynchronous form of {@link #assocUpdate(long, String, long, Fields)}. */
    default CompletableFuture<Assoc> assocUpdateAsync(long id1, String atype, long id2, Fields fields) {
        return callAsync(Op.assocUpdate(id1, atype, id2, fields));
    }

    /** Like {@link #assocUpdate(long, String, long, Fields)}, and also sets the edge's time, which moves it in its list. */
    default Assoc assocUpdate(long id1, String atype, long id2, long time, Fields fields) {
        return call(Op.assocUpdate(id1, atype, id2, time, fields));
    }

    /** The asynchronous form of {@link #assocUpdate(long, String, long, long, Fields)}. */
    default CompletableFuture<Assoc> assocUpdateAsync(long id1, String atype, long id2, long time, Fields fields) {
        return callAsync(Op.assocUpdate(id1, atype, id2, time, fields));
    }

    default boolean assocDelete(long id1, String atype, long id2) {
        return call(Op.assocDelete(id1, atype, id2));
    }

    default CompletableFuture<Boolean> assocDeleteAsync(long id1, String atype, long id2) {
        return callAsync(Op.assocDelete(id1, atype, id2));
    }

    default Assoc assocChangeType(long id1, String atype, long id2, String to) {
        return call(Op.assocChangeType(id1, atype, id2, to));
    }

    default CompletableFuture<Assoc> assocChangeTypeAsync(long id1, String atype, long id2, String to) {
        return callAsync(Op.assocChangeType(id1, atype, id2, to));
    }

    default Optional<Assoc> assocGet(long id1, String atype, long id2) {
        return call(Op.assocGet(id1, atype, id2));
    }

    default CompletableFuture<Optional<Assoc>> assocGetAsync(long id1, String atype, long id2) {
        return callAsync(Op.assocGet(id1, atype, id2));
    }

    default Page<Assoc> assocGet(long id1, String atype, Collection<Long> id2s) {
        return call(Op.assocGet(id1, atype, id2s, Range.ALL));
    }

    default CompletableFuture<Page<Assoc>> assocGetAsync(long id1, String atype, Collection<Long> id2s) {
        return callAsync(Op.assocGet(id1, atype, id2s, Range.ALL));
    }

    default Page<Assoc> assocGet(long id1, String atype, Collection<Long> id2s, Range range) {
        return call(Op.assocGet(id1, atype, id2s, range));
    }

    default CompletableFuture<Page<Assoc>> assocGetAsync(long id1, String atype, Collection<Long> id2s, Range range) {
        return callAsync(Op.assocGet(id1, atype, id2s, range));
    }

    default long assocCount(long id1, String atype) {
        return call(Op.assocCount(id1, atype));
    }

    default CompletableFuture<Long> assocCountAsync(long id1, String atype) {
        return callAsync(Op.assocCount(id1, atype));
    }

    default Page<Assoc> assocRange(long id1, String atype, long pos, int limit) {
        return call(Op.assocRange(id1, atype, Range.newest(limit).pos(pos)));
    }

    default CompletableFuture<Page<Assoc>> assocRangeAsync(long id1, String atype, long pos, int limit) {
        return callAsync(Op.assocRange(id1, atype, Range.newest(limit).pos(pos)));
    }

    default Page<Assoc> assocRange(long id1, String atype, Range range) {
        return call(Op.assocRange(id1, atype, range));
    }

    default CompletableFuture<Page<Assoc>> assocRangeAsync(long id1, String atype, Range range) {
        return callAsync(Op.assocRange(id1, atype, range));
    }

    default Page<Assoc> assocTimeRange(long id1, String atype, long high, long low, int limit) {
        return call(Op.assocRange(id1, atype, Range.newest(limit).high(high).low(low)));
    }

    default CompletableFuture<Page<Assoc>> assocTimeRangeAsync(long id1, String atype, long high, long low, int limit) {
        return callAsync(
                Op.assocRange(id1, atype, Range.newest(limit).high(high).low(low)));
    }

    default Page<Expanded> expand(ReadOp<Page<Assoc>> edges) {
        return call(Op.expand(edges));
    }

    default CompletableFuture<Page<Expanded>> expandAsync(ReadOp<Page<Assoc>> edges) {
        return callAsync(Op.expand(edges));
    }

    default Page<Long> intersect(
            long id, String atype, long otherId, String otherAtype, int limit, @Nullable String after) {
        return call(Op.intersect(id, atype, otherId, otherAtype, limit, after));
    }

    default CompletableFuture<Page<Long>> intersectAsync(
            long id, String atype, long otherId, String otherAtype, int limit, @Nullable String after) {
        return callAsync(Op.intersect(id, atype, otherId, otherAtype, limit, after));
    }

    default Page<Assoc> feed(long id, String via, String atype, Range range) {
        return call(Op.feed(id, via, atype, range));
    }

    default CompletableFuture<Page<Assoc>> feedAsync(long id, String via, String atype, Range range) {
        return callAsync(Op.feed(id, via, atype, range));
    }

    default Batch transaction(WriteOp<?>... steps) {
        return call(Op.transaction(List.of(steps)));
    }

    default CompletableFuture<Batch> transactionAsync(WriteOp<?>... steps) {
        return callAsync(Op.transaction(List.of(steps)));
    }

    default Job erase(String type, long id) {
        return call(Op.erase(type, id));
    }

    default CompletableFuture<Job> eraseAsync(String type, long id) {
        return callAsync(Op.erase(type, id));
    }

    default Job erase(String type, long id, SharedEdges shared) {
        return call(Op.erase(type, id, shared));
    }

    default CompletableFuture<Job> eraseAsync(String type, long id, SharedEdges shared) {
        return callAsync(Op.erase(type, id, shared));
    }

    default Optional<Job> job(String id) {
        return call(Op.job(id));
    }

    default CompletableFuture<Optional<Job>> jobAsync(String id) {
        return callAsync(Op.job(id));
    }

    /** The change feed from a cursor, from {@link ChangeFeed#NOW}, or with null from the oldest change kept. */
    default ChangeFeed changes(@Nullable String after) {
        return changes(after, Duration.ZERO);
    }

    /** As above, with how long {@link ChangeFeed#hasNext} waits once it has caught up, up to a minute. */
    default ChangeFeed changes(@Nullable String after, Duration wait) {
        return new ChangeFeed(this, after, wait);
    }
}
