package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.hits.MemcachedCodec;
import dev.tao.loadtest.servers.CacheServer;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.async.Futures;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;

/** The latency of hits at half of their peak rate: alone, and while misses and writes wait on a frozen MySQL. */
final class LatencyScenario {
    private static final Duration RUN = Duration.ofSeconds(3);
    private static final Duration SETTLE = Duration.ofSeconds(1);
    private static final int STALLED_MISSES_AND_WRITES = 256;

    private final ScenarioContext context;
    private final TaoCluster cluster;
    private final Tao stalledClient;
    private final SyntheticGraph graph;
    private final HitDriver driver;
    /** Memcached at the same rate, which shows how much of the tail is the machine's and the driver's. */
    private final HitDriver control;

    private long unusedNodes;

    private record Stall(Histogram latencies, long waiting) {}

    private LatencyScenario(ScenarioContext context, TaoCluster cluster, Tao stalledClient, CacheServer memcached)
            throws IOException {
        this.context = context;
        this.cluster = cluster;
        this.stalledClient = stalledClient;
        graph = HitScenario.graph(context.scale());
        context.environment().unpin();
        driver = HitDriver.binary(cluster, graph, Workload.PAGE_EDGES);
        driver.readAll(LoadShape.PIPELINED);
        MemcachedCodec.load(memcached.port(), graph);
        control = new HitDriver(memcached.port(), new MemcachedCodec(true), graph, Workload.PAGE_EDGES);
        control.readAll(LoadShape.PIPELINED);
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        try (TaoCluster cluster = context.startTao(HitScenario.graph(context.scale()));
                Tao stalledClient = cluster.connect();
                CacheServer memcached = CacheServer.memcached(context.environment())) {
            var scenario = new LatencyScenario(context, cluster, stalledClient, memcached);
            scenario.measure("single", LoadShape.SINGLE, json);
            scenario.measure("pipelined", LoadShape.PIPELINED, json);
        }
    }

    private void measure(String name, LoadShape shape, ObjectNode parent)
            throws IOException, SQLException, InterruptedException {
        var peak = new Contender(
                name + "_peak", List.of(cluster.follower().process()), duration -> driver.closedLoop(shape, duration));
        double rate = context.rounds().measure(List.of(peak), SETTLE).get(0).perSecond() / 2;
        List<Histogram> alone = new ArrayList<>();
        List<Stall> stalls = new ArrayList<>();
        List<Histogram> controls = new ArrayList<>();
        for (int run = 0; run < context.scale().runs(); run++) {
            driver.openLoop(shape, rate, context.scale().time(SETTLE));
            alone.add(driver.openLoop(shape, rate, context.scale().time(RUN)));
            stalls.add(stall(shape, rate));
            control.openLoop(shape, rate, context.scale().time(SETTLE));
            controls.add(control.openLoop(shape, rate, context.scale().time(RUN)));
            context.environment()
                    .say(
                            "%s at %,.0f per second: p99 %.0f us alone, %.0f us with MySQL stalled",
                            name, rate, micros(alone.get(run), 99), micros(stalls.get(run).latencies, 99));
        }
        ObjectNode json = parent.putObject(name).put("requests_per_second", Math.round(rate));
        double p99Alone = describe(alone, json.putObject("alone"));
        double p99Stalled = describe(
                stalls.stream().map(Stall::latencies).toList(),
                json.putObject("stalled")
                        .put("requests_waiting", Math.round(Statistics.median(stalls, Stall::waiting))));
        describe(controls, json.putObject("memcached"));
        json.put("p99_stalled_over_alone", Results.round(p99Stalled / p99Alone));
    }

    private Stall stall(LoadShape shape, double rate) throws IOException {
        ChildProcess mysql = cluster.database().process();
        mysql.setFrozen(true);
        List<CompletableFuture<?>> waiting = new ArrayList<>();
        for (int i = 0; i < STALLED_MISSES_AND_WRITES; i++) {
            long id = graph.id(--unusedNodes);
            waiting.add(
                    i % 2 == 0
                            ? stalledClient.assocCountAsync(id, graph.atype())
                            : stalledClient.assocAddAsync(id, graph.atype(), 1));
        }
        var stall = new Stall(
                driver.openLoop(shape, rate, context.scale().time(RUN)),
                waiting.stream().filter(call -> !call.isDone()).count());
        mysql.setFrozen(false);
        waiting.forEach(Futures::await);
        return stall;
    }

    /** Returns the median p99. */
    private static double describe(List<Histogram> runs, ObjectNode json) {
        double p99 = Statistics.median(runs, run -> micros(run, 99));
        json.put("p50_us", Math.round(Statistics.median(runs, run -> micros(run, 50))))
                .put("p99_us", Math.round(p99))
                .put("p999_us", Math.round(Statistics.median(runs, run -> micros(run, 99.9))));
        runs.forEach(run -> json.withArrayProperty("p99_us_runs").add(Math.round(micros(run, 99))));
        return p99;
    }

    private static double micros(Histogram latencies, double percentile) {
        return latencies.getValueAtPercentile(percentile) / 1e3;
    }
}
