package dev.tao.loadtest.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** When a fact reached one row, as a range of its shard's stamps that reads can only narrow. */
final class StampRange {
    static final long OPEN = Long.MAX_VALUE;

    final WrittenRow fact;

    /** It was not there before this stamp. */
    long earliest;

    /** From this stamp on, the row is this fact or outranks it. */
    long latest;

    /** The operation that proves {@link #latest}. */
    Event proof;

    /** The read with the highest stamp that showed it. */
    @Nullable
    ReadEvent lastShown;

    /** The other inverses that its transaction sent to this shard, which land with it. */
    List<StampRange> companions = List.of();

    StampRange(WrittenRow fact, long earliest, long latest) {
        this.fact = fact;
        this.earliest = earliest;
        this.latest = latest;
        this.proof = fact.write;
    }

    boolean isShownAtOrAfter(long stamp) {
        return lastShown != null && lastShown.stamp() >= stamp;
    }
}
