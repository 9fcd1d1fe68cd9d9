package dev.tao.node.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalListener;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Partitions the cache's memory by type, as the schema says. Each partition has its own Caffeine cache to choose what
 * to evict, so a scan of one type cannot push out another's entries. Any thread may look up a partition; only the
 * role's loop changes them. After a schema change, entries stay where they are until they are evicted or written.
 */
final class CachePartitions {
    /**
     * The key, Caffeine's node, its hash table's node and slot, and shares of its frequency sketch and of the index.
     */
    private static final int OVERHEAD_BYTES = 32 + 40 + 32 + 8 + 12 + 12;

    private final long bytesMax;
    private final Supplier<Cache<GraphKey, CacheEntry>> factory;
    private final Cache<GraphKey, CacheEntry> common;

    /** Keyed by the first type that shares each partition. One that the schema has dropped is kept, with size 0. */
    private final Map<Integer, Cache<GraphKey, CacheEntry>> own = new TreeMap<>();

    private volatile List<Cache<GraphKey, CacheEntry>> byType = List.of();
    private int schemaVersion;

    CachePartitions(long bytesMax, Loop loop, RemovalListener<GraphKey, CacheEntry> onEvicted) {
        this.bytesMax = bytesMax;
        this.factory = () -> Caffeine.newBuilder()
                .maximumWeight(bytesMax)
                .<GraphKey, CacheEntry>weigher((key, entry) -> OVERHEAD_BYTES + entry.bytes())
                .evictionListener(onEvicted)
                .executor(loop)
                .build();
        this.common = factory.get();
    }

    Cache<GraphKey, CacheEntry> of(GraphKey key) {
        List<Cache<GraphKey, CacheEntry>> table = byType;
        return key.typeIndex() < table.size() ? table.get(key.typeIndex()) : common;
    }

    void resizeFor(Schema schema) {
        if (schema.version() == schemaVersion) {
            return;
        }
        schemaVersion = schema.version();
        List<Cache<GraphKey, CacheEntry>> table = new ArrayList<>(List.of(common));
        for (Type type : schema.types()) {
            table.add(
                    schema.arenaPercent(type) == 0
                            ? common
                            : own.computeIfAbsent(Schema.arenaOwner(type), first -> factory.get()));
        }
        byType = List.copyOf(table);
        own.forEach((type, partition) -> resize(partition, bytesMax * schema.arenaPercent(schema.type(type)) / 100));
        resize(common, bytesMax * (100 - schema.arenasPercent()) / 100);
    }

    /** Returns an iterator that tolerates concurrent changes, and may return a key twice. */
    Iterator<GraphKey> keys() {
        // Not flatMap, whose iterator would copy an arena's keys.
        return all().map(partition -> partition.asMap().keySet().stream())
                .reduce(Stream.empty(), Stream::concat)
                .iterator();
    }

    long bytes() {
        return all().mapToLong(partition -> evictionOf(partition).weightedSize().orElseThrow())
                .sum();
    }

    long bytesMax() {
        return bytesMax;
    }

    private Stream<Cache<GraphKey, CacheEntry>> all() {
        return Stream.concat(Stream.of(common), own.values().stream());
    }

    private static void resize(Cache<GraphKey, CacheEntry> partition, long bytes) {
        if (evictionOf(partition).getMaximum() != bytes) {
            evictionOf(partition).setMaximum(bytes);
        }
    }

    private static Policy.Eviction<GraphKey, CacheEntry> evictionOf(Cache<GraphKey, CacheEntry> partition) {
        return partition.policy().eviction().orElseThrow();
    }
}
