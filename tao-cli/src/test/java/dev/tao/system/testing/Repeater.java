package dev.tao.system.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs a step again and again on a thread of its own, until it fails or is stopped. */
public final class Repeater {
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> steps;
    private volatile Throwable failure;

    public Repeater(Duration rest, Runnable step) {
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

    public void assertNoFailure() {
        if (failure != null) {
            // Not an AssertionError, which a caller that is waiting would take for "not yet".
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }

    /** Lets the step under way finish. */
    public void stop() {
        steps.cancel(false);
        thread.shutdown();
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(90))
                .until(thread::isTerminated);
    }
}
