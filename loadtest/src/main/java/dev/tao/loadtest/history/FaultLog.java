package dev.tao.loadtest.history;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The faults injected so far, which decide whether a failed call is acceptable. Times are those of the traffic's loop.
 * Thread-safe.
 */
public final class FaultLog {
    /** Service must be back this soon after a fault has ended. */
    static final long RECOVERY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Outage(long fromNanos, long untilNanos, IntPredicate shards) {}

    private final List<Outage> outages = new ArrayList<>();

    private long clockErrorMs;
    private long clocksAheadMs;
    private @Nullable Long openSinceNanos;

    /** Notes a fault that may fail calls to any shard. */
    public void add(long fromNanos, long untilNanos) {
        add(fromNanos, untilNanos, shard -> true);
    }

    public synchronized void add(long fromNanos, long untilNanos, IntPredicate shards) {
        outages.add(new Outage(fromNanos, untilNanos + RECOVERY_NANOS, shards));
    }

    /** From now until {@link #end}, any call may fail. */
    public synchronized void begin(long nowNanos) {
        if (openSinceNanos == null) {
            openSinceNanos = nowNanos;
        }
    }

    public synchronized void end(long nowNanos) {
        if (openSinceNanos != null) {
            add(openSinceNanos, nowNanos);
            openSinceNanos = null;
        }
    }

    /** Forgets the faults so far. Call it when the cluster is healthy and no call is in flight. */
    public synchronized void clear() {
        outages.clear();
        openSinceNanos = null;
    }

    /** Widens the tolerance between a new edge's time and the clock of the traffic's loop. */
    public synchronized void clockMoves(long ms) {
        clockErrorMs += ms;
    }

    synchronized long clockErrorMs() {
        return clockErrorMs;
    }

    /** Notes that a leader's clock and a database's may both be ahead by so much, which lets a row expire early. */
    public synchronized void bothClocksAhead(long ms) {
        clocksAheadMs = Math.max(clocksAheadMs, ms);
    }

    /** Whether a row may be gone by a time. Both times are in milliseconds since 1970. */
    synchronized boolean mayHaveExpired(long dueMs, long nowMs) {
        return dueMs <= nowMs + clocksAheadMs;
    }

    /** Whether a call that needed these shards may fail. */
    synchronized boolean explains(long startNanos, long endNanos, Collection<Integer> shards) {
        return openSinceNanos != null
                || outages.stream()
                        .anyMatch(outage -> outage.fromNanos() - endNanos <= 0
                                && startNanos - outage.untilNanos() <= 0
                                && shards.stream().anyMatch(outage.shards()::test));
    }
}
