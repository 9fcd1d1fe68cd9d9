package dev.tao.protocol.read;

import dev.tao.protocol.Limits;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which edges of a list make a page: those from {@code low} to {@code high} that come after a cursor, skipping the
 * first {@code pos}, up to {@code limit} of them (at least 1) and {@link Limits#PAGE_BYTES}.
 */
public record Window(
        long high, long low, boolean ascending, @Nullable EdgeCursor after, long pos, int limit) {
    private static final int HIGH = 1;
    private static final int LOW = 2;
    private static final int ASCENDING = 4;
    private static final int AFTER = 8;
    private static final int POS = 16;

    public static Window newest(int limit) {
        return new Window(Long.MAX_VALUE, Long.MIN_VALUE, false, null, 0, limit);
    }

    /** Whether this is the start of the list, newest first, with no bound but the limit. */
    public boolean isNewest() {
        return flags() == 0;
    }

    /** Whether the window has a bound on time. */
    public boolean isTimed() {
        return (flags() & (HIGH | LOW)) != 0;
    }

    /** Returns the window of the same bounds and direction that starts after a cursor. */
    public Window continuedAfter(EdgeCursor cursor) {
        return new Window(high, low, ascending, cursor, 0, limit);
    }

    public Window withLimit(int most) {
        return new Window(high, low, ascending, after, pos, most);
    }

    /** Whether an edge is at or past the window's start, in the window's direction. */
    public boolean startsBy(long time, long id2) {
        return ascending
                ? time >= low && (after == null || EdgeCursor.newer(time, id2, after.time(), after.id2()))
                : time <= high && (after == null || EdgeCursor.newer(after.time(), after.id2(), time, id2));
    }

    /** Whether a time is past the window's end, in the window's direction. */
    boolean endsBefore(long time) {
        return ascending ? time > high : time < low;
    }

    /** Selects the page from some edges, which may be in any order. */
    public PageBuilder select(Collection<Edge> edges) {
        List<Edge> sorted = new ArrayList<>(edges);
        sorted.sort(ascending ? Edge.NEWEST_FIRST.reversed() : Edge.NEWEST_FIRST);
        var page = new PageBuilder(this);
        for (Edge edge : sorted) {
            if (!page.offer(edge)) {
                break;
            }
        }
        return page;
    }

    void write(ByteWriter out) {
        int flags = flags();
        out.u8(flags).varint(limit);
        if ((flags & HIGH) != 0) {
            out.signed(high);
        }
        if ((flags & LOW) != 0) {
            out.signed(low);
        }
        if (after != null) {
            out.signed(after.time()).varint(after.id2());
        }
        if (pos != 0) {
            out.varint(pos);
        }
    }

    static Window read(ByteReader in) {
        int flags = in.u8();
        if (flags > (HIGH | LOW | ASCENDING | AFTER | POS)) {
            throw new MalformedException("no window has the flags " + flags);
        }
        int limit = in.small();
        if (limit == 0) {
            throw new MalformedException("a page must have room for an edge");
        }
        return new Window(
                (flags & HIGH) == 0 ? Long.MAX_VALUE : in.signed(),
                (flags & LOW) == 0 ? Long.MIN_VALUE : in.signed(),
                (flags & ASCENDING) != 0,
                (flags & AFTER) == 0 ? null : new EdgeCursor(in.signed(), in.natural()),
                (flags & POS) == 0 ? 0 : in.natural(),
                limit);
    }

    private int flags() {
        return (high == Long.MAX_VALUE ? 0 : HIGH)
                | (low == Long.MIN_VALUE ? 0 : LOW)
                | (ascending ? ASCENDING : 0)
                | (after == null ? 0 : AFTER)
                | (pos == 0 ? 0 : POS);
    }
}
