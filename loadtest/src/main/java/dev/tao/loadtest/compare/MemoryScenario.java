package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.hits.RedisCodec;
import dev.tao.loadtest.compare.stores.RedisConnection;
import dev.tao.loadtest.servers.CacheServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The resident memory of every cache process, once it holds ten million edges in short lists. */
final class MemoryScenario {
    private static final int LISTS = 500_000;
    private static final int LIST_EDGES = 20;

    /** A quick run takes this part of its usual share of them. */
    private static final int QUICK_DIVISOR = 4;

    /** What docs/scaling.md gives for such lists, and a little to spare. */
    private static final int CACHE_BYTES_PER_EDGE = 20;

    /** The follower never misses twice, so the leader needs no copy. */
    private static final long LEADER_CACHE_BYTES = 1 << 20;

    private static final double MIB = 1 << 20;

    private final ScenarioContext context;
    private final SyntheticGraph graph;

    /** The edges that the figures are for. A quick run has too few to outweigh the JVMs, so it projects. */
    private final long edges;

    private MemoryScenario(ScenarioContext context) {
        this.context = context;
        boolean quick = context.scale().quick();
        graph = SyntheticGraph.uniform(
                context.scale().size(quick ? LISTS / QUICK_DIVISOR : LISTS, 1_000), LIST_EDGES, ScenarioContext.SEED);
        edges = quick ? (long) LISTS * LIST_EDGES : graph.edgeCount();
    }

    static void run(ScenarioContext context) throws IOException, InterruptedException {
        if (!context.wants(Ratio.MEMORY_VS_BEST)) {
            return;
        }
        var scenario = new MemoryScenario(context);
        double tao = scenario.tao();
        Map<String, Double> peers = new LinkedHashMap<>();
        peers.put("redis_packed_memory", scenario.redis("redis_packed_memory", RedisCodec.MGET));
        peers.put("redis_hash_memory", scenario.redis("redis_hash_memory", RedisCodec.HASH));
        peers.put("redis_sorted_set_memory", scenario.redis("redis_sorted_set_memory", RedisCodec.SORTED_SET));
        context.results().add(new Results.Row(Ratio.MEMORY_VS_BEST, tao, peers));
    }

    private double tao() throws IOException, InterruptedException {
        long cacheBytes = cacheBytes(graph.edgeCount());
        NodeFlags leader = NodeFlags.cacheAndHeap(LEADER_CACHE_BYTES);
        NodeFlags follower = NodeFlags.cacheAndHeap(cacheBytes);
        try (TaoCluster tao = context.createTao(TaoCluster.Sizing.ONE_CORE, List.of(graph))) {
            tao.start(leader, follower);
            context.environment().say("filling the follower");
            HitDriver reader = HitDriver.binary(tao, graph, LIST_EDGES);
            reader.readAll(LoadShape.FILLING);
            long fills = tao.follower().stats().get(Stat.FILLS);
            reader.readAll(LoadShape.PIPELINED);
            NodeStats stats = tao.follower().stats();
            if (stats.get(Stat.FILLS) != fills) {
                throw new IOException("the follower did not keep every list with " + follower.describe()
                        + ", so its memory cannot be compared");
            }
            context.results()
                    .side("tao_memory")
                    .put("leader_flags", leader.describe())
                    .put("follower_flags", follower.describe())
                    .put("leader_resident_bytes", tao.leader().process().residentBytes())
                    .put("follower_resident_bytes", tao.follower().process().residentBytes())
                    .put(
                            "cache_bytes_per_edge",
                            Results.round((double) stats.get(Stat.CACHE_BYTES) / graph.edgeCount()));
            return edgesPerMib(
                    "tao_memory",
                    tao.residentBytes(),
                    NodeFlags.heapBytes(cacheBytes(edges)) - NodeFlags.heapBytes(cacheBytes));
        }
    }

    /** Sets of this length are listpacks by default. */
    private double redis(String name, RedisCodec form) throws IOException, InterruptedException {
        try (CacheServer redis = CacheServer.redis(context.environment());
                var connection = new RedisConnection(redis.port())) {
            long empty = connection.usedMemoryBytes();
            form.load(redis.port(), graph, LIST_EDGES);
            new HitDriver(redis.port(), form, graph, LIST_EDGES).readAll(LoadShape.PIPELINED);
            double perEdge = (double) (connection.usedMemoryBytes() - empty) / graph.edgeCount();
            context.results().side(name).put("cache_bytes_per_edge", Results.round(perEdge));
            return edgesPerMib(
                    name, redis.process().residentBytes(), Math.round(perEdge * (edges - graph.edgeCount())));
        }
    }

    private double edgesPerMib(String name, long residentBytes, long bytesForEdgesLeftOut) {
        ObjectNode side =
                context.results().side(name).put("edges", graph.edgeCount()).put("resident_bytes", residentBytes);
        long bytes = residentBytes + bytesForEdgesLeftOut;
        if (edges != graph.edgeCount()) {
            side.put("projected_to_edges", edges).put("projected_resident_bytes", bytes);
        }
        side.put("resident_bytes_per_edge", Results.round((double) bytes / edges));
        context.environment().say("%s: %.1f resident bytes an edge", name, (double) bytes / edges);
        return edges * MIB / bytes;
    }

    /** A small cache is less evenly used, so it gets a little more. */
    private static long cacheBytes(long edges) {
        return edges * CACHE_BYTES_PER_EDGE + (1 << 20);
    }
}
