package dev.tao.system.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.client.access.Access;
import dev.tao.client.internal.ImportOps;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.testing.Http;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stores in format 1, which a crash left with every kind of work half done, are upgraded and lose nothing. */
class ReleasedStoresTest {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final int MOVING_SHARD = 2;
    private static final int USER = 1;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void initUpgradesAStoreWhole(Engine engine) throws Exception {
        try (var store = ReleasedStore.load(engine.name().toLowerCase(Locale.ROOT), engine, 2)) {
            init(store);
            // With no leader nothing moves, and nothing trims the log, which is long past its 24 hours.
            try (Server follower = start(store, Node.Role.FOLLOWER)) {
                store.transcript("before.txt").assertHolds(new Http(follower.httpUrl()));
            }
            assertThat(Ticket.parse(store.facts().getProperty("ticket")).stampOn(MOVING_SHARD))
                    .isEqualTo(store.number("ticketStampOnShard2"));

            try (Server server = start(store, Node.Role.LEADER, Node.Role.FOLLOWER)) {
                eventually().until(server::isReady);
                // Only the destination may be left to answer for the shard.
                eventually()
                        .until(() -> store.databases()
                                        .queryLong(0, "SELECT COUNT(*) FROM tao_objects WHERE shard = " + MOVING_SHARD)
                                == 0);
                assertWorkIsFinished(store, server.address(), server.httpUrl());
            }
        }
    }

    @Test
    @Slow
    @Light
    void devUpgradesItsFolderWhole() throws Exception {
        try (var store = ReleasedStore.load("dev", Engine.SQLITE, 1)) {
            try (var dev = NodeProcess.start(folder, List.of(), "dev", "--data=" + store.sqliteFolder())) {
                assertWorkIsFinished(store, dev.address(), dev.httpUrl());
            }
        }
    }

    private static void assertWorkIsFinished(ReleasedStore store, String address, String httpUrl) {
        String unfinished = "SELECT (SELECT COUNT(*) FROM tao_outbox) + (SELECT COUNT(*) FROM tao_assocs WHERE type = "
                + SystemTypes.JOBS + ")";
        eventually()
                .until(() -> IntStream.range(0, store.databases().urls().size())
                        .allMatch(database -> store.databases().queryLong(database, unfinished) == 0));
        var http = new Http(httpUrl);
        store.transcript("retries.txt").assertHolds(http);
        assertThat(retryDeleteOfUser8(address).stamp()).isEqualTo(store.number("ownRequestStamp"));
        // This comes after the retries, so it also shows that they wrote nothing. Caches may be a moment behind.
        eventually().untilAsserted(() -> store.transcript("after.txt").assertHolds(http));
        Cli check = Cli.run("check", "--server", address);
        assertThat(check.exit()).as("%s", check).isZero();

        // Only an import can tell which tombstones and markers there are.
        try (Tao tao = connect(address)) {
            assertThat(tao.call(ImportOps.importAssoc(33, "blocks", 8, 1, Fields.NONE)))
                    .as("an edge whose tombstone the purge had not reached")
                    .isEqualTo(Outcome.CREATED);
            assertThat(List.of(
                            ImportOps.importObject("user", 33, Fields.NONE),
                            ImportOps.importAssoc(2, "friend", 4, 1, Fields.NONE),
                            ImportOps.importAssoc(20, "authored_by", 3, 1, Fields.NONE),
                            ImportOps.importAssoc(33, "blocks", 9, 1, Fields.NONE)))
                    .as("rows deleted since the purge began, and edges of erased objects")
                    .map(tao::call)
                    .containsOnly(Outcome.SUPERSEDED);
            assertThat(tao.objAdd("user", Fields.NONE).fields().getString("motto"))
                    .isEqualTo("none");
        }
    }

    /** Under the id that the client had made up, which the API does not let a caller choose. */
    private static WriteResult retryDeleteOfUser8(String address) {
        try (RemoteTransport node = RemoteTransport.connectToAnyRole(address, Access.NONE)) {
            var reply = new CompletableFuture<WriteResult>();
            node.send(
                    new ClientCall.Apply(new WriteRequest(
                            new RequestId(1, 2, false), new Write.Delete(new ObjectKey(8, USER), Condition.NONE))),
                    node.loop().nanoTime() + PATIENCE.toNanos(),
                    Callback.completing(reply));
            return reply.join();
        }
    }

    private void init(ReleasedStore store) throws IOException {
        Path schema = Files.writeString(folder.resolve("schema.yaml"), Transcript.resource("stores/schema.yaml"));
        List<String> urls = store.databases().urls();
        Cli init = Cli.run("init", "--schema=" + schema, "--mysql=" + urls.get(0), "--mysql=" + urls.get(1));
        assertThat(init.exit()).as("%s", init).isZero();
        assertThat(init.out())
                .isEqualTo("Migrated the tables from format 1 to format 2.\nThe cluster is up to date.\n");
    }

    private static Server start(ReleasedStore store, Node.Role... roles) {
        return new Server(
                Databases.of(JdbcDatabases.open(store.databases().urls())),
                new ServerSettings(
                        Set.of(roles), "127.0.0.1", 0, 0, "default", 16 << 20, FreshnessBound.UNLIMITED_MS, false));
    }

    private static Tao connect(String address) {
        return Tao.connect(List.of(address), PATIENCE);
    }

    private static ConditionFactory eventually() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(50)).atMost(PATIENCE);
    }
}
