package dev.tao.node.counters;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Numbered counts for the hit path, where an atomic instruction would wait for the memory reads that a batch overlaps.
 * Each thread has its own, so it suits a few long-lived threads. Any thread may sum them, and may miss the latest.
 */
public final class StripedCounters {
    private static final int PAGE = 256;

    private final List<long[][]> ofEveryThread = new CopyOnWriteArrayList<>();

    @SuppressWarnings("ThreadLocalUsage") // A process has one or two nodes.
    private final ThreadLocal<long[][]> own;

    public StripedCounters(int size) {
        own = ThreadLocal.withInitial(() -> {
            long[][] pages = new long[size / PAGE + 1][];
            ofEveryThread.add(pages);
            return pages;
        });
    }

    /** Returns the calling thread's own count. */
    public long increment(int index) {
        long[][] pages = own.get();
        if (pages[index / PAGE] == null) {
            pages[index / PAGE] = new long[PAGE];
        }
        return ++pages[index / PAGE][index % PAGE];
    }

    public long sum(int index) {
        long sum = 0;
        for (long[][] pages : ofEveryThread) {
            long[] page = pages[index / PAGE];
            sum += page == null ? 0 : page[index % PAGE];
        }
        return sum;
    }
}
