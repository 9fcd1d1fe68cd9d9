package dev.tao.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import dev.tao.client.Assoc;
import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes in processes of their own, started by the command that users type. */
@Slow
class ProcessTest {
    private static final String SCHEMA =
            "objects: {user: {}}\nassociations: {follows: {from: user, to: user, inverse: followed_by}}\n";

    @TempDir
    Path folder;

    @Test
    void devSetsItselfUpAndKeepsItsDataThroughAKill() throws IOException {
        long ada;
        try (var dev = NodeProcess.start(folder, listingClasses("dev"), List.of(), "dev");
                Tao tao = dev.connect()) {
            ada = tao.objAdd("user", Fields.of("name", "Ada")).id();
            tao.assocAdd(ada, "follows", 42);
            assertThat(dev.output()).contains("curl " + dev.httpUrl() + "/v1/");
        }
        assertThat(folder.resolve("tao-data/tao.db")).exists();
        assertLoadedNoBinlogLibrary("dev");
        try (var dev = NodeProcess.start(folder, List.of(), "dev");
                Tao tao = dev.connect()) {
            assertThat(tao.objGet(ada).orElseThrow().fields()).isEqualTo(Fields.of("name", "Ada", "karma", 0));
            assertThat(tao.assocRange(42, "followed_by", 0, 20))
                    .extracting(Assoc::id2)
                    .containsExactly(ada);
            dev.stop();
            assertThat(dev.output()).contains("shutting down").doesNotContain("ERROR", "Exception");
        }
    }

    @Test
    void writesInFlightSurviveKillingTheLeaderAndReachEveryFollower() throws IOException {
        int edges = 6000;
        try (var databases = TestDatabases.create(Engine.MYSQL, 2)) {
            List<String> urls = databases.urls();
            JdbcDatabases.init(urls, SchemaFile.parse(SCHEMA), OptionalInt.empty());
            NodeProcess first = NodeProcess.start(folder, listingClasses("leader"), urls, "leader");
            try (first;
                    var one = NodeProcess.start(folder, listingClasses("follower"), urls, "follower");
                    var two = NodeProcess.start(folder, urls, "follower");
                    Tao writer = one.connect();
                    Tao reader = two.connect()) {
                assertThat(reader.assocRange(0, "followed_by", 0, 10)).isEmpty();
                List<CompletableFuture<Result<Assoc>>> adds = LongStream.rangeClosed(1, edges)
                        .mapToObj(id -> writer.submit(Op.assocAdd(id, "follows", 0, id, Fields.NONE)))
                        .toList();
                adds.get(0).join();
                first.close();
                assertThat(reader.assocCount(0, "followed_by"))
                        .as("a cached read with no leader")
                        .isBetween(0L, (long) edges);

                try (var second = NodeProcess.start(folder, urls, "leader")) {
                    assertThat(second.address()).isNotEmpty();
                    assertThat(adds)
                            .as("each took effect once")
                            .allMatch(add -> add.join().created());
                    await().atMost(Duration.ofSeconds(60)).until(() -> reader.assocCount(0, "followed_by") == edges);
                    assertThat(reader.assocRange(0, "followed_by", 0, 2))
                            .extracting(Assoc::id2)
                            .containsExactly((long) edges, edges - 1L);
                    await().atMost(Duration.ofSeconds(60))
                            .untilAsserted(() -> assertThat(Cli.run("check", "--server", one.address())
                                            .out())
                                    .endsWith("Nothing is wrong.\n"));
                }
            }
        }
        assertLoadedNoBinlogLibrary("leader");
        assertLoadedNoBinlogLibrary("follower");
    }

    @Test
    void absencesTakeAsMuchHeapAsTheCacheSizeSays() throws IOException {
        try (var dev = NodeProcess.start(folder, List.of(), "dev", "--cache-size", "8m");
                Tao tao = dev.connect()) {
            tao.batch(LongStream.range(0, 300)
                    .mapToObj(id -> Op.assocAdd(1, "follows", id, Fields.NONE))
                    .toList());
            long before = dev.liveHeapBytes();
            // Most are edges, which one request can ask for by the thousand. The ids and lists alone overfill the
            // cache.
            for (long first = 1000; first < 437_500; first += 5000) {
                assertThat(tao.assocGet(
                                1,
                                "follows",
                                LongStream.range(first, first + 5000).boxed().toList()))
                        .isEmpty();
            }
            for (long first = 1000; first < 65_000; first += 1000) {
                List<Op<?>> reads = LongStream.range(first, first + 1000)
                        .<Op<?>>mapToObj(id -> id % 2 == 0 ? Op.objGet("user", id) : Op.assocCount(id, "friend"))
                        .toList();
                Batch answers = tao.batch(reads);
                assertThat(reads).allMatch(read -> Set.of(Optional.empty(), 0L).contains(answers.get(read)));
            }
            assertThat(dev.liveHeapBytes() - before).isBetween(6_144L << 10, 9_728L << 10);
        }
    }

    /** With eight processors there are more event loops than clients, and each new connection goes to the next loop. */
    @Test
    void everyLoopOfALargeGatewayReadsWhatAnotherWrote() throws IOException, InterruptedException {
        List<String> eightProcessors = List.of("-XX:ActiveProcessorCount=8", "-XX:TieredStopAtLevel=1");
        try (var dev = NodeProcess.start(folder, eightProcessors, List.of(), "dev")) {
            var ada = HttpRequest.newBuilder(URI.create(dev.httpUrl() + "/v1/objects/user/7"))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("Content-Type", "application/json");
            for (int karma = 1; karma <= 9; karma++) {
                var put =
                        ada.copy().PUT(HttpRequest.BodyPublishers.ofString("{\"fields\": {\"karma\": " + karma + "}}"));
                assertThat(sendOnNewConnection(put.build())).contains("\"karma\":" + karma);
                for (int read = 0; read < 2; read++) {
                    assertThat(sendOnNewConnection(ada.build())).contains("\"karma\":" + karma);
                }
            }
        }
    }

    private List<String> listingClasses(String role) {
        return List.of("-XX:TieredStopAtLevel=1", "-XX:DumpLoadedClassList=" + folder.resolve(role + ".classes"));
    }

    private void assertLoadedNoBinlogLibrary(String role) throws IOException {
        assertThat(Files.readString(folder.resolve(role + ".classes"))
                        .replace('/', '.')
                        .lines())
                .anyMatch(line -> line.startsWith(Server.class.getName()))
                .anyMatch(line -> line.startsWith("io.netty."))
                .noneMatch(line -> line.startsWith(BinaryLogClient.class.getPackageName()));
    }

    private static String sendOnNewConnection(HttpRequest request) throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
