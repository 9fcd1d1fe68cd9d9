package dev.tao.loadtest.compare;

import static dev.tao.loadtest.compare.Ratio.LINKBENCH_4_VS_LOOKASIDE;
import static dev.tao.loadtest.compare.Ratio.LINKBENCH_VS_LOOKASIDE;
import static dev.tao.loadtest.compare.Ratio.MIX_VS_LOOKASIDE;
import static dev.tao.loadtest.compare.Ratio.SMALL_CACHE_VS_LOOKASIDE;
import static dev.tao.loadtest.compare.Ratio.TAO_MIX_VS_MYSQL;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.PlainStore;
import dev.tao.loadtest.compare.stores.PlainTables;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.wire.ReadResponse;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The steps of the ratios that run a {@link Mix}. */
final class MixScenarios implements AutoCloseable {
    private static final Duration RUN = Duration.ofSeconds(2);
    private static final Duration WRITES_WARM_UP = Duration.ofSeconds(12);
    private static final Duration MIX_WARM_UP = Duration.ofSeconds(5);
    private static final Duration MIX_COMPILING_MAX = Duration.ofSeconds(20);
    private static final Duration LINKBENCH_COMPILING_MAX = Duration.ofSeconds(8);
    private static final Duration LINKBENCH_WARM_UP = Duration.ofSeconds(18);
    private static final int FEW_IN_FLIGHT = 4;

    private final ScenarioContext context;
    private final TaoCluster tao;
    private final MysqlServer mysql;

    private final Map<Workload, Mix> mixes = new EnumMap<>(Workload.class);

    MixScenarios(ScenarioContext context, TaoCluster tao, MysqlServer mysql) {
        this.context = context;
        this.tao = tao;
        this.mysql = mysql;
    }

    /** The workloads whose graphs the cluster must have. */
    static List<Workload> wanted(ScenarioContext context) {
        List<Workload> wanted = new ArrayList<>();
        if (context.wants(LINKBENCH_VS_LOOKASIDE, LINKBENCH_4_VS_LOOKASIDE)) {
            wanted.add(Workload.LINKBENCH);
        }
        if (context.wants(MIX_VS_LOOKASIDE, TAO_MIX_VS_MYSQL, SMALL_CACHE_VS_LOOKASIDE)) {
            wanted.add(Workload.TAO);
        }
        return wanted;
    }

    void warm() throws IOException, SQLException, InterruptedException {
        for (Workload workload : wanted(context)) {
            var mix = new Mix(context, tao, load(workload.label(), workload), workload);
            mixes.put(workload, mix);
            if (workload == Workload.LINKBENCH) {
                // This mix is what a cache lets through, so the caches are filled only by the mix itself.
                mix.warm(Mix.IN_FLIGHT, LINKBENCH_WARM_UP);
            } else if (wantsWarmMix()) {
                mix.readEverything();
                mix.warmWrites(WRITES_WARM_UP);
                // Those writes deleted the peer's entries.
                mix.readEverything();
                mix.warm(Mix.IN_FLIGHT, MIX_WARM_UP);
            }
        }
    }

    /** The small cache comes last, since it restarts the nodes. */
    void measure() throws IOException, SQLException, InterruptedException {
        Mix linkbench = mixes.get(Workload.LINKBENCH);
        Mix mix = mixes.get(Workload.TAO);
        Map<String, Mix> measured = new LinkedHashMap<>();
        if (linkbench != null) {
            measureLinkbench(linkbench);
            measured.put("linkbench", linkbench);
        }
        if (mix != null && wantsWarmMix()) {
            measureWarmMix(mix);
            measured.put("mix", mix);
        }
        check(measured);
        if (!measured.isEmpty() && context.wants(WrongEntries.NAME)) {
            WrongEntries.killLeader(context, tao, measured);
        }
        if (mix != null && context.wants(SMALL_CACHE_VS_LOOKASIDE)) {
            measureSmallCache(mix);
        }
    }

    @Override
    public void close() throws IOException {
        for (Mix mix : mixes.values()) {
            mix.close();
        }
    }

    private boolean wantsWarmMix() {
        return context.wants(MIX_VS_LOOKASIDE, TAO_MIX_VS_MYSQL);
    }

    private void measureLinkbench(Mix mix) throws IOException, SQLException, InterruptedException {
        if (context.wants(LINKBENCH_VS_LOOKASIDE)) {
            mix.warmUntilCompiled(Mix.IN_FLIGHT, LINKBENCH_COMPILING_MAX);
            add(LINKBENCH_VS_LOOKASIDE, mix.time("linkbench", Mix.IN_FLIGHT, RUN, List.of()));
        }
        if (context.wants(LINKBENCH_4_VS_LOOKASIDE)) {
            mix.warm(FEW_IN_FLIGHT, MIX_WARM_UP);
            mix.warmUntilCompiled(FEW_IN_FLIGHT, LINKBENCH_COMPILING_MAX);
            add(LINKBENCH_4_VS_LOOKASIDE, mix.time("linkbench_4", FEW_IN_FLIGHT, RUN, List.of()));
        }
    }

    private void measureWarmMix(Mix mix) throws IOException, SQLException, InterruptedException {
        // Loaded first, so that the look-aside cache's database is done with it by the time that it is charged.
        PlainTables tablesAlone = context.wants(TAO_MIX_VS_MYSQL) ? load("alone", Workload.TAO) : null;
        mix.warmUntilCompiled(Mix.IN_FLIGHT, MIX_COMPILING_MAX);
        if (tablesAlone != null) {
            var requests =
                    RequestStream.of(Workload.TAO, Mix.graph(Workload.TAO, context.scale()), Oracle.OnStale.FAIL);

            try (var alone = new PlainStore(tablesAlone, Mix.IN_FLIGHT);
                    var pooled = new PlainStore(tablesAlone, WriteScenario.POOL)) {
                List<TimedRuns> runs = mix.time(
                        "mix",
                        Mix.IN_FLIGHT,
                        RUN,
                        List.of(
                                Contender.plain("mysql_mix", mysql, alone, requests),
                                Contender.plain("mysql_pooled_mix", mysql, pooled, requests)));
                add(MIX_VS_LOOKASIDE, runs);
                context.results().add(TAO_MIX_VS_MYSQL, runs.get(0), runs.subList(2, runs.size()));
                Thread.sleep(ReadResponse.FRESH_MS);
                requests.readBack(pooled, context.scale().size(Mix.ROWS_READ_BACK, 100));
            }
        } else {
            add(MIX_VS_LOOKASIDE, mix.time("mix", Mix.IN_FLIGHT, RUN, List.of()));
        }
    }

    private void measureSmallCache(Mix mix) throws IOException, SQLException, InterruptedException {
        var scenario = new SmallCacheScenario(context, mix);
        NodeFlags flags = scenario.shrinkTao(tao);
        List<TimedRuns> runs = mix.time("small_cache", Mix.IN_FLIGHT, RUN, List.of());
        add(SMALL_CACHE_VS_LOOKASIDE, runs);
        context.results().side("tao_small_cache").put("flags", flags.describe());
        check(Map.of("small_cache", mix));
        if (!context.scale().quick()) {
            scenario.timePeerAt(Statistics.median(runs.get(0).samples(), Sample::hitRate), RUN);
        }
    }

    /** Reads back what the mixes wrote, so that a write which never shows is noticed, and counts wrong entries. */
    private void check(Map<String, Mix> measured) throws IOException, SQLException, InterruptedException {
        if (measured.isEmpty()) {
            return;
        }
        context.environment().unpin();
        Thread.sleep(ReadResponse.FRESH_MS);
        for (Map.Entry<String, Mix> named : measured.entrySet()) {
            named.getValue().readBack(named.getKey());
        }
        if (context.wants(WrongEntries.NAME)) {
            WrongEntries.count(context, tao, measured);
        }
    }

    private void add(Ratio ratio, List<TimedRuns> runs) {
        if (context.wants(ratio)) {
            context.results().add(ratio, runs.get(0), List.of(runs.get(1)));
        }
    }

    private PlainTables load(String database, Workload workload) throws IOException, SQLException {
        context.environment().unpin();
        context.environment().say("loading the %s graph into plain MySQL", workload.label());
        return PlainTables.create(mysql, database, Mix.graph(workload, context.scale()));
    }
}
