package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.SchemaFile;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.awaitility.core.ThrowingRunnable;

/** Starts nodes in this process on whatever URLs a test gives each, and asks them what an operator would. */
final class Nodes implements AutoCloseable {
    static final int SHARDS = 4;

    /** Only pauses are shortened, and no timeout, so a starved machine makes the tests slower but cannot fail them. */
    private static final Timings TIMINGS = Timings.of(Map.of(
            Timing.COMMIT_PROBE,
            Duration.ofMillis(200),
            Timing.COMMIT_RECOVERY,
            Duration.ofMillis(500),
            Timing.SETTINGS_POLL,
            Duration.ofMillis(250),
            Timing.BEACON,
            Duration.ofMillis(200),
            Timing.WATCHDOG_POLL,
            Duration.ofMillis(250)));

    private final Deque<Runnable> closers = new ArrayDeque<>();

    /** Two MySQL databases with a cluster in them. Even ids live in the first. */
    TestDatabases createCluster() {
        TestDatabases databases = createEmpty(2);
        JdbcDatabases.init(databases.urls(), SchemaFile.parse(TestCluster.SMALL_SCHEMA), OptionalInt.of(SHARDS));
        return databases;
    }

    TestDatabases createEmpty(int count) {
        var databases = TestDatabases.create(Engine.MYSQL, count);
        closers.push(databases::close);
        return databases;
    }

    Server start(Node.Role role, List<String> urls) {
        return start(role, Databases.of(JdbcDatabases.open(urls)));
    }

    Server start(Node.Role role, Databases databases) {
        var server = new Server(
                databases,
                new ServerSettings(
                                Set.of(role), "127.0.0.1", 0, 0, "default", 16 << 20, FreshnessBound.UNLIMITED_MS, true)
                        .with(TIMINGS));
        closers.push(server::discard);
        return server;
    }

    Server startReady(Node.Role role, List<String> urls) {
        Server server = start(role, urls);
        eventually(() -> assertThat(server.isReady()).isTrue());
        return server;
    }

    Tao connect(Server follower, Duration deadline) {
        Tao tao = Tao.connect(List.of(follower.address()), deadline);
        closers.push(tao::close);
        return tao;
    }

    static String status(Server server) {
        return Cli.run("status", "--server", server.address()).out();
    }

    static String metrics(Server server) {
        return new Http(server.httpUrl()).get("/metrics").text();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO).atMost(Duration.ofSeconds(60)).untilAsserted(assertion);
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
