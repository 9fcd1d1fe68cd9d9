package dev.tao.loadtest.compare;

import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Shrinks the caches of the {@code tao} mix until they miss a given share of its reads. */
record SmallCacheScenario(ScenarioContext context, Mix mix) {
    private static final double MISS_RATE = 0.04;
    private static final double TAO_TOLERANCE = 0.015;
    private static final double PEER_TOLERANCE = 0.005;

    /** The first guess, as a share of the graph's payloads. It is usually right, and each other try restarts the nodes. */
    private static final double SHARE_OF_PAYLOADS = 1.04;

    private static final int TAO_TRIES_MAX = 2;
    private static final int PEER_TRIES_MAX = 5;

    /** A cache that is about this many percent smaller misses one percent more of the reads. */
    private static final double BYTES_PER_MISS = 4.5;

    private static final Duration WRITES_WARM_UP = Duration.ofSeconds(8);
    private static final Duration WARM_UP = Duration.ofSeconds(16);
    private static final Duration PROBE = Duration.ofSeconds(1);

    /** Restarts both nodes with caches that hit about 96%, empties Redis, and warms both sides. Returns the nodes' flags. */
    NodeFlags shrinkTao(TaoCluster tao) throws IOException, SQLException, InterruptedException {
        SyntheticGraph graph = Mix.graph(Workload.TAO, context.scale());
        long payloads = graph.objects().mapToLong(item -> item.payload().size()).sum()
                + graph.edges().mapToLong(link -> link.payload().size()).sum();
        long bytes = Math.round(payloads * SHARE_OF_PAYLOADS);
        for (int tries = 1; ; tries++) {
            NodeFlags flags = NodeFlags.cacheAndHeap(bytes);
            tao.start(flags);
            mix.cache().clear();
            mix.readEverything();
            mix.warmWrites(WRITES_WARM_UP);
            mix.warm(Mix.IN_FLIGHT, WARM_UP);
            double missRate = 1 - mix.warm(Mix.IN_FLIGHT, PROBE).hitRate();
            context.environment().say("a cache of %,d KiB hits %.1f%%", bytes >> 10, 100 * (1 - missRate));
            // A short run has no time for a second try.
            if (Math.abs(missRate - MISS_RATE) <= TAO_TOLERANCE
                    || tries == TAO_TRIES_MAX
                    || context.scale().timeFactor() < 1) {
                return flags;
            }
            bytes = adjust(bytes, missRate, MISS_RATE);
        }
    }

    /**
     * Times the peer alone, with only the memory for about this hit rate. The ratio gives it as much as tao's JVMs take,
     * which holds far more. The peer's stream is ahead of tao's afterwards.
     */
    void timePeerAt(double hitRate, Duration fullRun) throws IOException, SQLException, InterruptedException {
        LookAsideCache cache = mix.cache();
        String name = "lookaside_at_same_hit_rate";
        try (LookAsideStore store = mix.connectPeer(Mix.IN_FLIGHT)) {
            Contender peer =
                    cache.contender(name, store, duration -> mix.theirs().run(store, duration));
            context.environment().pin();
            long bytes = cache.dataBytes();
            for (int tries = 0; tries < PEER_TRIES_MAX; tries++) {
                double missRate = 1 - peer.sample(context.scale().time(PROBE)).hitRate();
                if (Math.abs(missRate - (1 - hitRate)) <= PEER_TOLERANCE) {
                    break;
                }
                bytes = adjust(bytes, missRate, 1 - hitRate);
                cache.limitData(bytes);
                peer.work().run(context.scale().time(PROBE));
            }
            context.results()
                    .addRuns(context.rounds().time(List.of(peer), fullRun).get(0));
            cache.describeMemory(context.results().side(name));
        }
    }

    private static long adjust(long bytes, double missRate, double wanted) {
        return Math.round(bytes * Math.exp(BYTES_PER_MISS * (missRate - wanted)));
    }
}
