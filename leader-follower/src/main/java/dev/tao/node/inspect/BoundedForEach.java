package dev.tao.node.inspect;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import java.util.Iterator;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a step for each item, a few at a time, on a loop. It stops at the first failure. */
final class BoundedForEach<T> implements Callback<Boolean> {
    private static final int PARALLEL_STEPS = 8;

    private final Loop loop;
    private final Iterator<T> items;
    private final BiConsumer<T, Callback<Boolean>> step;
    private final Callback<Boolean> end;
    private int running = PARALLEL_STEPS;
    private @Nullable TaoException failure;

    private BoundedForEach(Loop loop, Iterator<T> items, BiConsumer<T, Callback<Boolean>> step, Callback<Boolean> end) {
        this.loop = loop;
        this.items = items;
        this.step = step;
        this.end = end;
    }

    static <T> void over(Loop loop, Iterator<T> items, BiConsumer<T, Callback<Boolean>> step, Callback<Boolean> end) {
        var walk = new BoundedForEach<>(loop, items, step, end);
        for (int i = 0; i < PARALLEL_STEPS; i++) {
            walk.next();
        }
    }

    /** Goes through the loop, so that steps which end at once neither deepen the stack nor starve other work. */
    @Override
    public void succeed(Boolean done) {
        loop.execute(this::next);
    }

    @Override
    public void fail(TaoException cause) {
        failure = cause;
        next();
    }

    private void next() {
        if (failure == null && items.hasNext()) {
            step.accept(items.next(), this);
        } else if (--running == 0) {
            if (failure == null) {
                end.succeed(true);
            } else {
                end.fail(failure);
            }
        }
    }
}
