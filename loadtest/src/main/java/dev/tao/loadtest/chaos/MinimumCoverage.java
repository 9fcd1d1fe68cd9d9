package dev.tao.loadtest.chaos;

import dev.tao.loadtest.history.CoverageCounter;
import dev.tao.loadtest.history.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** How much a run must check before its verdict means anything. Each method says what is lacking, if anything. */
final class MinimumCoverage {
    /**
     * Faults and a busy machine slow the load, but a phase that completes under one operation in this many proves
     * nothing.
     */
    private static final int SHORTFALL_FACTOR = 100;

    private static final List<CoverageCounter> OF_SCENARIOS = List.of(
            CoverageCounter.WRITES_ACROSS_SHARDS,
            CoverageCounter.TRANSFERS,
            CoverageCounter.NAMES_TAKEN,
            CoverageCounter.NAMES_LOOKED_UP,
            CoverageCounter.ENTRIES_CHECKED,
            CoverageCounter.LISTS_CHECKED,
            CoverageCounter.REFRESHES,
            CoverageCounter.EXPIRIES,
            CoverageCounter.CASCADES);

    /** A phase with this many acknowledged writes must have reached each of those. */
    private static final int WRITES_TO_REACH_SCENARIOS = 5000;

    /** Other faults may make the cluster refuse a move or a change of schema, but not this many with none accepted. */
    private static final int ORDERS_TO_HAVE_ONE_ACCEPTED = 8;

    private MinimumCoverage() {}

    /** For what was counted in a phase's time under faults. */
    static Optional<String> underFaults(Verdict counted, CheckedLoad.Pace pace, long lengthMs) {
        long reads = Math.max(1, least(pace.reads(), lengthMs));
        long simpleReads = least(pace.simpleReads(), lengthMs);
        long writes = Math.max(1, least(pace.writes(), lengthMs));
        return counted.shortfall(Map.of(
                CoverageCounter.READS_CHECKED, reads + simpleReads,
                CoverageCounter.READS_SIMPLE, simpleReads,
                CoverageCounter.READS_EXACT, (reads + simpleReads) / 2,
                CoverageCounter.READS_OF_LONG_LISTS, reads / 100,
                CoverageCounter.GATEWAY_CALLS, reads / 20,
                CoverageCounter.WRITES_ACKNOWLEDGED, writes,
                CoverageCounter.WRITES_DERIVED, writes / 20,
                CoverageCounter.WRITES_LARGE, writes / 100,
                CoverageCounter.QUERIES_CHECKED, reads / 500,
                CoverageCounter.CHANGES_CHECKED, writes));
    }

    /** For part of a phase. Only writes are counted, since one that is unanswered holds up the checking of all reads. */
    static Optional<String> inWindow(Verdict counted, CheckedLoad.Pace pace, long lengthMs) {
        return counted.shortfall(
                Map.of(CoverageCounter.WRITES_ACKNOWLEDGED, Math.max(1, least(pace.writes(), lengthMs))));
    }

    /** For a whole phase, once everything has been read back. */
    static Optional<String> ofScenarios(Verdict phase) {
        return phase.get(CoverageCounter.WRITES_ACKNOWLEDGED) < WRITES_TO_REACH_SCENARIOS
                ? Optional.empty()
                : phase.shortfall(OF_SCENARIOS.stream().collect(Collectors.toMap(counter -> counter, counter -> 1L)));
    }

    /** For a kind of fault that asks the cluster to do something, over a whole run. */
    static Optional<String> ofOrders(String kind, Map<String, Integer> countByKind, int accepted) {
        int ordered = countByKind.getOrDefault(kind, 0);
        return accepted > 0 || ordered < ORDERS_TO_HAVE_ONE_ACCEPTED
                ? Optional.empty()
                : Optional.of("the cluster refused " + kind + " all " + ordered + " times");
    }

    private static long least(int perSecond, long lengthMs) {
        return perSecond * lengthMs / 1000 / SHORTFALL_FACTOR;
    }
}
