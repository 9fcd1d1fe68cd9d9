package dev.tao.client;

import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Window;
import dev.tao.schema.TaoException;
import java.util.List;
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
    private final List<ListName> excluded;

    private Range(
            int limit,
            boolean ascending,
            long high,
            long low,
            long pos,
            @Nullable String cursor,
            List<ListName> excluded) {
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
        this.excluded = excluded;
    }

    /**
     * Starts at the newest edge.
     *
     * @param limit the most to return
     * @return the range
     */
    public static Range newest(int limit) {
        return new Range(limit, false, Long.MAX_VALUE, Long.MIN_VALUE, 0, null, List.of());
    }

    /**
     * Starts at the oldest edge.
     *
     * @param limit the most to return
     * @return the range
     */
    public static Range oldest(int limit) {
        return new Range(limit, true, Long.MAX_VALUE, Long.MIN_VALUE, 0, null, List.of());
    }

    /**
     * Leaves out later edges.
     *
     * @param time the latest time, inclusive
     * @return a copy with this setting
     */
    public Range high(long time) {
        return new Range(limit, ascending, time, low, pos, cursor, excluded);
    }

    /**
     * Leaves out earlier edges.
     *
     * @param time the earliest time, inclusive
     * @return a copy with this setting
     */
    public Range low(long time) {
        return new Range(limit, ascending, high, time, pos, cursor, excluded);
    }

    /**
     * Skips edges. The cost grows with their number, so prefer a cursor for deep pages.
     *
     * @param skipped how many
     * @return a copy with this setting
     */
    public Range pos(long skipped) {
        return new Range(limit, ascending, high, low, skipped, cursor, excluded);
    }

    /**
     * Continues from a cursor, which already accounts for any {@link #pos}.
     *
     * @param next a {@link Page#next}, or null for the first page
     * @return a copy with this setting
     */
    public Range after(@Nullable String next) {
        return new Range(limit, ascending, high, low, pos, next, excluded);
    }

    /**
     * Leaves out the edges whose {@code id2} is in another list, beside those already left out. The page is still full, unless finding its edges takes half
     * of the deadline; it then ends early, with a {@code next}.
     *
     * @param id1 the id that owns the other list
     * @param atype its association type
     * @return a copy with this setting
     */
    public Range except(long id1, String atype) {
        return new Range(limit, ascending, high, low, pos, cursor, new ListName(id1, atype).addedTo(excluded));
    }

    List<ListName> excluded() {
        return excluded;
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

    Window windowWithoutCursor() {
        return new Window(high, low, ascending, null, pos, limit);
    }

    /**
     * Returns the cursor that continues a list from the middle of a page.
     *
     * @param assoc an edge that was returned
     * @return a cursor for {@link #after}
     */
    public String cursorAfter(Assoc assoc) {
        return Cursor.encode(assoc.id1(), assoc.atype(), ascending, new EdgeCursor(assoc.time(), assoc.id2()));
    }

    Window window(long id1, String atype) {
        return cursor == null
                ? windowWithoutCursor()
                : new Window(high, low, ascending, Cursor.decode(id1, atype, ascending, cursor), 0, limit);
    }
}
