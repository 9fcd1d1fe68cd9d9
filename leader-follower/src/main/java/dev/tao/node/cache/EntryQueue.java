package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Entries in order of arrival, linked through their own fields, and the heap that they take. Confined to the role's loop. */
final class EntryQueue {
    /** An entry's share of the {@link EntryIndex} and of its arena's {@link GhostKeys}. */
    private static final int OVERHEAD_BYTES = 12 + 4;

    private final byte number;
    private @Nullable CacheEntry oldest;
    private @Nullable CacheEntry newest;
    private int size;
    private long bytes;

    EntryQueue(int number) {
        this.number = (byte) number;
    }

    static int weightOf(CacheEntry entry) {
        return OVERHEAD_BYTES + entry.bytes();
    }

    static int numberOf(CacheEntry entry) {
        return Byte.toUnsignedInt(entry.queue);
    }

    void add(CacheEntry entry) {
        link(newest, entry, null);
    }

    /** Puts an entry in the place of another. */
    void replace(CacheEntry old, CacheEntry entry) {
        CacheEntry older = old.older;
        CacheEntry newer = old.newer;
        forget(old);
        link(older, entry, newer);
    }

    void remove(CacheEntry entry) {
        join(entry.older, entry.newer);
        forget(entry);
    }

    CacheEntry removeOldest() {
        CacheEntry entry = requireNonNull(oldest);
        remove(entry);
        return entry;
    }

    int size() {
        return size;
    }

    long bytes() {
        return bytes;
    }

    private void link(@Nullable CacheEntry older, CacheEntry entry, @Nullable CacheEntry newer) {
        entry.queue = number;
        join(older, entry);
        join(entry, newer);
        size++;
        bytes += weightOf(entry);
    }

    /** The links are cleared, or a dead entry that the collector has not yet looked at would keep its neighbours alive. */
    private void forget(CacheEntry entry) {
        entry.older = null;
        entry.newer = null;
        size--;
        bytes -= weightOf(entry);
    }

    private void join(@Nullable CacheEntry older, @Nullable CacheEntry newer) {
        if (older == null) {
            oldest = newer;
        } else {
            older.newer = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.older = older;
        }
    }
}
