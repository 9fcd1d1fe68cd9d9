package dev.tao.node.commit;

import java.util.concurrent.TimeUnit;

/**
 * The leader's estimates of the time, against which a commit checks the database's clock.
 *
 * @param wallMicros the leader's own clock
 * @param expectedMicros the time last agreed on, plus the time that has passed since on the monotonic clock
 * @param latestMicros the highest recent reading of any clock
 */
public record CommitClock(long wallMicros, long expectedMicros, long latestMicros) {
    /** Clocks that are closer than this agree. */
    public static final long TOLERANCE_MICROS = TimeUnit.SECONDS.toMicros(5);

    /** Returns the database's time or, if that has jumped, the median of the three, which no single clock can move. */
    public long nowMicros(long databaseMicros) {
        if (Math.abs(databaseMicros - expectedMicros) <= TOLERANCE_MICROS) {
            return databaseMicros;
        }
        return Math.max(
                Math.min(databaseMicros, wallMicros), Math.min(Math.max(databaseMicros, wallMicros), expectedMicros));
    }
}
