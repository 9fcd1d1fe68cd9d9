package dev.tao.loadtest.compare;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Work that is not timed, on a thread of its own. */
final class Background<T> {
    private final FutureTask<T> task;

    Background(Callable<T> work) {
        task = new FutureTask<>(work);
        var thread = new Thread(task, "compare-background");
        thread.setDaemon(true);
        thread.start();
    }

    /** Waits for its result, or throws what it threw. */
    T get() throws IOException, InterruptedException {
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
        }
    }
}
