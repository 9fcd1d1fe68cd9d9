package dev.tao.node.cache;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the cache holds under one key. Once it is published, only its place in the order of eviction changes. */
abstract sealed class CacheEntry permits ObjectEntry, ListEntry, EdgeEntry {
    /** A byte array's header and its average padding. */
    static final int ARRAY_OVERHEAD_BYTES = 20;

    private static final int CACHE_LINE_BYTES = 64;
    private static final int LIST_TOUCHED_BYTES = 176;
    private static final int OBJECT_TOUCHED_BYTES = 1024;
    private static final int USES_MAX = 3;

    /** What a hit copies from. It is never empty. */
    final byte[] content;

    // The key and the validity are kept in the entry, since each further object would cost every hit a cache miss.
    private long id;
    private short type;
    private int generation;
    private long stamp;
    /** Reads that have not yet saved it from an eviction. Any thread writes it, and a lost write only misjudges one entry. */
    byte uses;

    /** The number of the {@link EntryQueue} that holds it, which alone uses the links. */
    byte queue;

    @Nullable
    CacheEntry older;

    @Nullable
    CacheEntry newer;

    CacheEntry(byte[] content) {
        this.content = content;
    }

    /** Returns the entry with a change applied, or null if it must be fetched again. */
    abstract @Nullable CacheEntry apply(Change.OfRow change, Schema schema);

    /** Returns how much heap the entry takes. */
    abstract int bytes();

    /** Returns the read that would fetch the entry again. */
    abstract Read source();

    /** Whether two entries of one key could both be correct at one position. */
    abstract boolean agreesWith(CacheEntry other);

    /** Reads fields from both ends of the entry, which may lie in two lines of the processor's cache. The result means nothing. */
    final int touchFields() {
        return generation + queue;
    }

    /** Reads what a hit is likely to copy: a list's first ten or so edges, or an object of the usual size. The result means nothing. */
    final int touchContent() {
        int last =
                Math.min(content.length, this instanceof ObjectEntry ? OBJECT_TOUCHED_BYTES : LIST_TOUCHED_BYTES) - 1;
        int sum = 0;
        for (int at = last; at >= 0; at -= CACHE_LINE_BYTES) {
            sum += content[at];
        }
        return sum;
    }

    /** Rebuilds the entry's key. */
    abstract GraphKey key();

    final long id() {
        return id;
    }

    final int type() {
        return type;
    }

    /** Objects and lists never share a type's number, so only edges need telling apart. */
    final boolean hasKey(GraphKey key) {
        return id == key.id()
                && type == key.typeIndex()
                && (key instanceof EdgeKey edge
                        ? this instanceof EdgeEntry entry && entry.id2() == edge.id2()
                        : !(this instanceof EdgeEntry));
    }

    /** Counts a read. A hot entry is soon at the maximum, and is then no longer written to. */
    final void onUsed() {
        byte seen = uses;
        if (seen < USES_MAX) {
            uses = (byte) (seen + 1);
        }
    }

    /** Called just before the entry is published. */
    final void markValid(GraphKey key, int inGeneration, long atStamp) {
        id = key.id();
        type = (short) key.typeIndex();
        generation = inGeneration;
        stamp = atStamp;
    }

    final int generation() {
        return generation;
    }

    /** Returns a stamp from which the entry is correct, up to its shard's position. */
    final long stamp() {
        return stamp;
    }

    /** Returns the entries that can be cached from a read's answer. A page from the middle of a list yields none. */
    static Map<GraphKey, CacheEntry> from(Read read, Answer answer) {
        return new HashMap<>(
                switch (read.kind()) {
                    case GET -> Map.of(read.key(), new ObjectEntry(((Answer.Objects) answer).found(), false));
                    case GET_ANY -> Map.of(read.key(), new ObjectEntry(((Answer.Objects) answer).found(), true));
                    case COUNT -> Map.of(read.key(), ListEntry.ofCount(((Answer.Length) answer).count()));
                    case RANGE -> fromRange((Read.Range) read, (Answer.Edges) answer);
                    case MEMBERS -> fromMembers((Read.Members) read, (Answer.Edges) answer);
                });
    }

    private static Map<GraphKey, CacheEntry> fromRange(Read.Range read, Answer.Edges page) {
        return read.window().isNewest()
                ? Map.of(read.key(), ListEntry.of(page.count(), ChunkedEdges.pack(page.edges())))
                : Map.of();
    }

    private static Map<GraphKey, CacheEntry> fromMembers(Read.Members read, Answer.Edges page) {
        Map<GraphKey, CacheEntry> entries = new HashMap<>();
        // An id that is missing from the page has no edge, unless the window or the limit could have excluded it.
        if (read.window().isNewest() && !page.more()) {
            read.id2s().forEach(id2 -> entries.put(read.key().edgeTo(id2), new EdgeEntry(id2, null)));
        }
        page.edges().forEach(edge -> entries.put(read.key().edgeTo(edge.id2()), new EdgeEntry(edge.id2(), edge)));
        return entries;
    }
}
