package dev.tao.system.failover;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs a step again and again on a thread of its own, until it fails or is stopped. */
final class Repeater {
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> steps;
    private volatile Throwable failure;

    Repeater(Duration rest, Runnable step) {
        steps = thread.scheduleWithFixedDelay(
                () -> {
                    try {
                        step.run();
                    } catch (RuntimeException | AssertionError e) {
                        failure = e;
                        throw e;
                    }
                },
                0,
                rest.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    void assertNoFailure() {
        if (failure != null) {
            // Not an AssertionError, which a caller that is waiting would take for "not yet".
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }

    /** Lets the step under way finish. */
    void stop() {
        steps.cancel(false);
        thread.shutdown();
        Setting.eventually().pollDelay(Duration.ZERO).until(thread::isTerminated);
    }
}
