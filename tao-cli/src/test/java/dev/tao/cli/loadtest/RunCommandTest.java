package dev.tao.cli.loadtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.client.Assoc;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.loadtest.run.BinaryDriver;
import dev.tao.loadtest.run.Driver;
import dev.tao.loadtest.run.HttpDriver;
import dev.tao.loadtest.workload.GraphLoader;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Slow
class RunCommandTest {
    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, """
                objects:
                  user: {fields: {name: string}}
                associations:
                  friend: {from: user, to: user, inverse: friend}
                """, 5, 16 << 20);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static Cli run(String flags, String... more) {
        String line = "loadtest run --warm-up 0 --seconds 1 --server " + cluster.address() + " " + flags;
        return Cli.run(Stream.concat(Pattern.compile(" ").splitAsStream(line), Stream.of(more))
                .toArray(String[]::new));
    }

    private static JsonNode runs(Cli cli) throws IOException {
        assertThat(cli.exit()).as(cli.out() + cli.err()).isZero();
        return new ObjectMapper().readTree(cli.out()).get("runs");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMixWithWritesLeavesItsGraphWhole(boolean http) throws IOException {
        JsonNode run = runs(run(
                        "--workload linkbench --nodes 300 --json" + (http ? " --http " + cluster.httpUrl() : "")))
                .get(0);
        assertThat(run.at("/operations/assoc_range/p999_us").asLong()).isPositive();
        assertThat(run.get("database_commits").asLong()).isPositive();
        assertThat(run.get("hit_rate").isNumber()).isTrue();
        var graph = SyntheticGraph.linkbench(300, 1);
        assertThat(GraphLoader.load(cluster.tao(), graph, rows -> {})).isFalse();
        for (int node = 0; graph.degree(node) > 0; node++) {
            assertThat(cluster.tao().assocRange(graph.id(node), graph.atype(), Range.ALL).items().stream()
                            .map(Assoc::id2)
                            .toList())
                    .containsSubsequence(graph.edges(node)
                            .map(SyntheticGraph.Link::id2)
                            .toList()
                            .toArray(Long[]::new))
                    .hasSizeLessThanOrEqualTo(graph.degree(node) + 16);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyOperationDoesTheSameOnBothProtocols(boolean http) {
        long id = http ? 1 : 2;
        Tao tao = cluster.tao();
        Blob data = Blob.wrap(new byte[] {1, -2, 3});
        try (Driver driver = http
                ? new HttpDriver(cluster.httpUrl(), Access.NONE, 1, 2)
                : new BinaryDriver(new Endpoint(cluster.address(), Access.NONE), 1)) {
            Function<Request, String> send = request -> {
                var done = new CompletableFuture<String>();
                driver.send(0, request, done::complete);
                return done.join();
            };
            assertThat(Stream.of(
                                    Request.objectWrite(Operation.OBJ_ADD, LoadTestTypes.NODE, id, Blob.EMPTY),
                                    Request.objectWrite(Operation.OBJ_UPDATE, LoadTestTypes.NODE, id, data),
                                    Request.objectWrite(Operation.OBJ_ADD, LoadTestTypes.NODE, id + 10, data),
                                    Request.of(Operation.OBJ_DELETE, LoadTestTypes.NODE, id + 10, 0),
                                    Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, id + 10, 0),
                                    Request.assocAdd(LoadTestTypes.LINK, id, 7, 70, data),
                                    Request.assocAdd(LoadTestTypes.LINK, id, 8, 80, data),
                                    Request.of(Operation.ASSOC_CHANGE_TYPE, LoadTestTypes.LINK, id, 7),
                                    Request.of(Operation.ASSOC_DELETE, LoadTestTypes.LINK, id, 8),
                                    Request.of(Operation.ASSOC_GET, LoadTestTypes.LINK, id, 8),
                                    Request.of(Operation.ASSOC_COUNT, LoadTestTypes.LINK, id, 0),
                                    Request.timeRange(LoadTestTypes.LINK, id, 9, 1, 5))
                            .map(send))
                    .containsOnlyNulls();
            assertThat(send.apply(Request.range("enemy", id, 1))).isEqualTo("unknown_type");
        }
        Fields fields = Fields.of(LoadTestTypes.DATA, data.array());
        assertThat(tao.objGet(LoadTestTypes.NODE, id).orElseThrow().fields()).isEqualTo(fields);
        assertThat(tao.objGet(LoadTestTypes.NODE, id + 10)).isEmpty();
        assertThat(tao.assocCount(id, LoadTestTypes.LINK)).isZero();
        Assoc moved = tao.assocGet(id, Request.CHANGED_TYPE, 7).orElseThrow();
        assertThat(List.<Object>of(moved.time(), moved.fields())).containsExactly(70L, fields);
    }

    @Test
    void severalRatesAccountForEveryRequestAndShareOnePage(@TempDir Path folder) throws IOException {
        Path page = folder.resolve("report.html");
        JsonNode runs = runs(run("--workload hot-list --nodes 50 --rate 100,300 --json --report", page.toString()));
        assertThat(runs)
                .map(run -> run.get("requests").asLong() + run.get("unsent").asLong())
                .containsExactly(100L, 300L);
        long follows = runs.findValues("assoc_add").stream()
                .mapToLong(adds -> adds.get("requests").asLong())
                .sum();
        await().atMost(Duration.ofSeconds(60))
                .until(() ->
                        cluster.tao().assocCount(SyntheticGraph.hotList(50, 1).id(0), LoadTestTypes.FOLLOWED_BY)
                                == 50 + follows);
        assertThat(page).content().contains("100 requests/s", "300 requests/s", "<svg");
    }

    @Test
    void aUsersTypesAreWrittenOnlyWhenAllowed() {
        String flags = "--workload hot-list --atype friend --min-id 42 --max-id 42 --rate 100";
        assertThat(run(flags).out()).contains("assoc_count", "Errors: none").doesNotContain("assoc_add");
        assertThat(cluster.tao().assocCount(42, "friend")).isZero();
        assertThat(run(flags + " --allow-writes").exit()).isZero();
        assertThat(cluster.tao().assocCount(42, "friend")).isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "--workload fast, 2, hot-list",
        "--atype friend, 2, --max-id",
        "--max-id 9, 2, need --atype",
        "--rate 0, 2, --rate must be at least 1",
        "--report no/such/folder.html, 2, --report",
        "--atype enemy --max-id 9, 1, enemy",
        "--http 7070, 1, --http takes"
    })
    void aMistakeIsNamedBeforeAnyLoad(String flags, int exit, String cause) {
        Cli cli = run(flags);
        assertThat(cli.exit()).isEqualTo(exit);
        assertThat(cli.err()).contains(cause).hasLineCount(1);
    }
}
