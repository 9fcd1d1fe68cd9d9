package dev.tao.node.counters;

import dev.tao.protocol.wire.Stat;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** A role's counts of events. Safe on any thread. */
public final class RoleCounters {
    private final Map<Stat, LongAdder> counts = new ConcurrentHashMap<>();

    public void increment(Stat stat) {
        add(stat, 1);
    }

    public void add(Stat stat, long events) {
        counts.computeIfAbsent(stat, first -> new LongAdder()).add(events);
    }

    /** Returns the counts so far, with 0 for those of {@code always} that have had no event. */
    public Map<Stat, Long> sums(Stat... always) {
        Map<Stat, Long> sums = new EnumMap<>(Stat.class);
        List.of(always).forEach(stat -> sums.put(stat, 0L));
        counts.forEach((stat, adder) -> sums.put(stat, adder.sum()));
        return sums;
    }
}
