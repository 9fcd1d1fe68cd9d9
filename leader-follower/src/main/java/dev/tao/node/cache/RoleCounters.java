package dev.tao.node.cache;

import dev.tao.protocol.wire.NodeStats;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** A role's counts of events, under the names in {@link NodeStats}. Safe on any thread. */
public final class RoleCounters {
    private final Map<String, LongAdder> byName = new ConcurrentHashMap<>();

    public void increment(String name) {
        add(name, 1);
    }

    public void add(String name, long events) {
        byName.computeIfAbsent(name, first -> new LongAdder()).add(events);
    }

    /** The counts so far, and 0 for those of {@code always} that have not begun. */
    public Map<String, Long> sums(String... always) {
        Map<String, Long> sums = new TreeMap<>();
        List.of(always).forEach(name -> sums.put(name, 0L));
        byName.forEach((name, adder) -> sums.put(name, adder.sum()));
        return sums;
    }
}
