package dev.tao.server.graphql;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.node.service.LocalHits;
import dev.tao.schema.TaoException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a plan, confined to its request's event loop. Whatever the cache has is resolved at once. The reads that miss are a level: they are all sent
 * together, so that their fills share frames and statements, and the fields below them are resolved when the last has come back. A read with nothing below it
 * holds up no level.
 */
final class Run {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);
    private static final int IN_FLIGHT_MAX = 256;

    /** For a query whose large results have come faster than its loop takes them. */
    private static final int LARGE_IN_FLIGHT_MAX = 2;

    private static final int LARGE_RESULT_BYTES = 16 << 10;
    private static final int QUEUED_BYTES_MAX = 2 << 20;

    /** What a read that waits takes beside its result. */
    private static final int WAITING_READ_BYTES = 512;

    /** A query that holds less takes no share of the node's pool, so that others' large results cannot make it fail. */
    private static final int UNRESERVED_BYTES = 128 << 10;

    /** A level that holds more is resolved as far as it has come, so that what the query did not select is let go. */
    private static final int LEVEL_BYTES_MAX = 1 << 20;

    /** After this long at a stretch, the loop's other requests go first. */
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Bindings bindings;
    private final QueryContext context;

    private final @Nullable LocalHits hits;
    private final CompletableFuture<QueryResult> result = new CompletableFuture<>();
    private final Queue<Waiting<?>> unsent = new ArrayDeque<>(0);
    private final Set<Waiting<?>> inFlight = new HashSet<>(0);

    /** The size of the large results that wait in the loop's queue. Any thread adds to it. */
    private final AtomicLong queuedBytes = new AtomicLong();

    private int inFlightMax = IN_FLIGHT_MAX;

    /** The continuations of this level's reads that have come back. */
    private List<Runnable> arrived = new ArrayList<>(0);

    private long arrivedBytes;
    private int awaitedInLevel;
    private final long startNanos;
    private long turnStartNanos;
    private boolean hasYielded;

    private boolean hasWaited;
    private long bytes;
    private long staleMs;
    private boolean hasFailures;
    private Values.@Nullable Row root;

    private Run(Bindings bindings, QueryContext context) {
        this.bindings = bindings;
        this.context = context;
        this.hits = context.hits();
        this.startNanos = context.nanoTime();
    }

    /** The future never fails, and completes on the request's loop. Cancelling it there stops the reads. */
    static CompletableFuture<QueryResult> start(
            Selection<Bindings, Bindings> query, Bindings bindings, QueryContext context) {
        var run = new Run(bindings, context);
        run.step(() -> run.root = query.open(bindings, run));
        if (!run.result.isDone()) {
            var unused = run.result.whenComplete(
                    (ended, cancelled) -> List.copyOf(run.inFlight).forEach(Waiting::cancel));
        }
        return run.result;
    }

    <T> T get(Bindings.Argument<T> argument) {
        return argument.in(bindings);
    }

    /** Returns what a read of this node's cache gives, which is null unless it is a hit. */
    <T> @Nullable T tryHit(Function<LocalHits, @Nullable T> read) {
        return hits == null ? null : read.apply(hits);
    }

    /** Returns the value that {@code next} makes of a read's result, or its place. It may read further. */
    <T> @Nullable Object read(ReadOp<T> op, Function<T, @Nullable Object> next) {
        return await(() -> context.submit(op), found -> next.apply(valueOf(found)), true);
    }

    /** The same, where {@code next} reads nothing. */
    <T> @Nullable Object readLeaf(ReadOp<T> op, Function<T, @Nullable Object> next) {
        return await(() -> context.submit(op), found -> next.apply(valueOf(found)), false);
    }

    /** Returns the place of a value that another thread works out. */
    @Nullable
    Object compute(Supplier<CompletableFuture<Optional<Object>>> work) {
        return await(work, value -> value.orElse(null), false);
    }

    Values.Failure fail(TaoException cause) {
        hasFailures = true;
        return new Values.Failure(cause);
    }

    /** Counts a scalar that goes into the result. */
    @Nullable
    Object keep(@Nullable Object scalar) {
        charge(ResultSizes.ofScalar(scalar));
        return scalar;
    }

    void charge(long more) {
        bytes += more;
        if (bytes > QueryLimits.RESULT_BYTES) {
            throw QueryLimits.resultTooLarge();
        }
    }

    private <T> T valueOf(Result<T> found) {
        staleMs = Math.max(staleMs, found.staleMs());
        return found.value();
    }

    private <T> @Nullable Object await(
            Supplier<CompletableFuture<T>> work, Function<T, @Nullable Object> next, boolean holdsLevel) {
        CompletableFuture<T> started = maySend() ? begin(work) : null;
        if (started != null && started.isDone()) {
            return outcome(started, next);
        }
        var read = new Waiting<>(work, next, holdsLevel);
        awaitedInLevel += holdsLevel ? 1 : 0;
        if (started == null) {
            unsent.add(read);
        } else {
            read.watch(started);
        }
        return read.place;
    }

    private boolean maySend() {
        return inFlight.size() < inFlightMax && context.nanoTime() - turnStartNanos < TURN_NANOS;
    }

    private <T> CompletableFuture<T> begin(Supplier<CompletableFuture<T>> work) {
        return context.nanoTime() - startNanos < QueryLimits.TIME.toNanos()
                ? work.get()
                : CompletableFuture.failedFuture(QueryLimits.outOfTime());
    }

    private <T> @Nullable Object outcome(CompletableFuture<T> done, Function<T, @Nullable Object> next) {
        T value;
        try {
            value = done.join();
        } catch (CompletionException e) {
            return fail(TaoException.from(e));
        }
        return next.apply(value);
    }

    /** Does some work, and then ends the run or lets it wait. */
    private void step(Runnable work) {
        if (result.isDone()) {
            return;
        }
        turnStartNanos = context.nanoTime();

        try {
            work.run();
            sendMore();
            long held = bytes + arrivedBytes + (long) WAITING_READ_BYTES * (inFlight.size() + unsent.size());
            boolean isFinished = inFlight.isEmpty() && unsent.isEmpty();
            // A query that has waited once waits again before its result is written.
            hasWaited |= !isFinished;
            if (hasWaited && held > UNRESERVED_BYTES && !context.reserve(held)) {
                throw QueryLimits.noRoomForResult();
            }
            if (isFinished) {
                result.complete(finish());
            }
        } catch (TaoException cause) {
            abandon(cause);
        } catch (RuntimeException bug) {
            LOG.error("A GraphQL query failed unexpectedly", bug);
            abandon(TaoException.from(bug));
        }
    }

    /** Reads that are under way still refer to this run, so it lets go of what it holds. */
    private void abandon(TaoException cause) {
        root = null;
        arrived.clear();
        unsent.clear();
        result.complete(QueryResult.abandoned(cause));
    }

    private void sendMore() {
        while (!unsent.isEmpty() && maySend()) {
            unsent.remove().send();
        }
        if (!unsent.isEmpty() && inFlight.size() < inFlightMax && !hasYielded) {
            hasYielded = true;
            context.execute(() -> step(() -> hasYielded = false));
        }
    }

    private QueryResult finish() {
        staleMs = Math.max(staleMs, hits == null ? 0 : hits.staleMs());
        if (!hasFailures) {
            return new QueryResult(true, root, List.of(), staleMs);
        }
        var errors = new FieldErrors();
        return new QueryResult(true, errors.removeFrom(root, null) ? root : null, errors.found(), staleMs);
    }

    /** A read whose value is not yet in its place. */
    private final class Waiting<T> {
        final Values.Pending place = new Values.Pending();
        private final Supplier<CompletableFuture<T>> work;
        private final Function<T, @Nullable Object> next;
        private final boolean holdsLevel;
        private volatile @Nullable Future<?> running;

        Waiting(Supplier<CompletableFuture<T>> work, Function<T, @Nullable Object> next, boolean holdsLevel) {
            this.work = work;
            this.next = next;
            this.holdsLevel = holdsLevel;
        }

        void send() {
            CompletableFuture<T> started = begin(work);
            if (started.isDone()) {
                arrive(started);
            } else {
                watch(started);
            }
        }

        void watch(CompletableFuture<T> started) {
            running = started;
            inFlight.add(this);
            var unused = started.whenComplete((value, failure) -> handOver(started, ResultSizes.of(value)));
        }

        void cancel() {
            Optional.ofNullable(running).ifPresent(read -> read.cancel(false));
        }

        /** On any thread. Hundreds of large results would fill the heap before the loop counted them, so the excess is read again. */
        private void handOver(CompletableFuture<T> done, long size) {
            running = null;
            long queued = size < LARGE_RESULT_BYTES ? 0 : size;
            if (queued > 0 && queuedBytes.get() > QUEUED_BYTES_MAX) {
                context.execute(() -> step(this::sendAgainLater));
                return;
            }
            queuedBytes.addAndGet(queued);
            context.execute(() -> step(() -> {
                queuedBytes.addAndGet(-queued);
                inFlight.remove(this);
                arrive(done);
            }));
        }

        private void sendAgainLater() {
            inFlightMax = LARGE_IN_FLIGHT_MAX;
            inFlight.remove(this);
            unsent.add(this);
        }

        private void arrive(CompletableFuture<T> done) {
            if (!holdsLevel) {
                place.value = outcome(done, next);
                return;
            }
            arrivedBytes += done.isCompletedExceptionally() ? 0 : ResultSizes.of(done.join());
            arrived.add(() -> place.value = outcome(done, next));
            if (--awaitedInLevel == 0 || arrivedBytes > LEVEL_BYTES_MAX) {
                List<Runnable> level = arrived;
                arrived = new ArrayList<>();
                arrivedBytes = 0;
                level.forEach(Runnable::run);
            }
        }
    }
}
