package dev.tao.server.graphql;

import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.node.service.LocalHits;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a plan, confined to its request's event loop. Whatever the cache has is resolved at once, and the rest as its {@link ReadScheduler} gets it. */
final class Run {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);

    /** A query that holds less takes no share of the node's pool, so that others' large results cannot make it fail. */
    private static final int UNRESERVED_BYTES = 128 << 10;

    private final Bindings bindings;
    private final QueryContext context;
    private final @Nullable LocalHits hits;
    private final ReadScheduler reads;
    private final CompletableFuture<QueryResult> result = new CompletableFuture<>();
    private boolean hasWaited;
    private long bytes;
    private long staleMs;
    private boolean hasFailures;
    private Values.@Nullable Row root;

    private Run(Bindings bindings, QueryContext context) {
        this.bindings = bindings;
        this.context = context;
        this.hits = context.hits();
        this.reads = new ReadScheduler(context, this::step);
    }

    /** The future never fails, and completes on the request's loop. Cancelling it there stops the reads. */
    static CompletableFuture<QueryResult> start(
            Selection<Bindings, Bindings> query, Bindings bindings, QueryContext context) {
        var run = new Run(bindings, context);
        run.step(() -> run.root = query.open(bindings, run));
        if (!run.reads.isIdle()) {
            var unused = run.result.whenComplete((ended, cancelled) -> run.reads.cancel());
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
        return reads.await(work, done -> outcome(done, next), holdsLevel);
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
        reads.beginTurn();
        try {
            work.run();
            reads.sendMore();
            long held = bytes + reads.bytes();
            boolean isFinished = reads.isIdle();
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

    /** Reads that are under way still refer to this run, so it lets go of its result. */
    private void abandon(TaoException cause) {
        root = null;
        result.complete(QueryResult.abandoned(cause));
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
