package dev.tao.loadtest.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a read asks of an object or a list. */
public sealed interface ReadRequest {
    /** One object, or the edges to some ids. */
    record Among(List<Long> id2s) implements ReadRequest {
        public static final Among OBJECT = new Among(List.of(RowKey.NO_ID2));

        @Override
        public String toString() {
            return equals(OBJECT) ? "obj_get" : "assoc_get " + id2s;
        }
    }

    /** A list's length. */
    record Count() implements ReadRequest {
        @Override
        public String toString() {
            return "assoc_count";
        }
    }

    /**
     * A page of a list.
     *
     * @param after the last edge of the page before, if this one goes on from its cursor
     */
    record Span(boolean ascending, long low, long high, ReadEvent.@Nullable Shown after, int pos, int limit)
            implements ReadRequest {
        public static Span newest(int limit) {
            return new Span(false, Long.MIN_VALUE, Long.MAX_VALUE, null, 0, limit);
        }

        Span past(ReadEvent.Shown last) {
            return new Span(ascending, low, high, last, 0, limit);
        }

        boolean admits(ReadEvent.Shown edge) {
            return edge.value().time() >= low
                    && edge.value().time() <= high
                    && (after == null || precedes(after, edge));
        }

        boolean precedes(ReadEvent.Shown one, ReadEvent.Shown other) {
            int order = one.value().time() == other.value().time()
                    ? Long.compare(one.id2(), other.id2())
                    : Long.compare(one.value().time(), other.value().time());
            return ascending ? order < 0 : order > 0;
        }

        boolean coversList() {
            return low == Long.MIN_VALUE && high == Long.MAX_VALUE && after == null && pos == 0;
        }

        @Override
        public String toString() {
            return "assoc_range limit=" + limit + (ascending ? " order=asc" : "")
                    + (low == Long.MIN_VALUE ? "" : " low=" + low) + (high == Long.MAX_VALUE ? "" : " high=" + high)
                    + (after == null ? "" : " after=" + after) + (pos == 0 ? "" : " pos=" + pos);
        }
    }
}
