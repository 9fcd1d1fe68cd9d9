package dev.tao.node.cache;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.EdgeRun;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list's count and its newest edges, with no gaps. If it holds all the edges it can answer any read of the list.
 * Otherwise a page beyond them needs a longer fill, or goes to the database.
 *
 * <p>Nearly every list is complete in one chunk, which tells its count and size. Only the others pay for the fields of a {@link LongList}.
 */
sealed class ListEntry extends CacheEntry implements CachedList {
    private static final int OWN_BYTES = 48;
    private static final int CHUNK_OVERHEAD_BYTES = 4 + ARRAY_OVERHEAD_BYTES;
    private static final int PACKED_BYTES_MAX = 2 * Limits.PAGE_BYTES;

    /** For more ids than this, decoding every edge once is cheaper than a look through the fingerprints for each. */
    private static final int PROBED_IDS_MAX = 16;

    private static final byte[] NO_EDGES = {0};

    /** The content is the first chunk, or a run of no edges if none is held. */
    private ListEntry(byte[] first) {
        super(first);
    }

    static ListEntry of(long count, byte[][] chunks) {
        byte[] first = chunks.length == 0 ? NO_EDGES : chunks[0];
        return ChunkedEdges.size(first) == count && chunks.length <= 1
                ? new ListEntry(first)
                : new LongList(count, first, chunks);
    }

    /** Returns an entry that holds none of the edges. */
    static ListEntry ofCount(long length) {
        return of(length, ChunkedEdges.NONE);
    }

    @Override
    public long count() {
        return held();
    }

    @Override
    public boolean lacks(long id2) {
        return isComplete() && find(id2) == null;
    }

    int held() {
        return ChunkedEdges.size(content);
    }

    int packedBytes() {
        return content.length;
    }

    boolean isComplete() {
        return held() == count();
    }

    /** Whether the edges are so large that a longer fill might not fit in one page. */
    boolean isHeavy() {
        return packedBytes() + held() * Edge.OVERHEAD_BYTES > Limits.PAGE_BYTES / 2;
    }

    /** Whether a newest-first window starts within what is held, or right behind it. */
    boolean adjoins(Window window) {
        EdgeCursor after = window.after();
        return window.pos() <= held()
                && (ChunkedEdges.endsWith(
                                chunks(),
                                (time, id2) -> window.startsBy(time, id2) || new EdgeCursor(time, id2).equals(after))
                        || window.startsBy(Long.MAX_VALUE, Long.MAX_VALUE));
    }

    /** Writes the window's page and returns true, or returns false if the page needs edges that are not held. */
    boolean writePage(Window window, ByteWriter out) {
        if (window.isNewest() && packedBytes() + held() * Edge.OVERHEAD_BYTES <= Limits.PAGE_BYTES) {
            return copyNewest(window.limit(), out);
        }
        Answer.Edges page = window.pos() >= count()
                ? new Answer.Edges(count(), List.of(), false)
                : window.ascending() ? pageUp(window) : pageDown(window);
        if (page != null) {
            page.write(out);
        }
        return page != null;
    }

    /** Returns the cached edge to an id. */
    @Nullable
    Edge find(long id2) {
        return ChunkedEdges.find(chunks(), id2);
    }

    /** Removes from {@code wanted} each id that has a cached edge, and adds that edge to {@code found}. */
    void find(Set<Long> wanted, List<Edge> found) {
        if (wanted.size() <= PROBED_IDS_MAX) {
            wanted.removeIf(id2 -> {
                Edge edge = find(id2);
                return edge != null && found.add(edge);
            });
            return;
        }
        for (byte[] chunk : chunks()) {
            for (EdgeRun run = ChunkedEdges.open(chunk); run.next(); ) {
                if (wanted.remove(run.id2())) {
                    found.add(run.take());
                }
            }
        }
    }

    @Override
    @Nullable
    CacheEntry apply(Change.OfRow change, Schema schema) {
        Row row = change.row();
        long id2 = ((EdgeKey) change.key()).id2();
        byte[][] chunks = chunks();
        byte[][] edited = change.oldTime().isPresent()
                ? ChunkedEdges.without(chunks, change.oldTime().getAsLong(), id2)
                : chunks;
        // An edge that sorts after the last cached one is left out, since uncached edges may lie between them.
        if (!row.deleted()
                && (isComplete()
                        || ChunkedEdges.endsWith(
                                edited, (lastTime, lastId2) -> EdgeCursor.newer(row.time(), id2, lastTime, lastId2)))) {
            edited = ChunkedEdges.with(edited, Edge.of(id2, row));
        }
        var next = of(change.count(), edited);
        boolean contradicted = next.held() > next.count() || (isComplete() && !next.isComplete());
        return contradicted
                ? null
                : next.trimmedTo(schema.assocType(change.key().type()).limit());
    }

    @Override
    int bytes() {
        return OWN_BYTES + (content == NO_EDGES ? 0 : ARRAY_OVERHEAD_BYTES + content.length);
    }

    @Override
    Read source() {
        return held() == 0 ? new Read.Count(key()) : new Read.Range(key(), Window.newest(held()));
    }

    @Override
    ListKey key() {
        return new ListKey(id(), type());
    }

    @Override
    boolean agreesWith(CacheEntry other) {
        var list = (ListEntry) other;
        int shared = Math.min(held(), list.held());
        return count() == list.count() && newest(shared).equals(list.newest(shared));
    }

    byte[][] chunks() {
        return content == NO_EDGES ? ChunkedEdges.NONE : new byte[][] {content};
    }

    private boolean copyNewest(int limit, ByteWriter out) {
        if (held() < limit && !isComplete()) {
            return false;
        }
        Answer.Edges.begin(count(), out);
        int size = Math.min(limit, held());
        for (int i = 0, left = size; left > 0; i++) {
            left -= ChunkedEdges.copyFirst(i == 0 ? content : chunks()[i], left, out);
        }
        Answer.Edges.end(size < count(), out);
        return true;
    }

    private Answer.@Nullable Edges pageDown(Window window) {
        byte[][] chunks = chunks();
        var page = new PageBuilder(window);
        int first = Math.max(0, ChunkedEdges.lastStartingWith(chunks, (time, id2) -> !window.startsBy(time, id2)));
        for (int i = first; i < chunks.length; i++) {
            EdgeRun run = ChunkedEdges.open(chunks[i]);
            // Past the first chunk every edge is past the window's start, so a position can skip chunks whole.
            if (i > first && page.skip(run.size())) {
                continue;
            }
            while (run.next()) {
                if (window.startsBy(run.time(), run.id2()) && !page.offer(run.take())) {
                    return new Answer.Edges(count(), page.edges(), page.more());
                }
            }
        }
        boolean restIsInWindow = page.isFull() && window.low() == Long.MIN_VALUE;
        return isComplete() || restIsInWindow ? new Answer.Edges(count(), page.edges(), !isComplete()) : null;
    }

    private Answer.@Nullable Edges pageUp(Window window) {
        byte[][] chunks = chunks();
        if (!isComplete() && !ChunkedEdges.endsWith(chunks, (time, id2) -> !window.startsBy(time, id2))) {
            return null;
        }
        var page = new PageBuilder(window);
        boolean open = true;
        for (int i = ChunkedEdges.lastStartingWith(chunks, window::startsBy); open && i >= 0; i--) {
            List<Edge> edges = ChunkedEdges.unpack(chunks[i]);
            for (int j = edges.size() - 1; open && j >= 0; j--) {
                open = page.offer(edges.get(j));
            }
        }
        return new Answer.Edges(count(), page.edges(), page.more());
    }

    private ListEntry trimmedTo(int limit) {
        byte[][] chunks = chunks();
        if (chunks.length < 2
                || (held() - ChunkedEdges.size(chunks[chunks.length - 1]) <= limit
                        && packedBytes() <= PACKED_BYTES_MAX)) {
            return this;
        }
        return of(count(), Arrays.copyOf(chunks, chunks.length - 1));
    }

    private List<Edge> newest(int size) {
        return Stream.of(chunks())
                .flatMap(chunk -> ChunkedEdges.unpack(chunk).stream())
                .limit(size)
                .toList();
    }

    /** A list of several chunks, or with edges that are not held. */
    private static final class LongList extends ListEntry {
        private static final int OWN_BYTES = 72;

        private final long count;
        private final byte[][] chunks;
        private final int held;
        private final int packedBytes;

        LongList(long count, byte[] first, byte[][] chunks) {
            super(first);
            this.count = count;
            this.chunks = chunks;
            int edges = 0;
            int bytes = 0;
            for (byte[] chunk : chunks) {
                edges += ChunkedEdges.size(chunk);
                bytes += chunk.length;
            }
            this.held = edges;
            this.packedBytes = bytes;
        }

        @Override
        public long count() {
            return count;
        }

        @Override
        int held() {
            return held;
        }

        @Override
        int packedBytes() {
            return packedBytes;
        }

        @Override
        byte[][] chunks() {
            return chunks;
        }

        @Override
        int bytes() {
            return OWN_BYTES
                    + (chunks.length == 0
                            ? 0
                            : ARRAY_OVERHEAD_BYTES + chunks.length * CHUNK_OVERHEAD_BYTES + packedBytes);
        }
    }
}
