package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.GraphLoader;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import java.io.IOException;
import java.util.List;

/** The heap that each node retains, against {@code --cache-size}, as several times that much is read through it. */
final class HeapScenario {
    private static final int CACHE_BYTES = 8 << 20;
    private static final int LISTS = 20_000;
    private static final int LIST_EDGES = 100;
    /** Each absent list is cached as an empty entry, which is the worst case for overhead. */
    private static final int ABSENT_LISTS = 300_000;

    private HeapScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, InterruptedException {
        var graph = SyntheticGraph.uniform(context.scale().size(LISTS), LIST_EDGES, ScenarioContext.SEED);
        var absent = SyntheticGraph.uniform(context.scale().size(ABSENT_LISTS), 0, ScenarioContext.SEED);
        try (TaoCluster cluster = context.createTao(TaoCluster.Sizing.ONE_CORE, List.of())) {
            cluster.start(NodeFlags.cache(context.scale().size(CACHE_BYTES)));
            context.environment().unpin();
            json.put("graph", graph.describe())
                    .put("cache_size_bytes", cluster.follower().stats().get(Stat.CACHE_BYTES_MAX));
            describe(cluster, json.putObject("empty"));
            context.environment().say("importing %s", graph.describe());
            try (Tao tao = cluster.connect()) {
                GraphLoader.load(tao, graph, rows -> {});
            }
            describe(cluster, json.putObject("after_import"));
            context.environment().say("reading every list");
            HitDriver.binary(cluster, graph, LIST_EDGES).readAll(LoadShape.PIPELINED);
            describe(cluster, json.putObject("after_reading_every_list"));
            context.environment().say("reading %,d absent lists", absent.nodes());
            HitDriver.binary(cluster, absent, LIST_EDGES).readAll(LoadShape.PIPELINED);
            describe(cluster, json.putObject("after_reading_absent_lists"));
        }
    }

    private static void describe(TaoCluster cluster, ObjectNode json) throws IOException {
        for (TaoCluster.Node node : List.of(cluster.follower(), cluster.leader())) {
            long retained = node.process().retainedHeapBytes();
            NodeStats stats = node.stats();
            json.putObject(node.process().name())
                    .put("retained_bytes", retained)
                    .put("over_cache_size_bytes", retained - stats.get(Stat.CACHE_BYTES_MAX))
                    .put("counted_by_cache_bytes", stats.get(Stat.CACHE_BYTES));
        }
    }
}
