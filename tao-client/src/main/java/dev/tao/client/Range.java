package dev.tao.client;

import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Window;
import dev.tao.schema.TaoException;
import org.jspecify.annotations.Nullable;

/** Which part of a list to read. Immutable: {@code Range.newest(20).after(page.next())}. */
public final class Range {
    /** As much of the list as one reply may hold, newest first. */
    public static final Range ALL = newest(Integer.MAX_VALUE);

    private final int limit;
    private final boolean ascending;
    private final long high;
    private final long low;
    private final long pos;
    private final @Nullable String cursor;

    private Range(int limit, boolean ascending, long high, long low, long pos, @Nullable String cursor) {
        checkLimit(limit);
        if (pos < 0) {
            throw TaoException.invalid("pos must be at least 0, not " + pos);
        }
        this.limit = limit;
        this.ascending = ascending;
        this.high = high;
        this.low = low;
        this.pos = pos;
        this.cursor = cursor;
    }

    public static Range newest(int limit) {
        return new Range(limit, false, Long.MAX_VALUE, Long.MIN_VALUE, 0, null);
    }

    public static Range oldest(int limit) {
        return new Range(limit, true, Long.MAX_VALUE, Long.MIN_VALUE, 0, null);
    }

    /** Only edges of this time or earlier. */
    public Range high(long time) {
        return new Range(limit, ascending, time, low, pos, cursor);
    }

    /** Only edges of this time or later. */
    public Range low(long time) {
        return new Range(limit, ascending, high, time, pos, cursor);
    }

    /** Skips this many edges. It costs what it skips, so prefer a cursor for deep pages. */
    public Range pos(long skipped) {
        return new Range(limit, ascending, high, low, skipped, cursor);
    }

    /** Goes on from a {@link Page#next}, which already accounts for any {@link #pos}; null starts at the beginning. */
    public Range after(@Nullable String next) {
        return new Range(limit, ascending, high, low, pos, next);
    }

    static void checkLimit(int limit) {
        if (limit < 1) {
            throw TaoException.invalid("limit must be at least 1, not " + limit);
        }
    }

    @Nullable
    String cursor() {
        return cursor;
    }

    /** The window without the cursor. */
    Window unplaced() {
        return new Window(high, low, ascending, null, pos, limit);
    }

    /** The cursor that goes on past an edge that this range returned. */
    public String cursorAfter(Assoc assoc) {
        return Cursor.encode(assoc.id1(), assoc.atype(), ascending, new EdgeCursor(assoc.time(), assoc.id2()));
    }

    Window window(long id1, String atype) {
        return cursor == null
                ? unplaced()
                : new Window(high, low, ascending, Cursor.decode(id1, atype, ascending, cursor), 0, limit);
    }
}
