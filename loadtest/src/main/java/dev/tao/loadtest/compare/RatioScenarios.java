package dev.tao.loadtest.compare;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Measures the ratios that are wanted. Those of speed share one cluster and one plain MySQL, so that servers start, and
 * JVMs warm up, only once.
 */
final class RatioScenarios {
    private RatioScenarios() {}

    static void run(ScenarioContext context) throws IOException, SQLException, InterruptedException {
        List<SyntheticGraph> graphs = new ArrayList<>();
        if (HitScenario.isWanted(context)) {
            graphs.add(HitScenario.graph(context.scale()));
        }
        List<Workload> mixes = MixScenarios.wanted(context);
        mixes.forEach(workload -> graphs.add(Mix.graph(workload, context.scale())));
        boolean writes = !mixes.isEmpty() || context.wants(Ratio.ALL_WRITES_VS_MYSQL);
        if (writes || context.wants(Ratio.PAGE_VS_MYSQL)) {
            runBesideMysql(context, graphs, writes);
        } else if (!graphs.isEmpty()) {
            try (TaoCluster tao = context.startTao(graphs.get(0))) {
                HitScenario.run(context, tao);
            }
        }
        MemoryScenario.run(context);
    }

    private static void runBesideMysql(ScenarioContext context, List<SyntheticGraph> graphs, boolean writes)
            throws IOException, SQLException, InterruptedException {
        var starting = new Background<>(() -> MysqlServer.start(context.environment()));
        try (TaoCluster tao = context.createTao(PageScenario.SCHEMA, graphs);
                MysqlServer plain = starting.get()) {
            // The small cache and the front page have nodes of their own.
            if (Stream.of(Ratio.values())
                    .filter(ratio -> ratio != Ratio.SMALL_CACHE_VS_LOOKASIDE
                            && ratio != Ratio.PAGE_VS_MYSQL
                            && ratio != Ratio.MEMORY_VS_BEST)
                    .anyMatch(context::wants)) {
                tao.start(NodeFlags.DEFAULT);
            }
            HitScenario.run(context, tao);
            if (writes) {
                try (var mixes = new MixScenarios(context, tao, plain)) {
                    // Each warm-up also serves the other ratios, so all come before any is timed.
                    mixes.warm();
                    WriteScenario.run(context, tao, plain);
                    mixes.measure();
                }
                context.environment().unpin();
                Trimming.charge(context, tao);
            }
            // It is last, so that its rows are in no other ratio's caches or log.
            PageScenario.run(context, tao, plain);
        }
    }
}
