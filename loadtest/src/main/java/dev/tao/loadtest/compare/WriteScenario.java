package dev.tao.loadtest.compare;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.PlainStore;
import dev.tao.loadtest.compare.stores.PlainTables;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Durable adds of new one-way edges, charged to the database alone: group commit and its {@link DeferredCleanup} beside a transaction per write. */
final class WriteScenario {
    private static final int LISTS = 100_000;
    private static final int CONNECTIONS = 4;
    private static final int IN_FLIGHT = 256;
    private static final int LISTS_COUNTED = 2_000;
    private static final Duration RUN = Duration.ofSeconds(3);

    private WriteScenario() {}

    static void run(ScenarioContext context) throws IOException, SQLException, InterruptedException {
        Map<Ratio, SyntheticGraph> graphs = new EnumMap<>(Map.of(
                Ratio.WRITES_VS_MYSQL,
                        SyntheticGraph.uniform(context.scale().size(LISTS, 1_000), 0, ScenarioContext.SEED),
                Ratio.HOT_WRITES_VS_MYSQL, SyntheticGraph.uniform(1, 0, ScenarioContext.SEED)));
        graphs.keySet().removeIf(ratio -> !context.wants(ratio));
        if (graphs.isEmpty()) {
            return;
        }
        try (TaoCluster tao = context.startTao();
                MysqlServer mysql = MysqlServer.start(context.environment());
                var ours = new TaoStore(tao, CONNECTIONS, IN_FLIGHT / CONNECTIONS);
                var theirs = new PlainStore(mysql, IN_FLIGHT)) {
            PlainTables.create(mysql);
            for (var graph : graphs.entrySet()) {
                String work = graph.getKey().label().replace("_vs_mysql", "");
                var taoAdds = new Adds(ours, graph.getValue());
                var plainAdds = new Adds(theirs, graph.getValue());
                var taoContender = new Contender(
                        "tao_" + work, tao.processes(), List.of(tao.database().process()), taoAdds);
                var plainContender = new Contender("mysql_" + work, List.of(mysql.process()), plainAdds);
                Map<Contender, Boolean> warmed = context.rounds().warm(List.of(plainContender, taoContender));
                NodeStats before = tao.leader().stats();
                Map<Contender, TimedRuns> series = context.rounds().time(warmed, RUN);
                NodeStats after = tao.leader().stats();
                taoAdds.checkCounts();
                plainAdds.checkCounts();
                TimedRuns taoRuns = requireNonNull(series.get(taoContender));
                TimedRuns plainRuns = requireNonNull(series.get(plainContender));
                double cleanupSeconds = DeferredCleanup.secondsPerWrite(context, tao);
                double writes = (double) (after.get(Stat.WRITES) - before.get(Stat.WRITES));
                long commits = after.get(Stat.COMMITS) - before.get(Stat.COMMITS);
                Results results = context.results();
                results.add(
                        graph.getKey(), 1 / (1 / taoRuns.perCpuSecond() + cleanupSeconds), plainRuns.perCpuSecond());
                results.addRuns(taoRuns)
                        .put("trimming_us_per_write", Results.round(cleanupSeconds * 1e6))
                        .put("writes_per_commit", Results.round(writes / commits));
                results.addRuns(plainRuns);
            }
        }
    }

    /** One store's stream of adds to random lists. */
    private static final class Adds implements Contender.Work {
        private final StoreDriver store;
        private final SyntheticGraph graph;
        private final Oracle oracle;
        private final Iterator<Request> requests;

        Adds(StoreDriver store, SyntheticGraph graph) {
            this.store = store;
            this.graph = graph;
            oracle = Oracle.ofAdds(graph);
            var random = new SplittableRandom(ScenarioContext.SEED);
            requests = LongStream.iterate(1, n -> n + 1)
                    .mapToObj(n -> Request.assocAdd(
                            graph.atype(),
                            graph.id(random.nextInt(graph.nodes())),
                            graph.id(-n),
                            SyntheticGraph.END_MILLIS + n,
                            Blob.EMPTY))
                    .iterator();
        }

        @Override
        public long run(Duration duration) throws SQLException, InterruptedException {
            return store.run(requests, oracle, duration);
        }

        void checkCounts() throws SQLException, InterruptedException {
            oracle.expectEveryAdd();
            Stream<Request> counts = IntStream.range(0, Math.min(LISTS_COUNTED, graph.nodes()))
                    .mapToObj(node -> Request.of(Operation.ASSOC_COUNT, graph.atype(), graph.id(node), 0));
            store.run(counts.iterator(), oracle, StoreDriver.UNTIL_DONE);
        }
    }
}
