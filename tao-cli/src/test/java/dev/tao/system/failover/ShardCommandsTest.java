package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.SHARDS;
import static dev.tao.system.failover.Setting.connect;
import static dev.tao.system.failover.Setting.eventually;
import static dev.tao.system.failover.Setting.run;
import static dev.tao.system.failover.Setting.startHere;
import static dev.tao.system.failover.Setting.succeed;
import static dev.tao.system.failover.Setting.value;
import static dev.tao.system.failover.Setting.valued;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.Outages;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.CliProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code tao shard} and {@code tao recover}, with nodes in this process. */
@Slow
@Light
class ShardCommandsTest {
    private final Deque<Server> nodes = new ArrayDeque<>();
    private TestDatabases databases;

    @AfterEach
    void stop() {
        stopNodes();
        databases.close();
    }

    @Test
    void aNewDatabaseIsFilledAndAnOldOneDrainedUnderLoadAndThroughACrash() throws IOException {
        databases = TestDatabases.create(Engine.MYSQL, 3);
        var outages = new Outages(databases);
        List<String> urls = outages.urls();
        Setting.init(urls.subList(0, 2));
        Server unaware = start(Node.Role.LEADER, urls.subList(0, 2));
        Setting.init(urls);
        Server follower = start(Node.Role.FOLLOWER, urls);

        Cli refused = run(follower, "shard", "move", "0", "--to", "db3");
        assertThat(refused.exit()).isOne();
        assertThat(refused.err()).contains("db3 is not known to the node at " + unaware.address());
        start(Node.Role.LEADER, urls);
        start(Node.Role.LEADER, urls);
        nodes.remove(unaware);
        unaware.close();

        assertThat(succeed(follower, "shard", "rebalance", "--dry-run").lines())
                .hasSize(5)
                .contains("Would move shard 8 from db1 to db3 (1 of 4).", "Nothing was moved.");
        Tao tao = connect(follower.address());
        // Before the traffic, which begins to write at once.
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        try (tao;
                var traffic = new SteadyWriters(follower.address(), follower.address())) {
            traffic.awaitWrites();
            long beganNanos = System.nanoTime();
            Cli byDefault = Cli.run("shard", "rebalance", "--server", follower.address());
            assertThat(byDefault.out()).contains("(4 of 4)").endsWith("balanced.\n");
            assertThat(byDefault.err()).contains("db2 keeps the old rows of 2 shards");
            System.out.printf(
                    "four moves: longest write pause %d ms%n",
                    traffic.longestPause(beganNanos).toMillis());
            assertThat(shardCounts(follower)).containsExactly(4, 4, 4);
            assertThat(succeed(follower, "status")).contains("Shard 8 is in db3: keeping the copy in db1");

            var drain = CompletableFuture.supplyAsync(
                    () -> succeed(follower, "shard", "rebalance", "--drain", "db2", "--rows-per-second", "2000"),
                    task -> new Thread(task).start());
            eventually().until(() -> databases.queryLong(1, "SELECT COUNT(*) FROM tao_shards WHERE state = 1") > 0);
            try {
                outages.begin(1);
                eventually().until(() -> run(follower, "status").out().contains("Problem"));
            } finally {
                outages.end(1);
            }
            assertThat(drain.join()).contains("(4 of 4)");
            traffic.awaitWrites();
            traffic.finish();

            assertThat(shardCounts(follower)).containsExactly(6, 0, 6);
            assertThat(
                            databases.queryLong(
                                    1,
                                    "SELECT COUNT(DISTINCT shard) FROM (SELECT shard FROM tao_objects UNION SELECT shard FROM tao_log) rest"))
                    .as("the copies that the first rebalance keeps")
                    .isEqualTo(2);
            traffic.assertEveryWriteAndInverseIsAt(tao);
            List<GraphChange> changes = new ArrayList<>();
            feed.forEachRemaining(changes::add);
            assertThat(changes)
                    .filteredOn(change -> change instanceof GraphChange.ObjPut put
                            && put.object().type().equals("post"))
                    .hasSize(traffic.posts());
        }
        succeed(follower, "check");
    }

    @Test
    void aMoveOutlivesItsCommandAndMistakesAreNamed() throws IOException {
        databases = TestDatabases.create(Engine.SQLITE, 2);
        Setting.init(databases.urls());
        Server node = startBoth();
        try (Tao tao = connect(node.address())) {
            var puts = LongStream.range(0, 900)
                    .mapToObj(i -> Op.objPut("post", i * SHARDS, valued(i)))
                    .toList();
            puts.forEach(tao.batch(puts)::get);
        }
        String[] move = {
            "shard",
            "move",
            "0",
            "--to",
            "db2",
            "--rows-per-second",
            "1000",
            "--keep-source",
            "0",
            "--server",
            node.address()
        };
        Process killed = CliProcess.of(move).start();
        eventually().until(() -> succeed(node, "status").contains("Shard 0 from db1 to db2: "));
        killed.destroyForcibly();

        assertThat(Cli.run(move)).matches(run -> run.exit() == 0 && run.out().contains("in db2"));
        assertThat(succeed(node, "shard", "move", "0", "--to", "db2")).isEqualTo("Shard 0 is already in db2.\n");
        assertThat(databases.queryLong(1, "SELECT COUNT(*) FROM tao_objects")).isEqualTo(900);
        Map.of(
                        "shard move 12 --to db2", "numbered from 0 to 11",
                        "shard move 0 --to db9", "only db1, db2",
                        "shard move 0 --to db1 --rows-per-second 0", "at least 1",
                        "shard rebalance --drain db9", "no database \"db9\"",
                        "shard rebalance --drain db1,db2", "nowhere",
                        "recover --empty 12", "no shard 12",
                        "follower --mysql jdbc:sqlite:a --replica jdbc:sqlite:b", "--replica needs --region")
                .forEach((line, words) -> assertThat(run(node, line.split(" ")).err())
                        .contains(words)
                        .hasLineCount(1));
    }

    @Test
    void recoverMendsARestoreThatWasMadeWhileEverythingWasStopped(@TempDir Path backups) throws IOException {
        databases = TestDatabases.create(Engine.SQLITE, 2);
        Setting.init(databases.urls());
        Path second = DatabaseUrl.parseAll(databases.urls(), null).get(1).file().orElseThrow();
        Files.copy(second, backups.resolve("db2"));
        Server node = startBoth();
        long lostId;
        try (Tao tao = connect(node.address())) {
            tao.assocAdd(0, "likes", 1);
            tao.objPut("post", 3, valued(3));
            lostId = tao.objAdd("post", valued(1), 1).id();
        }
        succeed(node, "shard", "move", "3", "--to", "db1");
        succeed(node, "shard", "move", "2", "--to", "db2");
        stopNodes();

        Files.copy(backups.resolve("db2"), second, StandardCopyOption.REPLACE_EXISTING);
        node = startBoth();

        assertThat(succeed(node, "status")).contains("no database serves shard 2", "db2 has an older copy");
        Cli partly = run(node, "recover");
        assertThat(partly.exit()).isOne();
        assertThat(partly.out()).contains("--empty 2", "Shard 3 is in db1");
        assertThat(succeed(node, "recover", "--empty", "2"))
                .contains("it starts again in db1, empty", "inverses again");
        succeed(node, "check");
        try (Tao tao = connect(node.address())) {
            assertThat(tao.assocCount(1, "liked_by")).isOne();
            assertThat(value(tao.objGet("post", 3))).isEqualTo(3);
            assertThat(tao.objAdd("post", valued(2), 1).id()).isGreaterThan(lostId);
        }
    }

    private Server startBoth() {
        start(Node.Role.LEADER, databases.urls());
        return start(Node.Role.FOLLOWER, databases.urls());
    }

    private Server start(Node.Role role, List<String> urls) {
        nodes.push(startHere(role, Databases.of(JdbcDatabases.open(urls)), FreshnessBound.UNLIMITED_MS));
        return nodes.peek();
    }

    private void stopNodes() {
        while (!nodes.isEmpty()) {
            nodes.pop().close();
        }
    }

    private static List<Integer> shardCounts(Server node) throws IOException {
        return new ObjectMapper()
                .readTree(succeed(node, "status", "--json")).get("databases").findValues("shards").stream()
                        .map(JsonNode::asInt)
                        .toList();
    }
}
