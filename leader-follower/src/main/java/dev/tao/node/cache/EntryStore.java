package dev.tao.node.cache;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.shard.GraphKey;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The entries of every shard, bounded by the bytes of heap that they take. {@link EntryIndex} finds them and {@link
 * Arenas} pick which to evict. Any thread reads; only the role's loop writes and evicts.
 */
final class EntryStore {

    private final EntryIndex index = new EntryIndex();
    private final ClusterHolder cluster;
    private final Arenas arenas;
    private long evictions;

    EntryStore(ClusterHolder cluster, long bytesMax) {
        this.cluster = cluster;
        this.arenas = new Arenas(bytesMax, this::onEvicted);
    }

    @Nullable
    CacheEntry get(GraphKey key) {
        CacheEntry entry = index.get(key);
        if (entry != null) {
            entry.onUsed();
        }
        return entry;
    }

    /** Like {@link #get}, but does not count as a use. */
    @Nullable
    CacheEntry peek(GraphKey key) {
        return index.get(key);
    }

    int prefetch(GraphKey[] keys, int count) {
        return index.prefetch(keys, count);
    }

    void put(GraphKey key, CacheEntry entry) {
        arenas.resizeFor(cluster.schema());
        arenas.put(key, index.put(key, entry), entry);
    }

    void remove(GraphKey key) {
        CacheEntry entry = index.remove(key);
        if (entry != null) {
            arenas.remove(entry);
        }
    }

    Iterator<GraphKey> keys() {
        return index.keys();
    }

    long size() {
        return index.size();
    }

    long bytes() {
        return arenas.bytes();
    }

    long evictions() {
        return evictions;
    }

    long bytesMax() {
        return arenas.bytesMax();
    }

    private void onEvicted(CacheEntry entry) {
        evictions++;
        index.remove(entry.key());
    }
}
