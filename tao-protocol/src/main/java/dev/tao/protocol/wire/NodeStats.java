package dev.tao.protocol.wire;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** A node's figures, by {@link Stat#key}. Those of a later release are kept too, so that they can be shown. */
public record NodeStats(Map<String, Long> counters) {
    /** A {@link Stat#REPLICA_LAG_MS} of this or more means that the replicas have not been seen to catch up. */
    public static final long UNKNOWN_LAG_MS = TimeUnit.DAYS.toMillis(365);

    public static NodeStats of(Map<Stat, Long> figures) {
        Map<String, Long> byKey = new TreeMap<>();
        figures.forEach((stat, value) -> byKey.put(stat.key(), value));
        return new NodeStats(byKey);
    }

    public long get(Stat stat) {
        return counters.getOrDefault(stat.key(), 0L);
    }
}
