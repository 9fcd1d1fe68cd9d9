package dev.tao.node.cache;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One edge of a long list, or its absence. It has a key of its own so that it can be evicted by itself. */
final class EdgeEntry extends CacheEntry {
    private static final int OWN_BYTES = 64;
    private static final byte[] NO_CONTENT = {0};
    private static final int EDGE_BYTES = 56 + ARRAY_OVERHEAD_BYTES;

    private final long id2;
    private final @Nullable Edge edge;

    EdgeEntry(long id2, @Nullable Edge edge) {
        super(NO_CONTENT);
        this.id2 = id2;
        this.edge = edge;
    }

    @Nullable
    Edge edge() {
        return edge;
    }

    @Override
    CacheEntry apply(Change.OfRow change, Schema schema) {
        Row row = change.row();
        return new EdgeEntry(id2, row.deleted() ? null : Edge.of(id2, row));
    }

    @Override
    int bytes() {
        return OWN_BYTES + (edge == null ? 0 : EDGE_BYTES + edge.data().size());
    }

    @Override
    Read source() {
        return new Read.Members(key().list(), Window.newest(1), List.of(id2));
    }

    @Override
    EdgeKey key() {
        return new EdgeKey(id(), type(), id2);
    }

    long id2() {
        return id2;
    }

    @Override
    boolean agreesWith(CacheEntry other) {
        return Objects.equals(edge, ((EdgeEntry) other).edge);
    }
}
