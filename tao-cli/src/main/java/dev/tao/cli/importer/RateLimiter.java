package dev.tao.cli.importer;

import java.util.concurrent.TimeUnit;

/** Enforces {@code --rate}. It lets rows through in short bursts, since a commit for each row would cost far more. */
final class RateLimiter {
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final long nanosPerRow;
    private long nextFreeNanos = System.nanoTime();

    /** The rate may be infinite. */
    RateLimiter(double rowsPerSecond) {
        this.nanosPerRow = (long) (1e9 / rowsPerSecond);
    }

    /** Waits until one more row is allowed. */
    void acquire() throws InterruptedException {
        long now = System.nanoTime();
        if (nextFreeNanos - now > 0) {
            TimeUnit.NANOSECONDS.sleep(Math.max(nextFreeNanos - now, BURST_NANOS));
        } else if (now - nextFreeNanos > 2 * BURST_NANOS) {
            // Idle time is not saved up for a large burst.
            nextFreeNanos = now - 2 * BURST_NANOS;
        }
        nextFreeNanos += nanosPerRow;
    }
}
