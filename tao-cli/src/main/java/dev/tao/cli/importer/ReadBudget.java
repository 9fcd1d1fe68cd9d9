package dev.tao.cli.importer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The rows a second that an import may write without hurting reads. It is told how long probes took while the import
 * rested and while it ran, and keeps each of a few percentiles near its resting value.
 */
final class ReadBudget {
    /** An import must end, however poorly reads fare for other reasons. */
    static final double RATE_MIN = 500;

    static final double RATE_MAX = 200_000;

    /** Short of the factor of 2 that is promised, as the probes are few. */
    private static final double SLOW_FACTOR = 1.5;

    private static final int RESTS_KEPT = 3;

    /** How much a prompt probe raises the rate, as a logarithm. */
    private static final double STEP = 0.001;

    /** Each is judged against its own kind. */
    enum Probe {
        /** Answered by a follower's cache. */
        HIT,
        /** Goes to a database, as a miss does. */
        DEEP
    }

    private record Timing(Probe probe, long nanos) {}

    /** A slow probe cuts its rate as much as the prompt ones that should come with it raise it, so it settles there. */
    private static final class Percentile {
        final double slowShare;
        final Map<Probe, Double> slowNanos = new EnumMap<>(Probe.class);
        double rate = RATE_MIN;

        Percentile(double slowShare) {
            this.slowShare = slowShare;
        }

        void learn(Probe probe, long[] sorted) {
            slowNanos.put(probe, SLOW_FACTOR * sorted[(int) ((sorted.length - 1) * (1 - slowShare))]);
        }

        void add(Probe probe, long nanos) {
            boolean slow = nanos > slowNanos.getOrDefault(probe, Double.POSITIVE_INFINITY);
            double factor = Math.exp(slow ? -STEP * (1 - slowShare) / slowShare : STEP);
            rate = Math.max(RATE_MIN, Math.min(RATE_MAX, rate * factor));
        }
    }

    /** One stall during a rest inflates the 99th, which is the one promised. The 90th is steadier, and moves first. */
    private final List<Percentile> percentiles = List.of(new Percentile(0.01), new Percentile(0.1));

    private final Deque<List<Timing>> rests = new ArrayDeque<>();
    private List<Timing> rest = new ArrayList<>();
    private boolean warm;

    double rowsPerSecond() {
        return percentiles.stream().mapToDouble(each -> each.rate).min().orElseThrow();
    }

    void addResting(Probe probe, long nanos) {
        rest.add(new Timing(probe, nanos));
    }

    void addRunning(Probe probe, long nanos) {
        if (!rest.isEmpty()) {
            endRest();
        }
        percentiles.forEach(each -> each.add(probe, nanos));
    }

    private void endRest() {
        rests.add(rest);
        rest = new ArrayList<>();
        // The first rest also timed this process warming up, so it serves only until there is another.
        if (rests.size() > (warm ? RESTS_KEPT : 1)) {
            rests.remove();
            warm = true;
        }
        for (Probe probe : Probe.values()) {
            long[] sorted = rests.stream()
                    .flatMap(List::stream)
                    .filter(timing -> timing.probe == probe)
                    .mapToLong(Timing::nanos)
                    .sorted()
                    .toArray();
            if (sorted.length > 0) {
                percentiles.forEach(each -> each.learn(probe, sorted));
            }
        }
    }
}
