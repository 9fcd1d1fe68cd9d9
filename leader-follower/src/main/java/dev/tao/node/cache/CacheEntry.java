package dev.tao.node.cache;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the cache holds under one key. Immutable once published. */
abstract sealed class CacheEntry permits ObjectEntry, ListEntry, EdgeEntry {
    /** A byte array's header and its average padding. */
    static final int ARRAY_OVERHEAD_BYTES = 20;

    private static final int CACHE_LINE_BYTES = 64;

    // The key and the validity are kept in the entry, since each further object would cost every hit a cache miss.
    private long id;
    private short type;
    private int generation;
    private long stamp;
    /** Written by any thread with no ordering; a lost write only reports one more use. */
    private short lastUsedPeriod;

    /** The entry after a change that concerns it, or null if only a refill can tell. */
    abstract @Nullable CacheEntry apply(Change change, Schema schema);

    /** The heap that it takes. */
    abstract int bytes();

    /** The read that would fetch it again. */
    abstract Read source();

    /** Whether two entries of one key could both be true at one position. */
    abstract boolean agreesWith(CacheEntry other);

    /** Reads the start of what a hit would copy, to bring it into the processor's cache. The result means nothing. */
    int touch() {
        return 0;
    }

    static int touch(byte[] bytes) {
        return bytes.length == 0
                ? 0
                : bytes[Math.min(bytes.length - 1, CACHE_LINE_BYTES)]
                        + bytes[Math.min(bytes.length - 1, 2 * CACHE_LINE_BYTES)];
    }

    /** The {@code id2} of its key. */
    long id2() {
        return Key.NO_ID2;
    }

    final Key key() {
        return new Key(id, type, id2());
    }

    final boolean hasKey(Key key) {
        return id == key.id() && type == key.type() && id2() == key.id2();
    }

    final boolean isFirstUseIn(short period) {
        if (lastUsedPeriod == period) {
            return false;
        }
        lastUsedPeriod = period;
        return true;
    }

    /** Called just before the entry is published. */
    final void markValid(Key key, int inGeneration, long atStamp) {
        id = key.id();
        type = (short) key.type();
        generation = inGeneration;
        stamp = atStamp;
    }

    final int generation() {
        return generation;
    }

    /** A stamp at which it was true, as it is from then up to its shard's position. */
    final long stamp() {
        return stamp;
    }

    /** The entries that a read's answer proves. A page from inside a list proves none. */
    static Map<Key, CacheEntry> provenBy(Read read, Answer answer) {
        Map<Key, CacheEntry> entries = new HashMap<>();
        Key key = read.key();
        if (answer instanceof Answer.Objects objects) {
            entries.put(key, new ObjectEntry(objects.found(), key.type() == Key.ANY_TYPE));
            return entries;
        }
        var page = (Answer.Edges) answer;
        if (read instanceof Read.Members members) {
            if (members.window().isNewest() && !page.more()) {
                members.id2s()
                        .forEach(id2 -> entries.put(new Key(key.id(), key.type(), id2), new EdgeEntry(id2, null)));
            }
            page.edges()
                    .forEach(edge ->
                            entries.put(new Key(key.id(), key.type(), edge.id2()), new EdgeEntry(edge.id2(), edge)));
        } else if (((Read.Range) read).window().isNewest()) {
            entries.put(key, new ListEntry(page.count(), ChunkedEdges.pack(page.edges())));
        }
        return entries;
    }
}
