package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.GraphKey;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides the cache's memory by type, as the schema says. Each {@link Arena} chooses what to evict by itself, so a scan of one
 * type cannot push out another's entries. After a schema change, entries stay where they are until they are evicted or written.
 * Confined to the role's loop.
 */
final class Arenas {
    private static final int COMMON = 0;

    private final long bytesMax;
    private final Consumer<CacheEntry> onEvicted;
    private final @Nullable Arena[] arenas = new Arena[Arena.COUNT_MAX];

    /** The number of each declared arena, by the first type that shares it. */
    private final Map<Integer, Integer> numberByOwner = new TreeMap<>();

    private int[] numberByType = {};
    private int schemaVersion;

    Arenas(long bytesMax, Consumer<CacheEntry> onEvicted) {
        this.bytesMax = bytesMax;
        this.onEvicted = onEvicted;
        arena(open()).resize(bytesMax);
    }

    /** Adds an entry, in place of its key's last one if there was one. */
    void put(GraphKey key, @Nullable CacheEntry old, CacheEntry entry) {
        int number = key.typeIndex() < numberByType.length ? numberByType[key.typeIndex()] : COMMON;
        if (old != null && Arena.numberOf(old) == number) {
            arena(number).replace(old, entry);
            return;
        }
        if (old != null) {
            remove(old);
        }
        arena(number).add(entry, key.hashCode());
    }

    void remove(CacheEntry entry) {
        arena(Arena.numberOf(entry)).remove(entry);
    }

    void resizeFor(Schema schema) {
        if (schema.version() == schemaVersion) {
            return;
        }
        schemaVersion = schema.version();
        for (int owner : List.copyOf(numberByOwner.keySet())) {
            if (schema.arenaPercent(schema.type(owner)) == 0) {
                close(requireNonNull(numberByOwner.remove(owner)));
            }
        }
        numberByType = new int[schema.lastNumber() + 1];
        for (Type type : schema.types()) {
            if (schema.arenaPercent(type) > 0) {
                int number = numberByOwner.computeIfAbsent(Schema.arenaOwner(type), owner -> open());
                numberByType[type.number()] = number;
                arena(number).resize(bytesMax * schema.arenaPercent(type) / 100);
            }
        }
        arena(COMMON).resize(bytesMax * (100 - schema.arenasPercent()) / 100);
    }

    long bytes() {
        return Stream.of(arenas)
                .filter(Objects::nonNull)
                .mapToLong(Arena::bytes)
                .sum();
    }

    long bytesMax() {
        return bytesMax;
    }

    /** A number is always free, since each arena takes at least 1%. */
    private int open() {
        int number = Arrays.asList(arenas).indexOf(null);
        arenas[number] = new Arena(number, onEvicted);
        return number;
    }

    private void close(int number) {
        arena(number).resize(0);
        arenas[number] = null;
    }

    private Arena arena(int number) {
        return requireNonNull(arenas[number]);
    }
}
