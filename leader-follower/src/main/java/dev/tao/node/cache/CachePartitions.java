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
 * The cache's bytes, parted as the schema says. Each part has a Caffeine of its own to pick what to evict, so a scan of one
 * type cannot push out another's entries. Any thread may ask for a part; only the role's loop changes them.
 *
 * <p>When the schema changes, entries stay where they are until they are evicted or written.
 */
final class CachePartitions {
    /** The key, Caffeine's node, its hash table's node and slot, and shares of its frequency sketch and of the index. */
    private static final int OVERHEAD_BYTES = 32 + 40 + 32 + 8 + 12 + 12;

    private final long bytesMax;
    private final Supplier<Cache<GraphKey, CacheEntry>> factory;
    private final Cache<GraphKey, CacheEntry> common;

    /** By the first type that shares each. One that the schema no longer has is kept, with no room. */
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

    void follow(Schema schema) {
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
        own.forEach((type, arena) -> resize(arena, bytesMax * schema.arenaPercent(schema.type(type)) / 100));
        resize(common, bytesMax * (100 - schema.arenasPercent()) / 100);
    }

    /** It tolerates any change, and may give a key twice. */
    Iterator<GraphKey> keys() {
        // Not flatMap, whose iterator would copy an arena's keys.
        return all().map(arena -> arena.asMap().keySet().stream())
                .reduce(Stream.empty(), Stream::concat)
                .iterator();
    }

    long bytes() {
        return all().mapToLong(arena -> evictionOf(arena).weightedSize().orElseThrow())
                .sum();
    }

    long bytesMax() {
        return bytesMax;
    }

    private Stream<Cache<GraphKey, CacheEntry>> all() {
        return Stream.concat(Stream.of(common), own.values().stream());
    }

    private static void resize(Cache<GraphKey, CacheEntry> arena, long bytes) {
        if (evictionOf(arena).getMaximum() != bytes) {
            evictionOf(arena).setMaximum(bytes);
        }
    }

    private static Policy.Eviction<GraphKey, CacheEntry> evictionOf(Cache<GraphKey, CacheEntry> arena) {
        return arena.policy().eviction().orElseThrow();
    }
}
