package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.Rendezvous;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.Server;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The memory of a tier adds up, whichever follower is asked and however. */
@Heavy
class TierTest {
    private static final int SHARDS = 61;
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private long nextId;

    @Test
    void twoFollowersSplitTheKeysAlikeForJavaClientsAndForHttp() {
        try (TestCluster cluster = TestCluster.start(Engine.SQLITE, Stage.SCHEMA, SHARDS, Stage.CACHE_BYTES);
                Server one = Stage.start(
                        Node.Role.FOLLOWER,
                        Databases.of(JdbcDatabases.open(cluster.databases().urls())));
                Server other = Stage.start(
                        Node.Role.FOLLOWER,
                        Databases.of(JdbcDatabases.open(cluster.databases().urls())));
                Tao tao = Tao.connect(List.of(one.address()), Stage.PATIENCE);
                RemoteTransport toOne = RemoteTransport.connectToAnyRole(one.address(), Access.NONE);
                RemoteTransport toOther = RemoteTransport.connectToAnyRole(other.address(), Access.NONE)) {
            long shareOfOther = IntStream.of(Rendezvous.assign(List.of(one.address(), other.address()), SHARDS))
                    .sum();
            List<LongConsumer> readers =
                    List.of(id -> tao.objGet("user", id), id -> get(one, id), id -> get(other, id));

            // A connection must outlive a collection, which closes any Vert.x client that nothing refers to.
            System.gc();

            // Each reader takes a moment to learn of both followers, so it gets new keys until it has.
            Stage.eventually().untilAsserted(() -> {
                long inOne = fills(toOne);
                long inOther = fills(toOther);
                nextId += SHARDS;
                readers.forEach(
                        reader -> LongStream.range(nextId, nextId + SHARDS).forEach(reader));

                assertThat(fills(toOne) - inOne).isEqualTo(SHARDS - shareOfOther);
                assertThat(fills(toOther) - inOther).isEqualTo(shareOfOther);
            });
        }
    }

    private static void get(Server server, long id) {
        var request = HttpRequest.newBuilder(URI.create(server.httpUrl() + "/v1/objects/user/" + id))
                .build();
        assertThat(HTTP.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                        .join()
                        .statusCode())
                .isEqualTo(404);
    }

    private static long fills(RemoteTransport node) {
        var stats = new CompletableFuture<NodeStats>();
        node.send(
                new InspectCall.GetStats(),
                node.loop().nanoTime() + Stage.PATIENCE.toNanos(),
                Callback.completing(stats));
        return stats.join().get(Stat.FILLS);
    }
}
