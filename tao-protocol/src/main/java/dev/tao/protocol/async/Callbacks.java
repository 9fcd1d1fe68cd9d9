package dev.tao.protocol.async;

import static java.util.Objects.requireNonNullElse;

import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs several asynchronous steps and reports to one {@link Callback}. Every step must call back on the caller's loop,
 * so nothing here is locked, and an exception from a step is never caught.
 */
public final class Callbacks {
    /** An asynchronous step for one item. */
    public interface Step<I, T> {
        void run(I item, Callback<T> done);
    }

    private Callbacks() {}

    /**
     * Starts a step for every item at once. When all have ended, {@code done} gets their values in the items' order, or
     * the first failure.
     */
    public static <I, T> void all(Collection<I> items, Step<I, T> step, Callback<List<T>> done) {
        var results = new Results<>(items.size(), done);
        int index = 0;
        for (I item : List.copyOf(items)) {
            step.run(item, results.slot(index++));
        }
        results.countDown();
    }

    /** Runs a step for each item, up to {@code parallelMax} at a time. No step starts after one has failed. */
    public static <I> void forEach(
            Loop loop, Iterator<I> items, int parallelMax, Step<I, Boolean> step, Callback<Boolean> done) {
        new Walk<>(loop, items, step, done).start(parallelMax);
    }

    private static final class Results<T> {
        private final List<T> values;
        private final Callback<List<T>> done;
        private int pending;
        private @Nullable TaoException failure;

        Results(int steps, Callback<List<T>> done) {
            this.values = new ArrayList<>(Collections.nCopies(steps, null));
            this.done = done;
            // One more for the caller, who counts down when it has started every step.
            this.pending = steps + 1;
        }

        Callback<T> slot(int index) {
            return Callback.of(
                    value -> {
                        values.set(index, value);
                        countDown();
                    },
                    cause -> {
                        failure = requireNonNullElse(failure, cause);
                        countDown();
                    });
        }

        void countDown() {
            if (--pending > 0) {
                return;
            }
            if (failure == null) {
                done.succeed(values);
            } else {
                done.fail(failure);
            }
        }
    }

    private static final class Walk<I> implements Callback<Boolean> {
        private final Loop loop;
        private final Iterator<I> items;
        private final Step<I, Boolean> step;
        private final Callback<Boolean> done;
        private int running;
        private @Nullable TaoException failure;

        Walk(Loop loop, Iterator<I> items, Step<I, Boolean> step, Callback<Boolean> done) {
            this.loop = loop;
            this.items = items;
            this.step = step;
            this.done = done;
        }

        void start(int parallelMax) {
            running = parallelMax;
            for (int i = 0; i < parallelMax; i++) {
                next();
            }
        }

        /** Goes through the loop, so that steps which end at once neither deepen the stack nor starve other work. */
        @Override
        public void succeed(Boolean value) {
            loop.execute(this::next);
        }

        @Override
        public void fail(TaoException cause) {
            failure = requireNonNullElse(failure, cause);
            next();
        }

        private void next() {
            if (failure == null && items.hasNext()) {
                step.run(items.next(), this);
            } else if (--running == 0) {
                if (failure == null) {
                    done.succeed(true);
                } else {
                    done.fail(failure);
                }
            }
        }
    }
}
