package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.wire.Stat;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;

/** The mixes that keep the database busy, beside plain MySQL. */
final class MissScenario {
    private static final double MISS_RATE = 0.04;
    private static final double MISS_RATE_TOLERANCE = 0.0075;
    private static final double FIRST_SHARE_LEFT_OUT = 0.3;
    private static final double SHARE_LEFT_OUT_MAX = 0.95;
    private static final int TRIES_MAX = 4;
    private static final Duration SETTLE = Duration.ofSeconds(10);
    private static final Duration PROBE = Duration.ofSeconds(3);

    private MissScenario() {}

    /** The {@code tao} mix, with caches shrunk until the follower's hit rate is about 96%. */
    static void smallCache(ScenarioContext context, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        try (var mix = new MixScenario(context, Workload.TAO)) {
            mix.readEverything();
            long wholeBytes = mix.tao().follower().stats().get(Stat.CACHE_BYTES);
            double leftOut = FIRST_SHARE_LEFT_OUT;
            for (int tries = 0; tries < TRIES_MAX; tries++) {
                long cacheBytes = (long) (wholeBytes * (1 - leftOut));
                json.put("whole_graph_cache_bytes", wholeBytes).put("cache_size_bytes", cacheBytes);
                mix.tao().restart(cacheBytes);
                mix.readEverything();
                mix.exercise(context.scale().time(SETTLE));
                double missRate = 1 - mix.exercise(context.scale().time(PROBE)).hitRate();
                context.environment().say("a cache of %,d KiB hits %.1f%%", cacheBytes >> 10, 100 * (1 - missRate));
                if (Math.abs(missRate - MISS_RATE) <= MISS_RATE_TOLERANCE) {
                    break;
                }
                // Misses grow about in step with the share of the graph that does not fit.
                leftOut = Math.min(SHARE_LEFT_OUT_MAX, leftOut * MISS_RATE / Math.max(missRate, MISS_RATE / 2));
            }
            describe(mix, json);
        }
    }

    /** LinkBench's mix is what a cache lets through, so the caches start empty and fill only by the mix itself. */
    static void linkbench(ScenarioContext context, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        try (var mix = new MixScenario(context, Workload.LINKBENCH)) {
            mix.tao().restart(mix.tao().follower().stats().get(Stat.CACHE_BYTES_MAX));
            describe(mix, json);
        }
    }

    private static void describe(MixScenario mix, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        MixScenario.Outcome outcome = mix.compare();
        MixScenario.Counters counters = outcome.counters();
        json.put("graph", mix.graph().describe())
                .put(
                        "per_cpu_second_vs_mysql",
                        Results.round(
                                outcome.tao().perCpuSecond() / outcome.mysql().perCpuSecond()))
                .put(
                        "per_second_vs_mysql",
                        Results.round(
                                outcome.tao().perSecond() / outcome.mysql().perSecond()));
        counters.putInto(json);
        json.put(
                        "leader_fills_per_miss",
                        Results.round((double) counters.leaderFills() / Math.max(1, counters.misses())))
                .put(
                        "database_selects_per_miss",
                        Results.round((double) counters.selects() / Math.max(1, counters.misses())));
        json.set("tao", outcome.tao().toJson());
        json.set("mysql", outcome.mysql().toJson());
    }
}
