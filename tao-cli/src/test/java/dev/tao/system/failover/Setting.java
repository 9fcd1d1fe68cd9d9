package dev.tao.system.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.access.AccessSettings;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.system.testing.Cli;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;

/** What the failover tests share. Even shards live in the first database and odd ones in the second. */
final class Setting {
    static final int SHARDS = 12;
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final String SCHEMA = """
            objects:
              counter: {fields: {value: int}}
              post: {fields: {value: int}}
              landmark: {fields: {value: int}}
            associations:
              likes: {from: counter, to: landmark, inverse: liked_by}
            """;

    private Setting() {}

    static void init(List<String> urls) {
        JdbcDatabases.init(urls, SchemaFile.parse(SCHEMA), OptionalInt.of(SHARDS));
    }

    static ConditionFactory eventually() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(25)).atMost(PATIENCE);
    }

    /** A node in this process, in a tier of its own, that never stands in. */
    static Server startHere(Node.Role role, Databases databases, long staleMsMax) {
        var server = new Server(
                databases,
                new ServerSettings(
                        Set.of(role), "127.0.0.1", 0, 0, UUID.randomUUID().toString(), 16 << 20, staleMsMax, false));
        eventually().until(server::isReady);
        return server;
    }

    /** A node in this process, in a region. */
    static Server startIn(String region, Node.Role role, Databases databases) {
        var server = new Server(
                databases,
                new ServerSettings(
                        Set.of(role),
                        "127.0.0.1",
                        0,
                        0,
                        new Address("127.0.0.1", 0),
                        "default",
                        region,
                        16 << 20,
                        FreshnessBound.UNLIMITED_MS,
                        2,
                        true,
                        AccessSettings.NONE,
                        Timings.DEFAULT));
        eventually().until(server::isReady);
        return server;
    }

    /** Runs a command against a node, and returns what it printed once it has succeeded. */
    static String succeed(Server node, String... command) {
        Cli run = run(node, command);
        assertThat(run.exit()).as("%s", run).isZero();
        return run.out();
    }

    static Cli run(Server node, String... command) {
        return Cli.run(Map.of("TAO_SERVER", node.address(), "TAO_KEEP_SOURCE", "500ms"), command);
    }

    static Tao connect(String follower) {
        return Tao.connect(List.of(follower), PATIENCE);
    }

    static Fields valued(long value) {
        return Fields.of("value", value);
    }

    static long value(Optional<TaoObject> object) {
        return object.map(found -> found.fields().getLong("value")).orElse(-1L);
    }
}
