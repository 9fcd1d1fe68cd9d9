package dev.tao.loadtest.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * An endless series of faults that depends only on the seed. Kinds are drawn without replacement, so each occurs once
 * before any repeats. Faults overlap, unless they hold the same process or link.
 */
final class FaultSchedule {
    /** From well inside a lease to well past it, and past the drivers' time-outs. */
    private static final long LENGTH_MS_MIN = 300;

    private static final long LENGTH_MS_MAX = 7_000;

    /** Time for a process to start again, so that the next fault finds something to hit. */
    private static final long REST_MS = 2_000;

    /** A fault and its times, counted from the start of the load. */
    record Entry(Fault.Kind kind, Fault fault, long beginMs, long endMs) {}

    private final List<Fault.Kind> kinds;
    private final long gapMs;
    private final Random random;
    private final List<Fault.Kind> remaining = new ArrayList<>();
    private final Map<Object, Long> freeAtMs = new HashMap<>();
    private long lastBeginMs;

    /** {@code gapMs} is the average time from one fault's beginning to the next. */
    FaultSchedule(List<Fault.Kind> kinds, long gapMs, long seed) {
        this.gapMs = gapMs;
        this.kinds = kinds;
        // Random's first draws are alike for seeds that are close.
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    boolean includes(String kindName) {
        return kinds.stream().anyMatch(kind -> kind.name().equals(kindName));
    }

    Entry next() {
        if (remaining.isEmpty()) {
            remaining.addAll(kinds);
        }
        Fault.Kind kind = remaining.remove(random.nextInt(remaining.size()));
        Fault fault = kind.draw().apply(random);
        long beginMs = lastBeginMs + random.nextLong(gapMs / 10, 2 * gapMs - gapMs / 10);
        for (Object held : fault.holds()) {
            beginMs = Math.max(beginMs, freeAtMs.getOrDefault(held, 0L));
        }
        long endMs = beginMs + random.nextLong(LENGTH_MS_MIN, LENGTH_MS_MAX);
        fault.holds().forEach(held -> freeAtMs.put(held, endMs + REST_MS));
        lastBeginMs = beginMs;
        return new Entry(kind, fault, beginMs, endMs);
    }
}
