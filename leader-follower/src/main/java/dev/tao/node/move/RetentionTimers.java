package dev.tao.node.move;

import dev.tao.node.placement.ShardLocation;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.MoveState;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/**
 * Measures how long the sources of moves have been retained, on the leader's monotonic clock, so that no jump of a
 * wall clock shortens it. The total is stored in the copy's row after each interval, so a restart loses only the last
 * one.
 *
 * <p>An interval starts when this leader first sees the row as it is, and is stored only if the row is unchanged. Two
 * leaders therefore never count the same time. Intervals start short, so that a leader that keeps restarting still
 * adds some, and then double, so that a retained copy costs about a dozen writes an hour.
 */
final class RetentionTimers {

    private record Source(int shard, String database) {}

    /** The holder's epoch changes if it is copied to again, after which the earlier time does not count. */
    private record Interval(MoveState copy, long holderEpoch, long sinceNanos, long lengthMs) {}

    private final Loop loop;
    private final Timings timings;
    private final Map<Source, Interval> intervals = new HashMap<>();

    RetentionTimers(Loop loop, Timings timings) {
        this.loop = loop;
        this.timings = timings;
    }

    /** If an interval has ended, starts the next and returns the total to store. Time that is not stored is lost. */
    OptionalLong endIntervalIfDue(ShardLocation.Copy copy, ShardLocation.Copy holder) {
        var source = new Source(copy.row().shard(), copy.store().name());
        MoveState moveState = copy.moveState();
        long epoch = holder.row().position().epoch();
        long now = loop.nanoTime();
        Interval interval = intervals.get(source);
        if (interval == null || !interval.copy().equals(moveState) || interval.holderEpoch() != epoch) {
            long lengthMs = interval == null || interval.holderEpoch() != epoch
                    ? timings.ms(Timing.RETENTION_INTERVAL_MIN)
                    : Math.min(timings.ms(Timing.RETENTION_INTERVAL_MAX), 2 * interval.lengthMs());
            interval = new Interval(moveState, epoch, now, lengthMs);
            intervals.put(source, interval);
        }

        long keptMs = moveState.progress().keptMs();
        long elapsedMs = TimeUnit.NANOSECONDS.toMillis(now - interval.sinceNanos());
        if (elapsedMs < Math.min(interval.lengthMs(), moveState.move().keepMs() - keptMs)) {
            return OptionalLong.empty();
        }
        intervals.put(source, new Interval(moveState, epoch, now, interval.lengthMs()));
        // The cap is for a leader that was frozen, and so did not see the destination serve.
        return OptionalLong.of(keptMs + Math.min(elapsedMs, 2 * interval.lengthMs()));
    }

    void retainShards(IntPredicate wanted) {
        intervals.keySet().removeIf(source -> !wanted.test(source.shard()));
    }
}
