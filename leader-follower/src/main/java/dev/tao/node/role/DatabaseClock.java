package dev.tao.node.role;

import dev.tao.node.commit.CommitClock;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.TimeRange;
import java.util.concurrent.TimeUnit;

/**
 * What time it is, by one database's clock, this machine's, and the time that has passed. Either clock may jump, so
 * neither is believed alone. Safe on any thread.
 */
public final class DatabaseClock {
    /** For deleting, a jump is believed only once both clocks have shown it for at least this long. */
    private static final long DOUBTED_FOR_MICROS = TimeUnit.HOURS.toMicros(1);

    private static final long IN_STEP_MICROS = TimeUnit.SECONDS.toMicros(1);

    /** How the two clocks stood at the last reading, and whether the database's has moved more since they were in step. */
    public record Disagreement(long databaseAheadMicros, boolean databaseMoved) {}

    private final Loop loop;
    private Disagreement disagreement = new Disagreement(0, false);

    // All times are kept as offsets from the loop's monotonic clock, so that they move on by themselves.
    private long agreed;
    private long lastInStep;
    private TimeRange recent;
    private TimeRange earlier;
    private long recentSince;
    private boolean everRead;

    /** {@code newestStamp} is the highest that the cluster had stored when this process started. It is a third opinion, for a database that shares this machine's clock. */
    public DatabaseClock(long newestStamp, Loop loop) {
        this.loop = loop;
        this.recentSince = elapsed();
        this.agreed = newestStamp - recentSince;
        this.recent = TimeRange.at(loop.wallMicros() - recentSince);
        this.earlier = newestStamp == 0 ? recent : recent.including(agreed);
    }

    /** Takes in what the database's clock has just shown. */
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

    /** All that either clock has made of the present in the last hour or two. */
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
