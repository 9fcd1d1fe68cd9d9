package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.stores.TaoTables;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * The rates of misses and of writes with the servers on one core, and with nodes that are sized for every core and run on any,
 * with one event loop and with two. The driver then shares those cores, so on a small machine the gain is a lower bound.
 */
final class CoresScenario {
    private static final int LISTS = 50_000;
    private static final int LIST_EDGES = 20;
    private static final long NO_CACHE_BYTES = 1;
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(45);
    private static final Duration RUN = Duration.ofSeconds(2);

    private CoresScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        List<TimedRuns> one = measure(context, TaoCluster.Sizing.ONE_CORE, 1);
        one.forEach(runs -> json.putObject(runs.name()).set("one_core", runs.toJson()));
        for (int loops = 1; loops <= 2; loops++) {
            List<TimedRuns> all = measure(context, TaoCluster.Sizing.ALL_CORES, loops);
            for (int i = 0; i < one.size(); i++) {
                double gain = all.get(i).perSecond() / one.get(i).perSecond();
                json.withObjectProperty(one.get(i).name())
                        .set(
                                "all_cores_" + loops + "_loops",
                                all.get(i).toJson().put("rate_over_one_core", Results.round(gain)));
            }
        }
    }

    /** A leader's loops divide its databases among them, so there are two. */
    private static TaoCluster createTao(ScenarioContext context, TaoCluster.Sizing sizing, SyntheticGraph graph)
            throws IOException, SQLException, InterruptedException {
        List<String> databases = ScenarioContext.TWO_DATABASES;
        MysqlServer server = context.startMysql(databases);
        var tao = new TaoCluster(context.environment(), context.mainClass(), sizing, server, databases);
        TaoTables.load(server, graph);
        TaoTables.moveShardsOf(server, databases.get(1));
        return tao;
    }

    private static List<TimedRuns> measure(ScenarioContext context, TaoCluster.Sizing sizing, int loops)
            throws IOException, SQLException, InterruptedException {
        var graph = SyntheticGraph.uniform(context.scale().size(LISTS, 1_000), LIST_EDGES, ScenarioContext.SEED);
        var adds = RequestStream.of(Workload.ADD, WriteScenario.graph(context.scale()), Oracle.OnStale.FAIL);
        List<String> flags = List.of("--loops", Integer.toString(loops));
        try (TaoCluster tao = createTao(context, sizing, graph)) {
            tao.start(NodeFlags.cache(NO_CACHE_BYTES).with(flags));
            HitDriver reader = HitDriver.binary(tao, graph, Workload.PAGE_EDGES);
            TimedRuns misses = time(context, sizing, Contender.reading("misses", tao, reader, LoadShape.PIPELINED));
            tao.start(NodeFlags.DEFAULT.with(flags));
            try (var store = WriteScenario.connect(tao)) {
                return List.of(misses, time(context, sizing, Contender.running("writes", tao, store, adds)));
            }
        }
    }

    private static TimedRuns time(ScenarioContext context, TaoCluster.Sizing sizing, Contender contender)
            throws IOException, SQLException, InterruptedException {
        context.environment().unpin();
        context.rounds().warm(List.of(contender), WARM_UP_MAX);
        if (sizing == TaoCluster.Sizing.ONE_CORE) {
            context.environment().pin();
        }
        return context.rounds().time(List.of(contender), RUN).get(0);
    }
}
