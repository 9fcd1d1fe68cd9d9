package dev.tao.cli.importer;

import java.util.concurrent.TimeUnit;

/** Spaces work out to a rate. It lets rows through in short bursts, since a commit for each would cost far more. */
final class Throttle {
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private long freeAt = System.nanoTime();

    /** Waits until earlier work is paid for, and charges for this much more. The rate may be infinite. */
    void take(double rows, double perSecond) throws InterruptedException {
        long now = System.nanoTime();
        if (freeAt - now > 0) {
            TimeUnit.NANOSECONDS.sleep(Math.max(freeAt - now, BURST_NANOS));
        } else if (now - freeAt > 2 * BURST_NANOS) {
            // Time spent idle earns no rush afterwards.
            freeAt = now - 2 * BURST_NANOS;
        }
        freeAt += (long) (rows / perSecond * 1e9);
    }
}
