package dev.tao.loadtest.compare;

import static dev.tao.loadtest.compare.hits.LoadShape.PIPELINED;
import static dev.tao.loadtest.compare.hits.LoadShape.SINGLE;
import static dev.tao.loadtest.workload.Workload.PAGE_EDGES;

import dev.tao.loadtest.compare.hits.HitCodec;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.hits.MemcachedCodec;
import dev.tao.loadtest.compare.hits.RedisCodec;
import dev.tao.loadtest.servers.CacheServer;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Hits on the follower, beside each form in which Redis and memcached can serve the same page. */
final class HitScenario {
    private static final int LISTS = 100_000;
    private static final int LIST_EDGES = 20;
    private static final Duration RUN = Duration.ofSeconds(1);

    private final ScenarioContext context;
    private final SyntheticGraph graph;

    private HitScenario(ScenarioContext context) {
        this.context = context;
        graph = graph(context.scale());
    }

    static SyntheticGraph graph(Scale scale) {
        return SyntheticGraph.uniform(scale.size(LISTS, 1_000), LIST_EDGES, ScenarioContext.SEED);
    }

    static boolean isWanted(ScenarioContext context) {
        return context.wants(Ratio.PIPELINED_VS_BEST, Ratio.SINGLE_VS_BEST, Ratio.GATEWAY_VS_BEST);
    }

    /** The cluster must have the {@link #graph}. */
    static void run(ScenarioContext context, TaoCluster tao) throws IOException, SQLException, InterruptedException {
        if (isWanted(context)) {
            context.environment().unpin();
            try (CacheServer values = CacheServer.redis(context.environment());
                    CacheServer sets = CacheServer.redis(context.environment());
                    CacheServer memcached = CacheServer.memcached(context.environment())) {
                new HitScenario(context).compare(tao, values, sets, memcached);
            }
        }
    }

    private void compare(TaoCluster tao, CacheServer values, CacheServer sets, CacheServer memcached)
            throws IOException, SQLException, InterruptedException {
        context.environment().say("filling the caches");
        RedisCodec.GET.load(values.port(), graph, PAGE_EDGES);
        RedisCodec.SORTED_SET.load(sets.port(), graph, LIST_EDGES);
        MemcachedCodec.load(memcached.port(), graph);
        HitDriver.binary(tao, graph, LIST_EDGES).readAll(LoadShape.FILLING);

        HitDriver binary = HitDriver.binary(tao, graph, PAGE_EDGES);
        HitDriver http = HitDriver.http(tao, graph, PAGE_EDGES);
        List<Contender> pipelined = List.of(
                peer("redis_get_pipelined", values, RedisCodec.GET, PIPELINED),
                peer("redis_mget_pipelined", values, RedisCodec.MGET, PIPELINED),
                peer("redis_sorted_set_pipelined", sets, RedisCodec.SORTED_SET, PIPELINED),
                peer("memcached_get_pipelined", memcached, new MemcachedCodec(false), PIPELINED),
                peer("memcached_multi_get_pipelined", memcached, new MemcachedCodec(true), PIPELINED));
        // With one key, an MGET or a multi-get is only a longer get.
        List<Contender> single = List.of(
                peer("redis_get_single", values, RedisCodec.GET, SINGLE),
                peer("redis_sorted_set_single", sets, RedisCodec.SORTED_SET, SINGLE),
                peer("memcached_get_single", memcached, new MemcachedCodec(false), SINGLE));
        Map<Ratio, List<Contender>> taoAndPeers = new EnumMap<>(Map.of(
                Ratio.PIPELINED_VS_BEST, join(Contender.reading("tao_pipelined", tao, binary, PIPELINED), pipelined),
                Ratio.SINGLE_VS_BEST, join(Contender.reading("tao_single", tao, binary, SINGLE), single),
                Ratio.GATEWAY_VS_BEST, join(Contender.reading("tao_gateway", tao, http, SINGLE), single)));
        taoAndPeers.keySet().removeIf(ratio -> !context.wants(ratio));

        List<Contender> all =
                taoAndPeers.values().stream().flatMap(List::stream).distinct().toList();
        List<TimedRuns> series = context.rounds().measure(all, RUN);
        taoAndPeers.forEach((ratio, contenders) -> {
            List<TimedRuns> runs = contenders.stream()
                    .map(each -> series.get(all.indexOf(each)))
                    .toList();
            context.results().add(ratio, runs.get(0), runs.subList(1, runs.size()));
        });
    }

    private Contender peer(String name, CacheServer server, HitCodec codec, LoadShape shape) {
        var driver = new HitDriver(server.port(), codec, graph, PAGE_EDGES);
        return new Contender(
                name,
                List.of(server.process()),
                Map::of,
                driver.latencies(),
                duration -> driver.closedLoop(shape, duration));
    }

    private static List<Contender> join(Contender first, List<Contender> rest) {
        return Stream.concat(Stream.of(first), rest.stream()).toList();
    }
}
