package dev.tao.cli.mirror;

import java.util.concurrent.TimeUnit;

/** How many rows a copy reads at once. The log is not followed meanwhile, so it adapts to keep that short, whatever the size of the rows. */
record RangeSize(int rows) {
    private static final long TARGET_NANOS = TimeUnit.MILLISECONDS.toNanos(150);
    private static final int ROWS_MIN = 16;
    private static final int ROWS_MAX = 16_384;

    /** The smallest, since each row may take a megabyte. */
    static final RangeSize FIRST = new RangeSize(ROWS_MIN);

    RangeSize after(long tookNanos) {
        return new RangeSize(tookNanos < TARGET_NANOS ? Math.min(ROWS_MAX, 2 * rows) : Math.max(ROWS_MIN, rows / 2));
    }
}
