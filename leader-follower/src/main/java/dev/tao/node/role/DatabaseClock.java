package dev.tao.node.role;

import dev.tao.node.commit.CommitClock;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.TimeRange;
import java.util.concurrent.TimeUnit;

/**
 * Estimates the time from one database's clock, this machine's clock and the monotonic clock. Either wall clock may
 * jump, so neither is trusted alone. Safe on any thread.
 */
public final class DatabaseClock {
    /** For deleting, a jump is believed only once both clocks have shown it for at least this long. */
    private static final long DOUBTED_FOR_MICROS = TimeUnit.HOURS.toMicros(1);

    private static final long IN_STEP_MICROS = TimeUnit.SECONDS.toMicros(1);

    /**
     * The clocks' difference at the last reading, and whether the database's has drifted more since they last agreed.
     */
    public record Disagreement(long databaseAheadMicros, boolean databaseMoved) {}

    private final Loop loop;
    private Disagreement disagreement = new Disagreement(0, false);

    // All times are kept as offsets from the loop's monotonic clock, so that they advance between readings.
    private long agreed;
    private long lastInStep;
    private TimeRange recent;
    private TimeRange earlier;
    private long recentSince;
    private long lastReading;
    private boolean everRead;

    /**
     * {@code newestStamp} is the highest that the cluster had stored when this process started. It serves as a third
     * clock, since the database may share this machine's.
     */
    public DatabaseClock(long newestStamp, Loop loop) {
        this.loop = loop;
        this.recentSince = elapsed();
        this.agreed = newestStamp - recentSince;
        this.recent = TimeRange.at(loop.wallMicros() - recentSince);
        this.earlier = newestStamp == 0 ? recent : recent.including(agreed);
    }

    /** Records a reading of the database's clock that was just taken. */
    public synchronized void onReading(long databaseMicros) {
        long elapsed = elapsed();
        long wall = loop.wallMicros();
        if (!everRead) {
            // Of two clocks that disagree the earlier does less harm, unless the stamps are well past it
            // and nearer to the later.
            long earlierClock = Math.min(databaseMicros, wall);
            long laterClock = Math.max(databaseMicros, wall);
            long reached = agreed + elapsed;
            boolean past = reached - earlierClock > Math.max(CommitClock.TOLERANCE_MICROS, laterClock - reached);
            agreed = (past ? laterClock : earlierClock) - elapsed;
            lastInStep = agreed;
            everRead = true;
        }
        lastReading = databaseMicros - elapsed;
        agreed = forCommit().nowMicros(databaseMicros) - elapsed;
        if (Math.abs(databaseMicros - wall) <= IN_STEP_MICROS) {
            lastInStep = wall - elapsed;
        }
        disagreement = new Disagreement(
                databaseMicros - wall,
                Math.abs(databaseMicros - elapsed - lastInStep) >= Math.abs(wall - elapsed - lastInStep));
        if (elapsed - recentSince > DOUBTED_FOR_MICROS) {
            earlier = recent;
            recent = TimeRange.at(agreed);
            recentSince = elapsed;
        }
        recent = recent.including(wall - elapsed).including(databaseMicros - elapsed);
    }

    public synchronized Disagreement disagreement() {
        return disagreement;
    }

    public synchronized long nowMicros() {
        return everRead ? agreed + elapsed() : loop.wallMicros();
    }

    /** Returns the earlier of this machine's time and the database's. */
    public synchronized long earliestMicros() {
        return everRead ? Math.min(loop.wallMicros(), lastReading + elapsed()) : loop.wallMicros();
    }

    /** Returns the range of present times that either clock's readings of the last hour or two imply. */
    public synchronized TimeRange range() {
        return recent.including(earlier).plus(elapsed());
    }

    public synchronized CommitClock forCommit() {
        return new CommitClock(loop.wallMicros(), nowMicros(), range().latestMicros());
    }

    private long elapsed() {
        return loop.nanoTime() / 1000;
    }
}
