package dev.tao.node.expiry;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Window;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Repeated passes over a list of due times, each from the earliest time that may be left up to the present. A pass never turns back: a
 * time that it learns of on its way is left for the next. Times are in milliseconds since 1970.
 */
final class Sweep {
    static final long BEGINNING = Long.MIN_VALUE;
    static final int PAGE_ROWS_MAX = 128;

    private static final long NEVER = Long.MAX_VALUE;
    private static final int PAGE_ROWS_MIN = 16;

    final DueList list;

    /** Where the next pass starts. */
    private long nextMs = NEVER;

    /** Where the pass that is under way started, if there is one. */
    private long fromMs = NEVER;

    private @Nullable EdgeCursor after;
    private int pageRows = PAGE_ROWS_MIN;
    private long restsUntilNanos;
    private boolean isTaken;

    Sweep(DueList list, long nowNanos) {
        this.list = list;
        this.restsUntilNanos = nowNanos;
    }

    boolean isOfRetries() {
        return equals(list.retries);
    }

    /** Notes that the list may have a row of this time. */
    void include(long dueMs) {
        nextMs = Math.min(nextMs, dueMs);
    }

    /** Takes the turn to read a page, if one is called for. {@link #release} ends it. */
    boolean take(long nowMs, long nowNanos) {
        if (isTaken || nowNanos - restsUntilNanos < 0 || (fromMs == NEVER && nextMs > nowMs)) {
            return false;
        }
        isTaken = true;
        return true;
    }

    void release(long restsUntil) {
        isTaken = false;
        restsUntilNanos = restsUntil;
    }

    int pageRows() {
        return pageRows;
    }

    /** Returns the next page's window. It has no upper bound, since the first row that is not due says when to look again. */
    Window nextPage() {
        if (fromMs == NEVER) {
            fromMs = nextMs;
            nextMs = NEVER;
        }
        return new Window(Long.MAX_VALUE, fromMs, true, after, 0, pageRows);
    }

    /** Moves past a page, and returns whether the pass goes on. */
    boolean advance(Answer.Edges page, long nowMs) {
        List<Edge> entries = page.edges();
        entries.stream().filter(entry -> entry.time() > nowMs).findFirst().ifPresent(entry -> include(entry.time()));
        if (page.more() && entries.get(entries.size() - 1).time() <= nowMs) {
            after = entries.get(entries.size() - 1).cursor();
            return true;
        }
        after = null;
        fromMs = NEVER;
        return false;
    }

    /** Pages grow while their rows go, so that little is read in vain and little is tried that fails. */
    void onExpired(int rows) {
        pageRows = Math.max(PAGE_ROWS_MIN, Math.min(PAGE_ROWS_MAX, 2 * rows));
    }

    /** Returns how long ago the earliest row that is known to be left was due, or 0 if none is overdue. */
    long lagMs(long nowMs) {
        return LongStream.of(nextMs, after == null ? fromMs : after.time())
                .filter(dueMs -> dueMs != BEGINNING && dueMs < nowMs)
                .map(dueMs -> nowMs - Math.max(0, dueMs))
                .max()
                .orElse(0);
    }
}
