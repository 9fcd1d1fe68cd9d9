package dev.tao.sql.jdbc;

import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Tells a database server's time without asking it, from a recent reading and the monotonic clock. Safe on any thread.
 *
 * <p>A reading bounds the difference of the two clocks to within its round trip. The estimate moves only as far as those
 * bounds force it, so a slow reply does not set it back.
 */
final class ServerClock {
    private static final long READING_LIFE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private long aheadMicros = Long.MIN_VALUE;
    private long readNanos = System.nanoTime() - READING_LIFE_NANOS;

    /** Records a reading that has just arrived, and that was asked for at {@code askedNanos}. */
    synchronized void onReading(long serverMicros, long askedNanos) {
        readNanos = System.nanoTime();
        aheadMicros =
                Math.max(serverMicros - readNanos / 1000, Math.min(aheadMicros, serverMicros - askedNanos / 1000));
    }

    /** Returns nothing if the last reading is old. */
    synchronized OptionalLong nowMicros() {
        long now = System.nanoTime();
        return now - readNanos < READING_LIFE_NANOS ? OptionalLong.of(now / 1000 + aheadMicros) : OptionalLong.empty();
    }
}
