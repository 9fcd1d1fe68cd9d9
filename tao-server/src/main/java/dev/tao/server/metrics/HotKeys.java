package dev.tao.server.metrics;

import dev.tao.protocol.shard.GraphKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The latest samples of a node's hits, from which the hottest keys are estimated. Safe on any thread. */
final class HotKeys {
    private static final int SAMPLES = 4096;
    private static final int SHOWN = 10;

    /** Among many cold keys, some are sampled a few times by chance, and their rates would be overstated many times. */
    private static final int KEY_SAMPLES_MIN = 8;

    private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Sample(GraphKey key, long atNanos) {}

    private final AtomicReferenceArray<@Nullable Sample> ring = new AtomicReferenceArray<>(SAMPLES);
    private final AtomicInteger taken = new AtomicInteger();

    void add(GraphKey key, long nowNanos) {
        ring.lazySet(Math.floorMod(taken.getAndIncrement(), SAMPLES), new Sample(key, nowNanos));
    }

    /** Returns the most sampled keys, hottest first, with their samples a second. */
    List<Map.Entry<GraphKey, Double>> hottest(long nowNanos) {
        Map<GraphKey, Integer> counts = new HashMap<>();
        long oldestNanos = 1;
        int recent = 0;
        for (int i = 0; i < SAMPLES; i++) {
            Sample sample = ring.get(i);
            if (sample != null && nowNanos - sample.atNanos() < WINDOW_NANOS) {
                counts.merge(sample.key(), 1, Integer::sum);
                oldestNanos = Math.max(oldestNanos, nowNanos - sample.atNanos());
                recent++;
            }
        }
        // On a busy node the ring holds less than the window.
        double seconds = (recent == SAMPLES ? oldestNanos : WINDOW_NANOS) / 1e9;
        return counts.entrySet().stream()
                .filter(key -> key.getValue() >= KEY_SAMPLES_MIN)
                .sorted(Map.Entry.<GraphKey, Integer>comparingByValue().reversed())
                .limit(SHOWN)
                .map(key -> Map.entry(key.getKey(), key.getValue() / seconds))
                .toList();
    }
}
