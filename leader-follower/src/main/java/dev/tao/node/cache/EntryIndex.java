package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.GraphKey;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds an entry by its key in two memory accesses, where a hash map of nodes and key objects takes five. With more
 * lists than fit in the processor's cache, those accesses are most of what a hit costs.
 *
 * <p>It is an array with linear probing. One thread writes. A reader that races with a removal may overlook an entry,
 * which only sends it down the miss path; it never finds one that had been replaced before it began.
 */
final class EntryIndex {
    private static final int SLOTS_MIN = 64;

    private volatile AtomicReferenceArray<@Nullable CacheEntry> slots = new AtomicReferenceArray<>(SLOTS_MIN);
    private int size;

    @Nullable
    CacheEntry get(GraphKey key) {
        AtomicReferenceArray<@Nullable CacheEntry> table = slots;
        int mask = table.length() - 1;
        for (int at = key.hashCode() & mask; ; at = (at + 1) & mask) {
            CacheEntry entry = table.getAcquire(at);
            if (entry == null || entry.hasKey(key)) {
                return entry;
            }
        }
    }

    /** Returns the entry in a key's first slot without reading it, for prefetching. */
    @Nullable
    CacheEntry firstCandidate(GraphKey key) {
        AtomicReferenceArray<@Nullable CacheEntry> table = slots;
        return table.getPlain(key.hashCode() & (table.length() - 1));
    }

    /** Returns the entry that it replaced. */
    @Nullable
    CacheEntry put(GraphKey key, CacheEntry entry) {
        int at = slotOf(key, slots);
        CacheEntry old = slots.getPlain(at);
        size += old == null ? 1 : 0;
        slots.setRelease(at, entry);
        if (2 * size > slots.length()) {
            resize(2 * slots.length());
        }
        return old;
    }

    /** Returns the entry that it removed. */
    @Nullable
    CacheEntry remove(GraphKey key) {
        AtomicReferenceArray<@Nullable CacheEntry> table = slots;
        int mask = table.length() - 1;
        int hole = slotOf(key, table);
        CacheEntry removed = table.getPlain(hole);
        if (removed == null) {
            return null;
        }
        // Entries that had to probe past the hole move back into it, so that no search ends there too early.
        for (int at = (hole + 1) & mask; table.getPlain(at) != null; at = (at + 1) & mask) {
            CacheEntry entry = requireNonNull(table.getPlain(at));
            if (((at - entry.key().hashCode()) & mask) >= ((at - hole) & mask)) {
                table.setRelease(hole, entry);
                hole = at;
            }
        }
        table.setRelease(hole, null);
        if (8 * --size < table.length() && table.length() > SLOTS_MIN) {
            resize(table.length() / 2);
        }
        return removed;
    }

    /**
     * Returns an iterator that tolerates changes, and may return a key twice. It walks backwards from a free slot, since a removal
     * moves entries backwards and never across one.
     */
    Iterator<GraphKey> keys() {
        AtomicReferenceArray<@Nullable CacheEntry> table = slots;
        int free = IntStream.range(0, table.length())
                .filter(at -> table.getPlain(at) == null)
                .findFirst()
                .orElseThrow();
        return IntStream.range(0, table.length())
                .mapToObj(step -> table.getPlain((free - step) & (table.length() - 1)))
                .filter(Objects::nonNull)
                .map(CacheEntry::key)
                .iterator();
    }

    int size() {
        return size;
    }

    private void resize(int length) {
        var resized = new AtomicReferenceArray<@Nullable CacheEntry>(length);
        for (int at = 0; at < slots.length(); at++) {
            CacheEntry entry = slots.getPlain(at);
            if (entry != null) {
                resized.setPlain(slotOf(entry.key(), resized), entry);
            }
        }
        slots = resized;
    }

    /** Where the key's entry is, or else the free slot where it would go. */
    private static int slotOf(GraphKey key, AtomicReferenceArray<@Nullable CacheEntry> table) {
        int mask = table.length() - 1;
        for (int at = key.hashCode() & mask; ; at = (at + 1) & mask) {
            CacheEntry entry = table.getPlain(at);
            if (entry == null || entry.hasKey(key)) {
                return at;
            }
        }
    }
}
