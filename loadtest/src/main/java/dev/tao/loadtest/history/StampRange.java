package dev.tao.loadtest.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** When a write was stored in one row, as a range of that shard's stamps. Reads can only narrow it. */
final class StampRange {
    static final long OPEN = Long.MAX_VALUE;

    final RowKey rowKey;
    final WrittenRow written;

    /** The write was not stored before this stamp. */
    long earliest;

    /** From this stamp on, the row is this write or outranks it. */
    long latest;

    /** The operation that proves {@link #latest}. */
    Event proof;

    /** The read with the highest stamp that showed it. */
    @Nullable
    ReadEvent lastShown;

    /** The rows that one shard of its transaction stored here or sent here, which are all stored at one stamp. */
    List<StampRange> companions = List.of();

    StampRange(RowKey rowKey, WrittenRow written, long earliest, long latest) {
        this.rowKey = rowKey;
        this.written = written;
        this.earliest = earliest;
        this.latest = latest;
        this.proof = written.write;
    }

    boolean isShownAtOrAfter(long stamp) {
        return lastShown != null && lastShown.stamp() >= stamp;
    }
}
