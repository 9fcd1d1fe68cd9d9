package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.GraphKey;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The entries of every shard, bounded by the bytes of heap that they take. {@link EntryIndex} finds them and {@link
 * CachePartitions} pick which to evict. Any thread reads; only the role's loop writes and evicts.
 */
final class EntryStore {

    /** How many periods pass while the whole cache is replaced once. */
    private static final int PERIODS_PER_TURNOVER = 32;

    private final EntryIndex index = new EntryIndex();
    private final ClusterHolder cluster;
    private final CachePartitions partitions;
    /**
     * Caffeine is told only of an entry's first use in each period, because telling it costs more than the hit. Periods
     * are measured in entries added, since only additions cause evictions.
     */
    private volatile short period;

    private int addedInPeriod;
    private long evictions;

    EntryStore(ClusterHolder cluster, long bytesMax, Loop loop) {
        this.cluster = cluster;
        this.partitions =
                new CachePartitions(bytesMax, loop, (key, entry, cause) -> unindex(requireNonNull(key), entry));
    }

    @Nullable
    CacheEntry get(GraphKey key) {
        CacheEntry entry = index.get(key);
        if (entry != null && entry.isFirstUseIn(period)) {
            var unused = partitions.of(key).getIfPresent(key);
        }
        return entry;
    }

    /** Like {@link #get}, but does not count as a use. */
    @Nullable
    CacheEntry peek(GraphKey key) {
        return index.get(key);
    }

    @Nullable
    CacheEntry firstCandidate(GraphKey key) {
        return index.firstCandidate(key);
    }

    void put(GraphKey key, CacheEntry entry) {
        partitions.resizeFor(cluster.schema());
        int before = index.size();
        entry.isFirstUseIn((short) (period - 1));
        index.put(key, entry);
        if (index.size() > before && ++addedInPeriod > before / PERIODS_PER_TURNOVER) {
            addedInPeriod = 0;
            period = (short) (period + 1);
        }
        partitions.of(key).put(key, entry);
    }

    void remove(GraphKey key) {
        index.remove(key);
        partitions.of(key).invalidate(key);
    }

    Iterator<GraphKey> keys() {
        return partitions.keys();
    }

    long size() {
        return index.size();
    }

    long bytes() {
        return partitions.bytes();
    }

    long evictions() {
        return evictions;
    }

    long bytesMax() {
        return partitions.bytesMax();
    }

    private void unindex(GraphKey key, @Nullable CacheEntry evicted) {
        if (evicted != null && evicted.equals(index.get(key))) {
            evictions++;
            index.remove(key);
        }
    }
}
