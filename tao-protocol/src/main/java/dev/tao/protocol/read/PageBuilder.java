package dev.tao.protocol.read;

import dev.tao.protocol.Limits;
import java.util.ArrayList;
import java.util.List;

/** Collects a window's page from edges offered in the window's order. The one definition of where a page ends. */
public final class PageBuilder {
    private final Window window;
    private final List<Edge> edges = new ArrayList<>();
    private long skipped;
    private int bytes;
    private boolean more;

    public PageBuilder(Window window) {
        this.window = window;
    }

    /** Returns false once the page is complete and no later edge matters. */
    public boolean offer(Edge edge) {
        if (window.endsBefore(edge.time())) {
            return false;
        }
        if (!window.startsBy(edge.time(), edge.id2())) {
            return true;
        }
        if (skipped < window.pos()) {
            skipped++;
            return true;
        }
        bytes += edge.pageBytes();
        more = isFull() || bytes > Limits.PAGE_BYTES;
        if (!more) {
            edges.add(edge);
        }
        return !more;
    }

    /** Skips {@code count} edges that are past the window's start, if its {@code pos} skips them all. Returns whether it did. */
    public boolean skip(int count) {
        boolean all = window.pos() - skipped >= count;
        skipped += all ? count : 0;
        return all;
    }

    public boolean isFull() {
        return edges.size() == window.limit();
    }

    public List<Edge> edges() {
        return edges;
    }

    /** Whether an edge in the window was offered that did not fit. */
    public boolean more() {
        return more;
    }
}
