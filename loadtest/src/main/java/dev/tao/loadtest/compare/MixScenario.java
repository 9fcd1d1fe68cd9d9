package dev.tao.loadtest.compare;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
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
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.AssocType;
import dev.tao.schema.LoadTestTypes;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A published mix on tao, with its leader and database, and on plain MySQL: the same graph and the same requests. */
final class MixScenario implements AutoCloseable {
    private static final int NODES = 100_000;
    private static final int CONNECTIONS = 4;
    private static final int IN_FLIGHT = 128;
    private static final Duration RUN = Duration.ofSeconds(3);

    /**
     * There are only a few hundred commits a second, so the write path warms up too slowly for {@link WarmUp} to
     * notice.
     */
    private static final Duration WRITE_WARM_UP = Duration.ofSeconds(50);

    private final ScenarioContext context;
    private final Workload workload;
    private final SyntheticGraph graph;
    private final TaoCluster tao;
    private final MysqlServer mysql;
    private final Oracle taoOracle;
    private final Iterator<Request> taoRequests;

    /** Tao's runs, plain MySQL's, and what tao counted during its own. */
    record Outcome(TimedRuns tao, TimedRuns mysql, Counters counters) {}

    /** The follower's reads, and what its misses cost the database. Selects include those of writes and of polling. */
    record Counters(long hits, long misses, long leaderFills, long selects) {
        Counters since(Counters before) {
            return new Counters(
                    hits - before.hits,
                    misses - before.misses,
                    leaderFills - before.leaderFills,
                    selects - before.selects);
        }

        double hitRate() {
            return (double) hits / Math.max(1, hits + misses);
        }

        void putInto(ObjectNode json) {
            json.put("hit_rate", Results.round(hitRate()))
                    .put("misses", misses)
                    .put("leader_fills", leaderFills)
                    .put("database_selects", selects);
        }
    }

    /** Starts the servers and loads them. */
    MixScenario(ScenarioContext context, Workload workload) throws IOException, SQLException, InterruptedException {
        this.context = context;
        this.workload = workload;
        graph = workload.graph(context.scale().size(NODES, 500), 0, ScenarioContext.SEED);
        taoOracle = Oracle.ofMix(graph);
        taoRequests = requests(workload, graph);
        tao = context.startTao();
        mysql = MysqlServer.start(context.environment());
        context.load(tao, graph);
        context.environment().say("loading the same into plain MySQL");
        PlainTables.create(mysql, graph);
    }

    /** The {@code tao} mix, all of it cached. */
    static void runWarm(ScenarioContext context) throws IOException, SQLException, InterruptedException {
        if (context.wants(Ratio.TAO_MIX_VS_MYSQL)) {
            try (var mix = new MixScenario(context, Workload.TAO)) {
                mix.readEverything();
                Outcome outcome = mix.compare();
                context.results().add(Ratio.TAO_MIX_VS_MYSQL, outcome.tao, outcome.mysql);
                outcome.counters.putInto(
                        context.results().side(outcome.tao.name()).put("graph", mix.graph.describe()));
            }
        }
    }

    SyntheticGraph graph() {
        return graph;
    }

    TaoCluster tao() {
        return tao;
    }

    /** Takes every object and list through tao's cache. */
    void readEverything() throws IOException, InterruptedException {
        context.environment().unpin();
        context.environment().say("filling the follower");
        Stream<Request> reads = IntStream.range(0, 2 * graph.nodes())
                .mapToObj(i -> i % 2 == 0
                        ? Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, graph.id(i / 2), 0)
                        : Request.range(graph.atype(), graph.id(i / 2), AssocType.DEFAULT_LIMIT));
        try (TaoStore store = connect()) {
            store.run(reads.iterator(), taoOracle, StoreDriver.UNTIL_DONE);
        }
    }

    /** Runs the mix on tao alone, untimed. */
    Counters exercise(Duration duration) throws SQLException, InterruptedException {
        Counters before = counters();
        try (TaoStore store = connect()) {
            store.run(taoRequests, taoOracle, duration);
        }
        return counters().since(before);
    }

    Outcome compare() throws IOException, SQLException, InterruptedException {
        var plainOracle = Oracle.ofMix(graph);
        Iterator<Request> plainRequests = requests(workload, graph);
        try (TaoStore ours = connect();
                var theirs = new PlainStore(mysql, IN_FLIGHT)) {
            var taoContender =
                    new Contender("tao_mix", tao.processes(), duration -> ours.run(taoRequests, taoOracle, duration));
            var plainContender = new Contender(
                    "mysql_mix",
                    List.of(mysql.process()),
                    duration -> theirs.run(plainRequests, plainOracle, duration));
            context.environment().pin();
            context.environment().say("running the mix until its writes are compiled too");
            taoContender.sample(context.scale()
                    .time(WRITE_WARM_UP)
                    .multipliedBy(context.scale().size(100))
                    .dividedBy(100));
            Map<Contender, Boolean> warmed = context.rounds().warm(List.of(plainContender, taoContender));
            Counters before = counters();
            Map<Contender, TimedRuns> series = context.rounds().time(warmed, RUN);
            Counters counted = counters().since(before);
            context.environment().say("reading back what the mix wrote");
            // A cached read may be this stale.
            Thread.sleep(ReadResponse.FRESH_MS);
            taoOracle.readBack(reads -> ours.run(reads.iterator(), taoOracle, StoreDriver.UNTIL_DONE));
            plainOracle.readBack(reads -> theirs.run(reads.iterator(), plainOracle, StoreDriver.UNTIL_DONE));
            return new Outcome(
                    requireNonNull(series.get(taoContender)), requireNonNull(series.get(plainContender)), counted);
        }
    }

    @Override
    public void close() {
        tao.close();
        mysql.close();
    }

    private TaoStore connect() {
        return new TaoStore(tao, CONNECTIONS, IN_FLIGHT / CONNECTIONS);
    }

    private Counters counters() throws SQLException {
        NodeStats follower = tao.follower().stats();
        return new Counters(
                follower.get(Stat.HITS),
                follower.get(Stat.MISSES),
                tao.leader().stats().get(Stat.FILLS),
                tao.database().selects());
    }

    private static Iterator<Request> requests(Workload workload, SyntheticGraph graph) {
        return Stream.generate(workload.requests(graph, ScenarioContext.SEED, SyntheticGraph.END_MILLIS + 1))
                .iterator();
    }
}
