package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.compare.stores.PlainTables;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.LoadTestTypes;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A published mix on tao and on look-aside Redis. Tao runs each step for a time, and the peer then gets exactly the same
 * requests, with as much resident memory as tao's nodes have by then.
 */
final class Mix implements AutoCloseable {
    static final int IN_FLIGHT = 128;
    static final int ROWS_READ_BACK = 2_000;

    private static final int NODES = 50_000;
    private static final int IN_FLIGHT_EACH = 32;
    private static final int FILLS_IN_FLIGHT = 512;
    private static final int WARM_UP_WRITES_IN_FLIGHT = 4;

    private static final Duration WARM_UP_STEP = Duration.ofSeconds(4);
    private static final Duration SETTLE = Duration.ofSeconds(1);

    private final ScenarioContext context;
    private final TaoCluster tao;
    private final Workload workload;
    private final SyntheticGraph graph;
    private final RequestStream ours;
    private final RequestStream theirs;
    private final LookAsideCache cache;

    /** The cluster, and the peer's tables, must have the workload's {@link #graph}. */
    Mix(ScenarioContext context, TaoCluster tao, PlainTables tables, Workload workload)
            throws IOException, InterruptedException {
        this.context = context;
        this.tao = tao;
        cache = new LookAsideCache(context.environment(), tables);
        this.workload = workload;
        graph = graph(workload, context.scale());
        ours = RequestStream.of(workload, graph, Oracle.OnStale.FAIL);
        theirs = RequestStream.of(workload, graph, Oracle.OnStale.COUNT);
    }

    static SyntheticGraph graph(Workload workload, Scale scale) {
        return workload.graph(scale.size(NODES, 500), 0, ScenarioContext.SEED);
    }

    /** Takes every object and list through both caches. */
    void readEverything() throws IOException, SQLException, InterruptedException {
        context.environment().say("reading the whole graph");
        warm(
                FILLS_IN_FLIGHT,
                StoreDriver.UNTIL_DONE,
                stream -> IntStream.range(0, 2 * graph.nodes())
                        .mapToObj(i -> i % 2 == 0
                                ? Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, graph.id(i / 2), 0)
                                : Request.range(graph.atype(), graph.id(i / 2), workload.longestPage())));
    }

    /** Runs only the mix's writes, in small commits. A mix of reads makes too few for a JVM to compile that path soon. */
    void warmWrites(Duration full) throws IOException, SQLException, InterruptedException {
        context.environment().say("warming the mix's writes");
        warm(
                WARM_UP_WRITES_IN_FLIGHT,
                context.scale().time(full),
                stream -> stream.next().filter(request -> request.operation().writes()));
    }

    /** Runs the mix untimed, and returns tao's run. */
    Sample warm(int inFlight, Duration full) throws IOException, SQLException, InterruptedException {
        context.environment().say("warming the %s mix, %d in flight", workload.label(), inFlight);
        return warm(inFlight, context.scale().time(full), RequestStream::next);
    }

    /** Goes on warming while tao's JVMs are compiling, for at most about this long. A quick run does not. */
    void warmUntilCompiled(int inFlight, Duration longest) throws IOException, SQLException, InterruptedException {
        for (long left = context.scale().quick()
                        ? 0
                        : context.scale().time(longest).dividedBy(WARM_UP_STEP);
                left > 0;
                left--) {
            Sample step = warm(inFlight, WARM_UP_STEP);
            if (step.compilingSeconds() < WarmUp.COMPILING_SHARE_MAX * step.seconds()) {
                return;
            }
        }
    }

    /**
     * Times tao, the look-aside cache and any others in turns, and returns their runs in that order.
     *
     * @param name what the two sides' names end with
     */
    List<TimedRuns> time(String name, int inFlight, Duration fullRun, List<Contender> others)
            throws IOException, SQLException, InterruptedException {
        try (TaoStore taoStore = connectTao(inFlight);
                LookAsideStore peerStore = connectPeer(inFlight)) {
            List<Contender> contenders = new ArrayList<>(List.of(
                    Contender.running("tao_" + name, tao, taoStore, ours),
                    cache.contender(
                            "lookaside_" + name,
                            peerStore,
                            duration -> theirs.catchUp(peerStore, theirs.next(), ours))));
            contenders.addAll(others);
            context.environment().pin();
            for (Contender contender : contenders) {
                contender.work().run(context.scale().time(SETTLE));
            }
            cache.limitResident(tao.residentBytes());
            ObjectNode taoSide = context.results()
                    .side("tao_" + name)
                    .put("graph", graph.describe())
                    .put("warm_up_requests", ours.sent());
            ObjectNode peerSide = context.results().side("lookaside_" + name).put("warm_up_requests", theirs.sent());
            long stale = theirs.oracle().staleReplies();
            List<TimedRuns> runs = context.rounds().time(contenders, fullRun);
            taoSide.put("resident_bytes", tao.residentBytes())
                    .put("cache_bytes", tao.follower().stats().get(Stat.CACHE_BYTES));
            cache.describeMemory(peerSide);
            peerSide.put("stale_replies", theirs.oracle().staleReplies() - stale);
            return runs;
        }
    }

    /** The last write must be a second old. The name is as for {@link #time}. */
    void readBack(String name) throws IOException, SQLException, InterruptedException {
        try (TaoStore taoStore = connectTao(IN_FLIGHT);
                LookAsideStore peerStore = connectPeer(IN_FLIGHT)) {
            ours.readBack(taoStore, context.scale().size(ROWS_READ_BACK, 100));
            long stale = theirs.oracle().staleReplies();
            theirs.readBack(peerStore, context.scale().size(ROWS_READ_BACK, 100));
            context.results()
                    .side("lookaside_" + name)
                    .put("stale_read_backs", theirs.oracle().staleReplies() - stale);
        }
    }

    TaoStore connectTao(int inFlight) {
        return new TaoStore(tao, connections(inFlight), inFlight / connections(inFlight));
    }

    LookAsideStore connectPeer(int inFlight) throws IOException, SQLException {
        return cache.connect(connections(inFlight), inFlight / connections(inFlight), workload.longestPage());
    }

    @Override
    public void close() throws IOException {
        cache.close();
    }

    LookAsideCache cache() {
        return cache;
    }

    RequestStream ours() {
        return ours;
    }

    RequestStream theirs() {
        return theirs;
    }

    private Sample warm(int inFlight, Duration duration, Function<RequestStream, Stream<Request>> requests)
            throws IOException, SQLException, InterruptedException {
        context.environment().unpin();
        try (TaoStore taoStore = connectTao(inFlight);
                LookAsideStore peerStore = connectPeer(inFlight)) {
            Sample sample = Contender.tao(
                            "tao", tao, taoStore.latencies(), time -> ours.run(taoStore, requests.apply(ours), time))
                    .sample(duration);
            cache.limitResident(tao.residentBytes());
            theirs.catchUp(peerStore, requests.apply(theirs), ours);
            return sample;
        }
    }

    private static int connections(int inFlight) {
        return Math.max(1, Math.min(inFlight, IN_FLIGHT) / IN_FLIGHT_EACH);
    }
}
