package dev.tao.server.graphql;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.node.service.LocalHits;
import dev.tao.schema.TaoException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of a plan, confined to its request's event loop. Whatever the cache has is resolved at once. The reads that miss are a level: they are all sent
 * together, so that their fills share frames and statements, and the fields below them are resolved when the last has come back. A read with nothing below it
 * holds up no level.
 */
final class Run {
    /** Each may bring a page of 4 MiB before it can be counted. */
    private static final int IN_FLIGHT_MAX = 256;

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
    private final Queue<Runnable> unsent = new ArrayDeque<>(0);
    private final Set<Future<?>> inFlight = Collections.newSetFromMap(new IdentityHashMap<>(0));

    /** The continuations of this level's reads that have come back. */
    private List<Runnable> arrived = new ArrayList<>(0);

    private long arrivedBytes;
    private int awaitedInLevel;
    private final long startNanos;
    private long turnStartNanos;
    private boolean hasYielded;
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
                    (ended, cancelled) -> List.copyOf(run.inFlight).forEach(read -> read.cancel(false)));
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
        var place = new Values.Pending();
        awaitedInLevel += holdsLevel ? 1 : 0;
        Consumer<CompletableFuture<T>> watch = running -> {
            inFlight.add(running);
            var unused = running.whenComplete(
                    (value, failure) -> context.execute(() -> step(() -> onArrived(running, next, place, holdsLevel))));
        };
        if (started == null) {
            unsent.add(() -> watch.accept(begin(work)));
        } else {
            watch.accept(started);
        }
        return place;
    }

    private boolean maySend() {
        return inFlight.size() < IN_FLIGHT_MAX && context.nanoTime() - turnStartNanos < TURN_NANOS;
    }

    private <T> CompletableFuture<T> begin(Supplier<CompletableFuture<T>> work) {
        return context.nanoTime() - startNanos < QueryLimits.TIME.toNanos()
                ? work.get()
                : CompletableFuture.failedFuture(QueryLimits.outOfTime());
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Futures are compared by identity, as is meant.
    private <T> void onArrived(
            CompletableFuture<T> done, Function<T, @Nullable Object> next, Values.Pending place, boolean holdsLevel) {
        inFlight.remove(done);
        if (!holdsLevel) {
            place.value = outcome(done, next);
            return;
        }
        arrivedBytes += done.isCompletedExceptionally() ? 0 : ResultSizes.of(done.join());
        arrived.add(() -> place.value = outcome(done, next));
        if (--awaitedInLevel == 0 || arrivedBytes > LEVEL_BYTES_MAX) {
            arrivedBytes = 0;
            List<Runnable> level = arrived;
            arrived = new ArrayList<>();
            level.forEach(Runnable::run);
        }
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
            if (inFlight.isEmpty() && unsent.isEmpty()) {
                result.complete(finish());
            } else if (held > UNRESERVED_BYTES && !context.reserve(held)) {
                throw QueryLimits.noRoomForResult();
            }
        } catch (TaoException cause) {
            result.complete(QueryResult.abandoned(cause));
        }
    }

    private void sendMore() {
        while (!unsent.isEmpty() && maySend()) {
            unsent.remove().run();
        }
        if (!unsent.isEmpty() && inFlight.size() < IN_FLIGHT_MAX && !hasYielded) {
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
}
