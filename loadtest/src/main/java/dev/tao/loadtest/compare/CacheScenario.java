package dev.tao.loadtest.compare;

import static dev.tao.loadtest.compare.Ratio.GATEWAY_VS_REDIS;
import static dev.tao.loadtest.compare.Ratio.MEMORY_LONG_VS_REDIS;
import static dev.tao.loadtest.compare.Ratio.MEMORY_SHORT_VS_REDIS;
import static dev.tao.loadtest.compare.Ratio.PIPELINED_VS_MEMCACHED;
import static dev.tao.loadtest.compare.Ratio.PIPELINED_VS_REDIS;
import static dev.tao.loadtest.compare.Ratio.SINGLE_VS_MEMCACHED;
import static dev.tao.loadtest.compare.Ratio.SINGLE_VS_REDIS;
import static dev.tao.loadtest.workload.Workload.PAGE_EDGES;
import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.compare.hits.HitCodec;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.HttpCodec;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.hits.MemcachedCodec;
import dev.tao.loadtest.compare.hits.RedisCodec;
import dev.tao.loadtest.servers.CacheServer;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.wire.Stat;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The follower beside Redis and memcached: the memory that lists take, then hits on those same lists. */
final class CacheScenario {
    private static final int SHORT_LISTS = 100_000;
    private static final int SHORT_LENGTH = 20;
    private static final int LONG_LISTS = 500;
    private static final int LONG_LENGTH = 1_000;
    /** Enough to touch every shard. */
    private static final int PRIMING_LISTS = 2_000;

    private static final Duration RUN = Duration.ofSeconds(2);
    private static final double MIB = 1 << 20;

    private final ScenarioContext context;
    private final TaoCluster tao;
    private final SyntheticGraph shortLists;

    private record Pair(Contender tao, Contender peer) {}

    private CacheScenario(ScenarioContext context, TaoCluster tao) {
        this.context = context;
        this.tao = tao;
        shortLists = shortLists(context.scale());
    }

    static SyntheticGraph shortLists(Scale scale) {
        return SyntheticGraph.uniform(scale.size(SHORT_LISTS, 1_000), SHORT_LENGTH, ScenarioContext.SEED);
    }

    static void run(ScenarioContext context) throws IOException, SQLException, InterruptedException {
        boolean hits = context.wants(
                PIPELINED_VS_REDIS, PIPELINED_VS_MEMCACHED, SINGLE_VS_REDIS, SINGLE_VS_MEMCACHED, GATEWAY_VS_REDIS);
        if (hits || context.wants(MEMORY_SHORT_VS_REDIS, MEMORY_LONG_VS_REDIS)) {
            try (TaoCluster tao = context.startTao()) {
                new CacheScenario(context, tao).run(hits);
            }
        }
    }

    private void run(boolean hits) throws IOException, SQLException, InterruptedException {
        Map<Ratio, SyntheticGraph> graphs = new EnumMap<>(Ratio.class);
        if (hits || context.wants(MEMORY_SHORT_VS_REDIS)) {
            graphs.put(MEMORY_SHORT_VS_REDIS, shortLists);
        }
        if (context.wants(MEMORY_LONG_VS_REDIS)) {
            graphs.put(
                    MEMORY_LONG_VS_REDIS,
                    SyntheticGraph.uniform(context.scale().size(LONG_LISTS, 20), LONG_LENGTH, ScenarioContext.SEED));
        }
        for (SyntheticGraph graph : graphs.values()) {
            context.load(tao, graph);
        }
        // Restart and prime the follower, so that neither the import's leftovers nor what the first reads allocate is
        // counted.
        tao.restartFollower();
        context.environment().unpin();
        ScenarioContext.reader(tao, SyntheticGraph.uniform(PRIMING_LISTS, 0, ScenarioContext.SEED), PAGE_EDGES)
                .readAll(LoadShape.PIPELINED);
        for (var graph : graphs.entrySet()) {
            context.environment()
                    .say(
                            "filling the follower with lists of %d",
                            graph.getValue().degree(0));
            if (context.wants(graph.getKey())) {
                compareMemory(graph.getKey(), graph.getValue());
            } else {
                ScenarioContext.reader(tao, graph.getValue(), SHORT_LENGTH).readAll(LoadShape.PIPELINED);
            }
        }
        if (hits) {
            compareHits();
        }
    }

    private void compareMemory(Ratio ratio, SyntheticGraph graph) throws IOException, InterruptedException {
        double ours = edgesPerMib("tao", graph, taoBytes(graph));
        try (CacheServer redis = CacheServer.redis(context.environment())) {
            long before = RedisCodec.usedMemoryBytes(redis.port());
            RedisCodec.load(redis.port(), graph);
            context.results()
                    .add(ratio, ours, edgesPerMib("redis", graph, RedisCodec.usedMemoryBytes(redis.port()) - before));
        }
    }

    private long taoBytes(SyntheticGraph graph) throws IOException {
        ChildProcess follower = tao.follower().process();
        HitDriver whole = ScenarioContext.reader(tao, graph, graph.degree(0));
        long before = follower.retainedHeapBytes();
        whole.readAll(LoadShape.PIPELINED);
        long bytes = follower.retainedHeapBytes() - before;
        long fills = tao.follower().stats().get(Stat.FILLS);
        whole.readAll(LoadShape.PIPELINED);
        if (tao.follower().stats().get(Stat.FILLS) != fills) {
            throw new IOException("the follower did not keep every list, so its memory cannot be compared");
        }
        return bytes;
    }

    private double edgesPerMib(String server, SyntheticGraph graph, long bytes) {
        double bytesPerEdge = (double) bytes / graph.edgeCount();
        context.environment().say("%s takes %.1f bytes an edge in lists of %d", server, bytesPerEdge, graph.degree(0));
        context.results()
                .side(server + "_lists_of_" + graph.degree(0))
                .put("edges", graph.edgeCount())
                .put("bytes", bytes)
                .put("bytes_per_edge", Results.round(bytesPerEdge));
        return MIB / bytesPerEdge;
    }

    private void compareHits() throws IOException, SQLException, InterruptedException {
        try (CacheServer redis = CacheServer.redis(context.environment());
                CacheServer memcached = CacheServer.memcached(context.environment())) {
            RedisCodec.load(redis.port(), shortLists);
            MemcachedCodec.load(memcached.port(), shortLists);
            Map<Ratio, Pair> pairs = pairs(redis, memcached);
            pairs.keySet().removeIf(ratio -> !context.wants(ratio));
            long misses = tao.follower().stats().get(Stat.MISSES);
            Map<Contender, TimedRuns> series = context.rounds()
                    .measure(
                            pairs.values().stream()
                                    .flatMap(pair -> Stream.of(pair.tao, pair.peer))
                                    .distinct()
                                    .toList(),
                            RUN);
            pairs.forEach((ratio, pair) -> context.results()
                    .add(ratio, requireNonNull(series.get(pair.tao)), requireNonNull(series.get(pair.peer))));
            context.results()
                    .side("tao_hits")
                    .put("lists", shortLists.nodes())
                    .put("misses", tao.follower().stats().get(Stat.MISSES) - misses);
        }
    }

    private Map<Ratio, Pair> pairs(CacheServer redis, CacheServer memcached) {
        TaoCluster.Node follower = tao.follower();
        HitDriver binary = ScenarioContext.reader(tao, shortLists, PAGE_EDGES);
        HitDriver http = driver(follower.httpPort(), new HttpCodec(follower.httpPort(), shortLists.atype()));
        HitDriver resp = driver(redis.port(), new RedisCodec());
        HitDriver multiGet = driver(memcached.port(), new MemcachedCodec());
        Contender pipelined = contender("tao_pipelined", follower.process(), binary, LoadShape.PIPELINED);
        Contender single = contender("tao_single", follower.process(), binary, LoadShape.SINGLE);
        Contender redisSingle = contender("redis_single", redis.process(), resp, LoadShape.SINGLE);
        return new EnumMap<>(Map.of(
                PIPELINED_VS_REDIS,
                        new Pair(pipelined, contender("redis_pipelined", redis.process(), resp, LoadShape.PIPELINED)),
                PIPELINED_VS_MEMCACHED,
                        new Pair(
                                pipelined,
                                contender("memcached_pipelined", memcached.process(), multiGet, LoadShape.PIPELINED)),
                SINGLE_VS_REDIS, new Pair(single, redisSingle),
                SINGLE_VS_MEMCACHED,
                        new Pair(
                                single, contender("memcached_single", memcached.process(), multiGet, LoadShape.SINGLE)),
                GATEWAY_VS_REDIS,
                        new Pair(contender("tao_gateway", follower.process(), http, LoadShape.SINGLE), redisSingle)));
    }

    private HitDriver driver(int port, HitCodec codec) {
        return new HitDriver(port, codec, shortLists, PAGE_EDGES);
    }

    private static Contender contender(String name, ChildProcess server, HitDriver driver, LoadShape shape) {
        return new Contender(name, List.of(server), duration -> driver.closedLoop(shape, duration));
    }
}
