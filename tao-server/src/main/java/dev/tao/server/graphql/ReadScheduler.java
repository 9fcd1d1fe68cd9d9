package dev.tao.server.graphql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Paces the reads of one {@link Run} that are no hits. They make a level: all are sent together, so that their fills share frames and statements, and the
 * fields below them are resolved when the last has come back. Confined to the request's event loop.
 */
final class ReadScheduler {
    private static final int IN_FLIGHT_MAX = 256;

    /** For a query whose large results have come faster than its loop takes them. */
    private static final int LARGE_IN_FLIGHT_MAX = 2;

    private static final int LARGE_RESULT_BYTES = 16 << 10;
    private static final int QUEUED_BYTES_MAX = 2 << 20;

    /** What a read that waits takes beside its result. */
    private static final int WAITING_READ_BYTES = 512;

    /** A level that holds more is resolved as far as it has come, so that what the query did not select is let go. */
    private static final int LEVEL_BYTES_MAX = 1 << 20;

    /** After this long at a stretch, the loop's other requests go first. */
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final QueryContext context;
    private final Consumer<Runnable> step;
    private final long startNanos;
    private final Queue<Waiting<?>> unsent = new ArrayDeque<>(0);
    private final Set<Waiting<?>> inFlight = new HashSet<>(0);

    /** The size of the large results that wait in the loop's queue. Any thread adds to it. */
    private final AtomicLong queuedBytes = new AtomicLong();

    private int inFlightMax = IN_FLIGHT_MAX;

    /** The continuations of this level's reads that have come back. */
    private List<Runnable> arrived = new ArrayList<>(0);

    private long arrivedBytes;
    private int awaitedInLevel;
    private long turnStartNanos;
    private boolean hasYielded;

    /** {@code step} is given whatever is to be done after a wait. */
    ReadScheduler(QueryContext context, Consumer<Runnable> step) {
        this.context = context;
        this.step = step;
        this.startNanos = context.nanoTime();
    }

    void beginTurn() {
        turnStartNanos = context.nanoTime();
    }

    /** Returns what {@code next} makes of the finished work, or the place where that will be put. */
    <T> @Nullable Object await(
            Supplier<CompletableFuture<T>> work,
            Function<CompletableFuture<T>, @Nullable Object> next,
            boolean holdsLevel) {
        CompletableFuture<T> started = maySend() ? begin(work) : null;
        if (started != null && started.isDone()) {
            return next.apply(started);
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

    void sendMore() {
        while (!unsent.isEmpty() && maySend()) {
            unsent.remove().send();
        }
        if (!unsent.isEmpty() && inFlight.size() < inFlightMax && !hasYielded) {
            hasYielded = true;
            context.execute(() -> step.accept(() -> hasYielded = false));
        }
    }

    boolean isIdle() {
        return inFlight.isEmpty() && unsent.isEmpty();
    }

    /** Estimates the heap that the reads and their results take. */
    long bytes() {
        return arrivedBytes + (long) WAITING_READ_BYTES * (inFlight.size() + unsent.size());
    }

    void cancel() {
        arrived.clear();
        unsent.clear();
        List.copyOf(inFlight).forEach(Waiting::cancel);
    }

    private boolean maySend() {
        return inFlight.size() < inFlightMax && context.nanoTime() - turnStartNanos < TURN_NANOS;
    }

    private <T> CompletableFuture<T> begin(Supplier<CompletableFuture<T>> work) {
        return context.nanoTime() - startNanos < QueryLimits.TIME.toNanos()
                ? work.get()
                : CompletableFuture.failedFuture(QueryLimits.outOfTime());
    }

    /** A read whose value is not yet in its place. */
    private final class Waiting<T> {
        final Values.Pending place = new Values.Pending();
        private final Supplier<CompletableFuture<T>> work;
        private final Function<CompletableFuture<T>, @Nullable Object> next;
        private final boolean holdsLevel;
        private volatile @Nullable Future<?> running;

        Waiting(
                Supplier<CompletableFuture<T>> work,
                Function<CompletableFuture<T>, @Nullable Object> next,
                boolean holdsLevel) {
            this.work = work;
            this.next = next;
            this.holdsLevel = holdsLevel;
        }

        void send() {
            CompletableFuture<T> started = begin(work);
            if (started.isDone()) {
                arrive(started, !holdsLevel || started.isCompletedExceptionally() ? 0 : ResultSizes.of(started.join()));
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
                context.execute(() -> step.accept(this::sendAgainLater));
                return;
            }
            queuedBytes.addAndGet(queued);
            context.execute(() -> step.accept(() -> {
                queuedBytes.addAndGet(-queued);
                inFlight.remove(this);
                arrive(done, size);
            }));
        }

        private void sendAgainLater() {
            inFlightMax = LARGE_IN_FLIGHT_MAX;
            inFlight.remove(this);
            unsent.add(this);
        }

        private void arrive(CompletableFuture<T> done, long size) {
            if (!holdsLevel) {
                place.value = next.apply(done);
                return;
            }
            arrivedBytes += size;
            arrived.add(() -> place.value = next.apply(done));
            if (--awaitedInLevel == 0 || arrivedBytes > LEVEL_BYTES_MAX) {
                List<Runnable> level = arrived;
                arrived = new ArrayList<>();
                arrivedBytes = 0;
                level.forEach(Runnable::run);
            }
        }
    }
}
