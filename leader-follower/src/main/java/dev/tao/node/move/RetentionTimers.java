package dev.tao.node.move;

import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.MoveState;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/**
 * Measures how long the sources of moves have been kept, on the leader's monotonic clock, so no jump of a wall clock
 * shortens it. The total is stored in the copy's row now and then, so a restart loses only the last stretch.
 *
 * <p>A stretch starts when this leader first sees the row as it is, and is stored only if the row is still so. Two leaders
 * therefore never count the same time. Stretches start short, so that a leader that keeps restarting still adds some, and
 * then double, so that a kept copy costs about a dozen writes an hour.
 */
final class RetentionTimers {
    private static final long STRETCH_MS_MIN = TimeUnit.SECONDS.toMillis(5);
    private static final long STRETCH_MS_MAX = TimeUnit.MINUTES.toMillis(10);

    private record Source(int shard, String database) {}

    /** The holder's epoch changes if it is copied to again, after which the earlier time does not count. */
    private record Stretch(MoveState copy, long holderEpoch, long sinceNanos, long lengthMs) {}

    private final Loop loop;
    private final Map<Source, Stretch> stretches = new HashMap<>();

    RetentionTimers(Loop loop) {
        this.loop = loop;
    }

    /** If a stretch has ended, starts the next and gives the total to store. A total that is not stored is lost. */
    OptionalLong lap(ShardLocation.Copy copy, ShardLocation.Copy holder) {
        var source = new Source(copy.row().shard(), copy.store().name());
        MoveState moveState = copy.moveState();
        long epoch = holder.row().position().epoch();
        long now = loop.nanoTime();
        Stretch stretch = stretches.get(source);
        if (stretch == null || !stretch.copy().equals(moveState) || stretch.holderEpoch() != epoch) {
            long lengthMs = stretch == null || stretch.holderEpoch() != epoch
                    ? STRETCH_MS_MIN
                    : Math.min(STRETCH_MS_MAX, 2 * stretch.lengthMs());
            stretch = new Stretch(moveState, epoch, now, lengthMs);
            stretches.put(source, stretch);
        }

        long keptMs = moveState.progress().keptMs();
        long elapsedMs = TimeUnit.NANOSECONDS.toMillis(now - stretch.sinceNanos());
        if (elapsedMs < Math.min(stretch.lengthMs(), moveState.move().keepMs() - keptMs)) {
            return OptionalLong.empty();
        }
        stretches.put(source, new Stretch(moveState, epoch, now, stretch.lengthMs()));
        // A leader that was frozen saw nothing meanwhile.
        return OptionalLong.of(keptMs + Math.min(elapsedMs, 2 * stretch.lengthMs()));
    }

    void retainShards(IntPredicate wanted) {
        stretches.keySet().removeIf(source -> !wanted.test(source.shard()));
    }
}
