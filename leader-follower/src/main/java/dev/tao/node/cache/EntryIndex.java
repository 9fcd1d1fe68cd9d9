package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.GraphKey;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Iterator;
import java.util.Objects;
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
    private static final int PREFETCHED_PROBES_MAX = 4;

    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(CacheEntry[].class);

    @SuppressWarnings("VolatileArrayField") // Its elements are read and written through SLOT.
    private volatile @Nullable CacheEntry[] slots = new CacheEntry[SLOTS_MIN];

    private int size;

    @Nullable
    CacheEntry get(GraphKey key) {
        @Nullable CacheEntry[] table = slots;
        int mask = table.length - 1;
        for (int at = key.hashCode() & mask; ; at = (at + 1) & mask) {
            var entry = (CacheEntry) SLOT.getAcquire(table, at);
            if (entry == null || entry.hasKey(key)) {
                return entry;
            }
        }
    }

    /**
     * Looks for several keys in step, and reads what a hit on each is likely to copy. Each loop waits for one kind of memory access
     * and does little else, so that the processor overlaps many of them. The result means nothing.
     */
    int prefetch(GraphKey[] keys, int count) {
        @Nullable CacheEntry[] table = slots;
        int mask = table.length - 1;
        int[] places = new int[count];
        for (int i = 0; i < count; i++) {
            places[i] = keys[i].hashCode() & mask;
        }
        int sum = 0;
        boolean probing = true;
        for (int probe = 0; probing && probe < PREFETCHED_PROBES_MAX; probe++) {
            for (int at : places) {
                CacheEntry entry = table[at];
                sum += entry == null ? 0 : entry.touchFields();
            }
            probing = false;
            for (int i = 0; i < count; i++) {
                CacheEntry entry = table[places[i]];
                if (entry != null && !entry.hasKey(keys[i])) {
                    places[i] = (places[i] + 1) & mask;
                    probing = true;
                }
            }
        }
        for (int at : places) {
            CacheEntry entry = table[at];
            sum += entry == null ? 0 : entry.content.length;
        }
        for (int at : places) {
            CacheEntry entry = table[at];
            sum += entry == null ? 0 : entry.touchContent();
        }
        return sum;
    }

    /** Returns the entry that it replaced. */
    @Nullable
    CacheEntry put(GraphKey key, CacheEntry entry) {
        int at = slotOf(key, slots);
        CacheEntry old = slots[at];
        size += old == null ? 1 : 0;
        SLOT.setRelease(slots, at, entry);
        if (2 * size > slots.length) {
            resize(2 * slots.length);
        }
        return old;
    }

    /** Returns the entry that it removed. */
    @Nullable
    CacheEntry remove(GraphKey key) {
        @Nullable CacheEntry[] table = slots;
        int mask = table.length - 1;
        int hole = slotOf(key, table);
        CacheEntry removed = table[hole];
        if (removed == null) {
            return null;
        }
        // Entries that had to probe past the hole move back into it, so that no search ends there too early.
        for (int at = (hole + 1) & mask; table[at] != null; at = (at + 1) & mask) {
            CacheEntry entry = requireNonNull(table[at]);
            if (((at - entry.key().hashCode()) & mask) >= ((at - hole) & mask)) {
                SLOT.setRelease(table, hole, entry);
                hole = at;
            }
        }
        SLOT.setRelease(table, hole, (CacheEntry) null);
        if (8 * --size < table.length && table.length > SLOTS_MIN) {
            resize(table.length / 2);
        }
        return removed;
    }

    /**
     * Returns an iterator that tolerates changes, and may return a key twice. It walks backwards from a free slot, since a removal
     * moves entries backwards and never across one.
     */
    Iterator<GraphKey> keys() {
        @Nullable CacheEntry[] table = slots;
        int free = IntStream.range(0, table.length)
                .filter(at -> table[at] == null)
                .findFirst()
                .orElseThrow();
        return IntStream.range(0, table.length)
                .mapToObj(step -> table[(free - step) & (table.length - 1)])
                .filter(Objects::nonNull)
                .map(CacheEntry::key)
                .iterator();
    }

    int size() {
        return size;
    }

    private void resize(int length) {
        @Nullable CacheEntry[] resized = new CacheEntry[length];
        for (int at = 0; at < slots.length; at++) {
            CacheEntry entry = slots[at];
            if (entry != null) {
                resized[slotOf(entry.key(), resized)] = entry;
            }
        }
        slots = resized;
    }

    /** Where the key's entry is, or else the free slot where it would go. */
    private static int slotOf(GraphKey key, @Nullable CacheEntry[] table) {
        int mask = table.length - 1;
        for (int at = key.hashCode() & mask; ; at = (at + 1) & mask) {
            CacheEntry entry = table[at];
            if (entry == null || entry.hasKey(key)) {
                return at;
            }
        }
    }
}
