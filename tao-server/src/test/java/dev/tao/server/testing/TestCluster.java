package dev.tao.server.testing;

import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.node.access.Keyring;
import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.SchemaFile;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.access.AccessSettings;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/** A leader and a follower on two real databases and real sockets, in this process. */
public final class TestCluster implements AutoCloseable {
    public static final String SMALL_SCHEMA = """
        objects:
          user: {fields: {name: string, karma: int}}
        associations:
          follows: {from: user, to: user, inverse: followed_by}
          likes: {from: user, to: user}
        """;

    public static final String READ_TOKEN = "of-a-reader";
    public static final String TOKEN = "of-the-application";
    public static final String ADMIN_TOKEN = "of-the-admin";

    private static final long CACHE_BYTES = 64 << 20;

    private final TestDatabases databases;
    private final long cacheBytes;
    private final AccessSettings guard;
    private final Access access;
    private final List<Server> servers = new ArrayList<>();
    private final List<Tao> clients = new ArrayList<>();
    private final Server follower;
    private final Tao tao;
    private Server leader;
    private String secret;

    private TestCluster(
            Engine engine, String schemaYaml, int shards, long cacheBytes, AccessSettings guard, Access access) {
        this.guard = guard;
        this.access = access;
        this.databases = TestDatabases.create(engine, Math.min(2, shards));
        this.cacheBytes = cacheBytes;
        JdbcDatabases.init(databases.urls(), SchemaFile.parse(schemaYaml), OptionalInt.of(shards));
        leader = start(Node.Role.LEADER, cacheBytes);
        follower = addFollower();
        tao = connect(follower);
    }

    public static TestCluster start(Engine engine, String schemaYaml) {
        return start(engine, schemaYaml, Cluster.DEFAULT_SHARDS, CACHE_BYTES);
    }

    public static TestCluster start(Engine engine, String schemaYaml, int shards, long cacheBytes) {
        return new TestCluster(engine, schemaYaml, shards, cacheBytes, AccessSettings.NONE, Access.NONE);
    }

    /** On SQLite, with tokens or TLS. Its own clients come in with {@code access}. */
    public static TestCluster guarded(String schemaYaml, AccessSettings guard, Access access) {
        return new TestCluster(Engine.SQLITE, schemaYaml, 8, CACHE_BYTES, guard, access);
    }

    /** With the tokens {@link #READ_TOKEN}, {@link #TOKEN} and {@link #ADMIN_TOKEN}. */
    public static TestCluster withTokens(String schemaYaml) {
        return guarded(
                schemaYaml,
                new AccessSettings(
                        new Keyring.Valid(List.of(READ_TOKEN), List.of(TOKEN), List.of(ADMIN_TOKEN)),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null),
                Access.NONE.withToken(TOKEN));
    }

    public Tao tao() {
        return tao;
    }

    public String address() {
        return follower.address();
    }

    public String httpUrl() {
        return follower.httpUrl();
    }

    /** What the nodes prove themselves with. */
    public String secret() {
        return secret;
    }

    public Server leader() {
        return leader;
    }

    public TestDatabases databases() {
        return databases;
    }

    /** Starts a follower in a tier of its own, so that its clients reach no other. It never stands in for the leaders. */
    public Server addFollower() {
        return addFollower(cacheBytes);
    }

    public Server addFollower(long bytes) {
        return start(Node.Role.FOLLOWER, bytes);
    }

    /** Starts another leader, which takes its share of the shards. */
    public Server addLeader() {
        leader = start(Node.Role.LEADER, cacheBytes);
        return leader;
    }

    /** A client that is closed with the cluster. Its deadline allows for a busy machine. */
    public Tao connect(Server server) {
        Tao client = Tao.connect(List.of(server.address()), Duration.ofSeconds(60), access);
        clients.add(client);
        return client;
    }

    @Override
    public void close() {
        clients.forEach(Tao::close);
        Collections.reverse(servers);
        servers.forEach(Server::close);
        databases.close();
    }

    private Server start(Node.Role role, long bytes) {
        Databases open = Databases.of(JdbcDatabases.open(databases.urls()));
        secret = open.secret();
        var server = new Server(
                open,
                new ServerSettings(
                        Set.of(role),
                        "127.0.0.1",
                        0,
                        0,
                        new Address("127.0.0.1", 0),
                        "tier-" + servers.size(),
                        "",
                        bytes,
                        FreshnessBound.UNLIMITED_MS,
                        2,
                        false,
                        guard,
                        Timings.DEFAULT));
        servers.add(server);
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(server::isReady);
        return server;
    }
}
