package dev.tao.node.cache;

import java.util.function.Consumer;

/**
 * One part of the cache's memory, which evicts by S3-FIFO (Yang et al., SOSP 2023). Confined to the role's loop.
 *
 * <p>A new entry waits in a small queue. If it is read there, it moves on to the main queue; if not, it is evicted, so a scan
 * replaces only the small queue. A key that soon comes back goes straight to the main queue. There the oldest entry is evicted
 * unless it has been read, in which case it spends one use and starts again. A hit only counts a use in its entry, with no lock.
 */
final class Arena {
    /** An entry has one byte for its queue's number, and an arena has two queues. */
    static final int COUNT_MAX = 128;

    private static final int SMALL_QUEUE_DIVISOR = 10;

    /** Keeps one eviction from holding up the loop when nearly every entry has been read. */
    private static final int SPARED_MAX = 4096;

    private final EntryQueue small;
    private final EntryQueue main;
    private final GhostKeys ghosts = new GhostKeys();
    private final Consumer<CacheEntry> onEvicted;
    private long bytesMax;
    private boolean hasFilled;

    Arena(int number, Consumer<CacheEntry> onEvicted) {
        this.small = new EntryQueue(2 * number);
        this.main = new EntryQueue(2 * number + 1);
        this.onEvicted = onEvicted;
    }

    /** Returns the number of the arena that holds an entry. */
    static int numberOf(CacheEntry entry) {
        return EntryQueue.numberOf(entry) / 2;
    }

    void add(CacheEntry entry, int keyHash) {
        if (EntryQueue.weightOf(entry) > bytesMax) {
            onEvicted.accept(entry);
            return;
        }
        // Until the arena first fills, nothing competes for the main queue.
        boolean admitted = hasFilled ? ghosts.contains(keyHash) : isSmallQueueFull();
        (admitted ? main : small).add(entry);
        evictToFit();
    }

    /** Gives an entry the place and the uses of the one that it replaces. */
    void replace(CacheEntry old, CacheEntry entry) {
        if (EntryQueue.weightOf(entry) > bytesMax) {
            remove(old);
            onEvicted.accept(entry);
            return;
        }
        entry.uses = old.uses;
        queueOf(old).replace(old, entry);
        evictToFit();
    }

    void remove(CacheEntry entry) {
        queueOf(entry).remove(entry);
    }

    void resize(long bytes) {
        bytesMax = bytes;
        evictToFit();
    }

    long bytes() {
        return small.bytes() + main.bytes();
    }

    private void evictToFit() {
        while (bytes() > bytesMax) {
            hasFilled = true;
            onEvicted.accept(removeVictim());
        }
    }

    private CacheEntry removeVictim() {
        for (int spared = 0; ; spared++) {
            boolean fromSmall = isSmallQueueFull() || main.size() == 0;
            CacheEntry entry = (fromSmall ? small : main).removeOldest();
            byte uses = entry.uses;
            if (uses == 0 || spared == SPARED_MAX) {
                if (fromSmall) {
                    ghosts.add(entry.key().hashCode(), small.size() + main.size());
                }
                return entry;
            }
            entry.uses = (byte) (fromSmall ? 0 : uses - 1);
            main.add(entry);
        }
    }

    private boolean isSmallQueueFull() {
        return small.bytes() > bytesMax / SMALL_QUEUE_DIVISOR;
    }

    private EntryQueue queueOf(CacheEntry entry) {
        return EntryQueue.numberOf(entry) % 2 == 0 ? small : main;
    }
}
