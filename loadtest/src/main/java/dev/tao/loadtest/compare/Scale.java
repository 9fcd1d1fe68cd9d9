package dev.tao.loadtest.compare;

import java.time.Duration;

/**
 * How much of the full sizes and durations a run takes.
 *
 * @param factor of sizes
 * @param quick whether it is too short for a JVM to finish compiling
 */
record Scale(double factor, double timeFactor, int runs, boolean quick) {
    private static final Duration SHORTEST = Duration.ofMillis(50);
    private static final double QUICK_SIZES = 0.1;
    private static final double QUICK_TIMES = 0.2;

    /** Durations shrink more slowly than sizes, since a JVM takes as long to warm on a small graph. */
    static Scale of(double factor, int runs, boolean quick) {
        return new Scale(
                factor * (quick ? QUICK_SIZES : 1), Math.sqrt(factor) * (quick ? QUICK_TIMES : 1), runs, quick);
    }

    int size(int full) {
        return size(full, 1);
    }

    int size(int full, int least) {
        return Math.max(least, (int) Math.round(full * factor));
    }

    Duration time(Duration full) {
        return Duration.ofNanos(Math.max(SHORTEST.toNanos(), (long) (full.toNanos() * timeFactor)));
    }
}
