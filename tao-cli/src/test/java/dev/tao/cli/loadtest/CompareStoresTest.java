package dev.tao.cli.loadtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.cli.Main;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.compare.stores.PlainStore;
import dev.tao.loadtest.compare.stores.PlainTables;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.compare.stores.TaoTables;
import dev.tao.loadtest.compare.stores.WrongReads;
import dev.tao.loadtest.servers.CacheServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.testing.Slow;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The stores that {@code tao loadtest compare} loads and drives, on real servers. */
@Slow
class CompareStoresTest {
    private static final SyntheticGraph GRAPH = SyntheticGraph.tao(300, 1);
    private static final Request UPDATE =
            Request.objectWrite(Operation.OBJ_UPDATE, LoadTestTypes.NODE, GRAPH.id(0), Blob.utf8("new"));
    private static final Request GET = Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, GRAPH.id(0), 0);

    private static ProcessEnvironment environment;
    private static TaoCluster cluster;

    @BeforeAll
    static void createTables() throws Exception {
        environment = new ProcessEnvironment(new PrintWriter(Writer.nullWriter()), ProcessEnvironment.Purpose.CHAOS);
        cluster = new TaoCluster(environment, Main.class.getName(), TaoCluster.Sizing.ALL_CORES);
    }

    @AfterAll
    static void stopServers() throws IOException {
        environment.close();
    }

    @Test
    void aGraphThatIsLoadedIntoTheTablesIsWholeAndClean() throws Exception {
        TaoTables.load(cluster.database(), GRAPH);
        cluster.start(NodeFlags.DEFAULT);

        try (Tao tao = cluster.connect()) {
            for (int node = 0; node < GRAPH.nodes(); node += 7) {
                assertThat(tao.assocRange(GRAPH.id(node), GRAPH.atype(), 0, GRAPH.nodes())
                                .items())
                        .map(edge -> new SyntheticGraph.Link(
                                edge.id1(),
                                edge.id2(),
                                edge.time(),
                                edge.fields()
                                        .findBytes(LoadTestTypes.DATA)
                                        .map(Blob::wrap)
                                        .orElse(Blob.EMPTY)))
                        .isEqualTo(GRAPH.edges(node).toList());
            }
        }
        Cli check = Cli.run("check", "--server", cluster.follower().address());
        assertThat(check.exit()).as(check.out() + check.err()).isZero();

        // The oracle hears of a write that tao never gets.
        var oracle = new Oracle(GRAPH, Oracle.OnStale.FAIL);
        try (var store = new TaoStore(cluster, 1, 1)) {
            run(store, oracle, GET);
            oracle.sending(UPDATE).acknowledged();
            Thread.sleep(ReadResponse.FRESH_MS);
            assertThatThrownBy(() -> store.run(oracle.readsOfWrites(1).iterator(), oracle, StoreDriver.UNTIL_DONE))
                    .isInstanceOf(WrongReply.class)
                    .hasMessageContaining("lacks a write");
        }

        try (Tao tao = cluster.connect()) {
            assertThat(WrongReads.count(cluster.database(), tao, List.of(UPDATE)))
                    .isZero();
            cluster.database().execute("UPDATE tao_objects SET version = version - 1 WHERE id = " + UPDATE.id1());
            assertThat(WrongReads.count(cluster.database(), tao, List.of(UPDATE)))
                    .isEqualTo(1);
        }
    }

    @Test
    void aLookAsideEntryIsWrongOnlyIfItsWriterNeverDeletesIt() throws Exception {
        var tables = PlainTables.create(cluster.database(), "plain", GRAPH);
        var oracle = new Oracle(GRAPH, Oracle.OnStale.COUNT);
        Workload workload = Workload.LINKBENCH;
        try (CacheServer redis = CacheServer.redis(environment);
                var store = new LookAsideStore(redis.port(), tables, 1, 1, workload.longestPage());
                var withoutDeletes = new PlainStore(tables, 1)) {
            // One request at a time leaves no room for a race.
            run(
                    store,
                    oracle,
                    Stream.generate(workload.requests(GRAPH, 1, SyntheticGraph.END_MILLIS + 1))
                            .limit(1_000)
                            .toArray(Request[]::new));
            run(store, oracle, GET);
            assertThat(store.hits()).isPositive();
            assertThat(store.checkCache().wrong()).isZero();

            run(withoutDeletes, oracle, UPDATE);

            assertThat(store.checkCache().wrong()).isEqualTo(1);
        }
    }

    @Test
    void lookAsideMissesShareStatementsAndAreRight() throws Exception {
        var tables = PlainTables.create(cluster.database(), "batched", GRAPH);
        int page = Workload.LINKBENCH.longestPage();
        Request[] reads = IntStream.range(0, GRAPH.nodes())
                .mapToObj(GRAPH::id)
                .flatMap(id -> Stream.of(
                        Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, id, 0),
                        Request.of(Operation.ASSOC_COUNT, GRAPH.atype(), id, 0),
                        Request.range(GRAPH.atype(), id, page)))
                .toArray(Request[]::new);
        try (CacheServer redis = CacheServer.redis(environment);
                var store = new LookAsideStore(redis.port(), tables, 1, reads.length, page)) {
            long before = cluster.database().statements();

            run(store, new Oracle(GRAPH, Oracle.OnStale.FAIL), reads);

            assertThat(cluster.database().statements() - before).isLessThan(GRAPH.nodes());
            assertThat(store.misses()).isEqualTo(reads.length);
            assertThat(store.checkCache().wrong()).isZero();
        }
    }

    private static void run(StoreDriver store, Oracle oracle, Request... requests) throws InterruptedException {
        store.run(List.of(requests).iterator(), oracle, StoreDriver.UNTIL_DONE);
    }
}
