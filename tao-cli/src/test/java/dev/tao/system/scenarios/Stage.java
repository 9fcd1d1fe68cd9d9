package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.client.TaoObject;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Detour;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;

/** What the scenarios share. With four shards, even ids live in the first database and odd ids in the second. */
final class Stage {
    static final int SHARDS = 4;
    static final long CACHE_BYTES = 16 << 20;
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final String SCHEMA = """
            objects:
              user: {fields: {name: string, photo: bytes}}
              post: {fields: {name: string}}
            associations:
              likes: {from: user, to: post, inverse: liked_by}
            """;

    private Stage() {}

    static TestCluster cluster(Engine engine) {
        return TestCluster.start(engine, SCHEMA, SHARDS, CACHE_BYTES);
    }

    static Server start(Node.Role role, Databases databases) {
        var server = new Server(
                databases,
                new ServerSettings(
                        Set.of(role), "127.0.0.1", 0, 0, "apart", CACHE_BYTES, FreshnessBound.UNLIMITED_MS, false));
        eventually().until(server::isReady);
        return server;
    }

    /** A follower that is told, by the databases, that its leader is at the proxy. */
    static Server followerBehind(TcpProxy toLeader, TestCluster cluster) {
        return start(Node.Role.FOLLOWER, Detour.open(cluster.databases().urls(), leader -> address(toLeader)));
    }

    static ConditionFactory eventually() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE);
    }

    static int port(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    static String address(TcpProxy proxy) {
        return "127.0.0.1:" + proxy.port();
    }

    static Fields named(String name) {
        return Fields.of("name", name);
    }

    static Optional<String> name(Optional<TaoObject> object) {
        return object.map(found -> found.fields().getString("name"));
    }

    static void assertFails(ErrorCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TaoException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }
}
