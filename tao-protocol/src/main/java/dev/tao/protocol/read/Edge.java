package dev.tao.protocol.read;

import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import java.util.Comparator;

/** One live edge of a list. */
public record Edge(long id2, long time, long version, Blob data) {
    /** What an edge adds to a page's size, apart from its fields. It is at least what the edge takes on the wire. */
    public static final int OVERHEAD_BYTES = 36;

    public static final Comparator<Edge> NEWEST_FIRST =
            Comparator.comparingLong(Edge::time).thenComparingLong(Edge::id2).reversed();

    public static Edge of(long id2, Row row) {
        return new Edge(id2, row.time(), row.version(), row.data());
    }

    public EdgeCursor cursor() {
        return new EdgeCursor(time, id2);
    }

    public int pageBytes() {
        return OVERHEAD_BYTES + data.size();
    }
}
