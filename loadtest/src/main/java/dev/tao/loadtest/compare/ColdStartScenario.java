package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;

/** The first minute of new JVMs with empty caches under the {@code tao} mix, second by second. */
final class ColdStartScenario {
    private static final int CONNECTIONS = 4;
    private static final Duration LENGTH = Duration.ofMinutes(1);
    private static final Duration STEP = Duration.ofSeconds(1);
    private static final Duration CLIENT_WARM_UP = Duration.ofSeconds(5);

    private ColdStartScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        SyntheticGraph graph = Mix.graph(Workload.TAO, context.scale());
        var requests = RequestStream.of(Workload.TAO, graph, Oracle.OnStale.FAIL);
        json.put("graph", graph.describe());
        try (TaoCluster tao = context.startTao(graph)) {
            // Only the nodes are to be cold.
            try (TaoStore store = connect(tao)) {
                requests.run(store, context.scale().time(CLIENT_WARM_UP));
            }
            tao.start(NodeFlags.DEFAULT);
            context.environment().pin();
            try (TaoStore store = connect(tao)) {
                var mix = Contender.running("tao", tao, store, requests);
                for (long left = Math.max(1, context.scale().time(LENGTH).dividedBy(STEP)); left > 0; left--) {
                    append(mix.sample(STEP), json);
                }
            }
        }
    }

    private static TaoStore connect(TaoCluster tao) {
        return new TaoStore(tao, CONNECTIONS, Mix.IN_FLIGHT / CONNECTIONS);
    }

    private static void append(Sample second, ObjectNode json) {
        json.withArrayProperty("requests_per_second").add(Math.round(second.perSecond()));
        json.withArrayProperty("requests_per_cpu_second").add(Math.round(second.perCpuSecond()));
        json.withArrayProperty("hit_rate").add(Results.round(second.hitRate()));
        json.withArrayProperty("p99_us").add(Math.round(second.p99Nanos() / 1e3));
        json.withArrayProperty("compiler_cpu_ms").add(Math.round(second.compilingSeconds() * 1e3));
        second.cpuSeconds()
                .forEach((process, used) ->
                        json.withArrayProperty(process + "_cpu_ms").add(Math.round(used * 1e3)));
    }
}
