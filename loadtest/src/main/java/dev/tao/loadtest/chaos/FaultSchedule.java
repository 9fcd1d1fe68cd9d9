package dev.tao.loadtest.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * An endless series of faults that depends on the seed alone. Kinds are dealt like cards, so that each has come once
 * before any comes again. Faults overlap, unless they hold the same thing.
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
    private final List<Fault.Kind> deck = new ArrayList<>();
    private final Map<Object, Long> freeAtMs = new HashMap<>();
    private long lastBeginMs;

    /** {@code gapMs} is the average time from one fault's beginning to the next. */
    FaultSchedule(List<Fault.Kind> kinds, long gapMs, long seed) {
        this.gapMs = gapMs;
        this.kinds = kinds;
        // Random's first draws are alike for seeds that are close.
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    boolean deals(String kindName) {
        return kinds.stream().anyMatch(kind -> kind.name().equals(kindName));
    }

    Entry next() {
        if (deck.isEmpty()) {
            deck.addAll(kinds);
        }
        Fault.Kind kind = deck.remove(random.nextInt(deck.size()));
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
