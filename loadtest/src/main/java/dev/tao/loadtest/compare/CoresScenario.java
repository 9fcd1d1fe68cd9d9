package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * The rates of misses and of writes with the servers on one core, and with nodes that are sized for every core and run on
 * any. The driver then shares those cores, so on a small machine the gain is a lower bound.
 */
final class CoresScenario {
    private static final int LISTS = 50_000;
    private static final int LIST_EDGES = 20;
    private static final long NO_CACHE_BYTES = 1;
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(15);
    private static final Duration RUN = Duration.ofSeconds(2);

    private CoresScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        List<TimedRuns> one = measure(context, TaoCluster.Sizing.ONE_CORE);
        List<TimedRuns> all = measure(context, TaoCluster.Sizing.ALL_CORES);
        for (int i = 0; i < one.size(); i++) {
            ObjectNode work = json.putObject(one.get(i).name())
                    .put(
                            "rate_over_one_core",
                            Results.round(all.get(i).perSecond() / one.get(i).perSecond()));
            work.set("one_core", one.get(i).toJson());
            work.set("all_cores", all.get(i).toJson());
        }
    }

    private static List<TimedRuns> measure(ScenarioContext context, TaoCluster.Sizing sizing)
            throws IOException, SQLException, InterruptedException {
        var graph = SyntheticGraph.uniform(context.scale().size(LISTS, 1_000), LIST_EDGES, ScenarioContext.SEED);
        var adds = RequestStream.of(Workload.ADD, WriteScenario.graph(context.scale()), Oracle.OnStale.FAIL);
        try (TaoCluster tao = context.createTao(sizing, List.of(graph))) {
            tao.start(NodeFlags.cache(NO_CACHE_BYTES));
            HitDriver reader = ScenarioContext.reader(tao, graph, Workload.PAGE_EDGES);
            TimedRuns misses = time(
                    context,
                    sizing,
                    new Contender(
                            "misses",
                            tao.processes(),
                            Count.of(tao),
                            reader.latencies(),
                            duration -> reader.closedLoop(LoadShape.PIPELINED, duration)));
            tao.start(NodeFlags.DEFAULT);
            try (var store =
                    new TaoStore(tao, WriteScenario.CONNECTIONS, WriteScenario.IN_FLIGHT / WriteScenario.CONNECTIONS)) {
                return List.of(
                        misses,
                        time(
                                context,
                                sizing,
                                new Contender(
                                        "writes",
                                        tao.processes(),
                                        Count.of(tao),
                                        store.latencies(),
                                        duration -> adds.run(store, duration))));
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
