package dev.tao.node.mirror;

import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.Moment;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Relates a mirror's monotonic clock to this node's, with no common time.
 *
 * <p>Say that a read of the very latest mark, begun at 500 by this node's clock, finds number 7. So number 8 was stored after
 * 500. Number 9 then says that the mirror knew 8 to be stored at 120 by its own clock. So the mirror's 120 is this node's
 * 500 or later, and adding 380 to any of its readings errs on the early side. The best of many such samples is kept.
 */
final class MirrorClock {
    /** Two machines' clocks are taken to run at rates within one part in this many. */
    private static final long DRIFT_DIVISOR = 1000;

    private record Sample(long beganNanos, long sequence) {}

    /** A mirror's reading, and a time by this node's clock that is no later. */
    private record Pair(long generation, long theirs, long ours) {
        long toOurs(long reading) {
            return ours + (reading - theirs) - Math.abs(reading - theirs) / DRIFT_DIVISOR;
        }
    }

    private @Nullable Sample pending;
    private @Nullable Pair best;

    /** Records that no mark past this one had been stored when a read began. */
    void onLatest(Mark mark, long beganNanos) {
        if (pending == null || mark.sequence() <= pending.sequence()) {
            pending = new Sample(beganNanos, mark.sequence());
        }
    }

    void onMark(Mark mark, long nowNanos) {
        // A reading that would be in the future shows that this machine's clock has stood still, as in a suspension.
        if (best != null
                && best.generation() == mark.generation()
                && best.toOurs(mark.previousStoredNanos()) - nowNanos > 0) {
            best = null;
        }
        if (pending != null && mark.sequence() >= pending.sequence() + 2) {
            var next = new Pair(mark.generation(), mark.previousStoredNanos(), pending.beganNanos());
            if (best == null
                    || best.generation() != next.generation()
                    || next.ours() - best.toOurs(next.theirs()) > 0) {
                best = next;
            }
            pending = null;
        }
    }

    /** Returns a time by this node's clock that is no later than the moment, if its mirror's clock is known. */
    OptionalLong toOwn(Moment moment) {
        return best == null || best.generation() != moment.generation()
                ? OptionalLong.empty()
                : OptionalLong.of(best.toOurs(moment.nanos()));
    }
}
