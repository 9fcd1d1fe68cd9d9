package dev.tao.loadtest.chaos;

import static java.util.Objects.requireNonNull;

import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.FakeClocks;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TaoProgram;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.protocol.Rendezvous;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A primary region of two databases, two leaders and two followers, and a second region of two replicas, a leader and a
 * follower. Each node reaches each database through a proxy and advertises a proxy in front of itself, so every byte
 * between two processes passes a {@link ProxyLink}.
 */
final class ChaosCluster implements AutoCloseable {
    static final int SHARDS = 16;

    static final String NODE_READY = " is ready: ";
    private static final String PRIMARY_REGION = "--region=east";
    private static final String REPLICA_REGION = "--region=west";
    private static final String LARGE_CACHE = "--cache-size=32m";
    private static final String TWO_LOOPS = "--loops=2";

    /** Less than the load's keys take, so that entries are evicted and filled all the time. */
    private static final String TINY_CACHE = "--cache-size=48k";

    private final ProcessEnvironment environment;
    private final TaoProgram tao;
    private final ViolationLog violations;
    private final ClientClock clientClock = new ClientClock();
    private final List<SupervisedProcess> databases = new ArrayList<>();
    private final List<SupervisedProcess> leaders = new ArrayList<>();
    private final List<SupervisedProcess> followers = new ArrayList<>();
    private final List<MysqlServer> primaries = new ArrayList<>();
    private final List<MysqlServer> replicas = new ArrayList<>();
    private final List<ProxyLink> replication = new ArrayList<>();
    private final List<ProxyLink> betweenRegions = new ArrayList<>();
    private final List<ProxyLink> links = new ArrayList<>();
    private final Map<SupervisedProcess, NodeSetup> setups = new HashMap<>();
    private final List<ChildProcess> firstProcesses = new ArrayList<>();
    private @Nullable FakeClocks clocks;
    private boolean isMariaDb;

    /** Work on the files of a server that is not running. */
    interface FileWork {
        void on(MysqlServer server) throws IOException;
    }

    private record NodeSetup(String region, String cache, ProxyLink in, List<ProxyLink> toDatabases, int httpPort) {}

    ChaosCluster(ProcessEnvironment environment, String mainClass, ViolationLog violations) {
        this.environment = environment;
        this.violations = violations;
        // JVMs that keep restarting would spend the machine's CPU on the optimising compiler. A killed JVM cannot
        // remove its temporary files, so they go in the run's folder.
        this.tao = new TaoProgram(
                mainClass,
                List.of(
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-XX:-UsePerfData",
                        "-Djava.io.tmpdir=" + environment.folder(),
                        "--enable-native-access=ALL-UNNAMED"));
    }

    /** Sets up the databases and starts the nodes, without waiting for the nodes to be ready. */
    void start(String schema, boolean fakeClocks) throws IOException, InterruptedException {
        isMariaDb = MysqlServer.isMariaDb(environment);
        clocks = fakeClocks ? new FakeClocks(environment, isMariaDb) : null;
        for (String name : List.of("db1", "db2", "replica-1", "replica-2")) {
            MysqlServer server = MysqlServer.start(
                    environment,
                    name,
                    MysqlServer.replicating(databases.size() + 1),
                    clocks == null ? Map.of() : clocks.forServer(name));
            firstProcesses.add(server.process());
            (name.startsWith("db") ? primaries : replicas).add(server);
            databases.add(new SupervisedProcess(server.process(), MysqlServer.READY, server::startAgain, violations));
        }
        for (int i = 0; i < primaries.size(); i++) {
            replication.add(link(
                    "from replica-" + (i + 1) + " to db" + (i + 1),
                    primaries.get(i).port()));
            try {
                replicas.get(i)
                        .replicate(primaries.get(i), replication.get(i).proxy().port());
            } catch (SQLException e) {
                throw new IOException("replication did not start: " + e.getMessage(), e);
            }
        }
        betweenRegions.addAll(replication);
        Path file = Files.writeString(environment.folder().resolve("schema.yaml"), schema);
        run("init", "--schema=" + file, "--shards=" + SHARDS).awaitSuccess();
        leaders.add(startNode("leader-1", "leader", PRIMARY_REGION, LARGE_CACHE, TWO_LOOPS));
        leaders.add(startNode("leader-2", "leader", PRIMARY_REGION, TINY_CACHE));
        followers.add(startNode("east-1", "follower", PRIMARY_REGION, LARGE_CACHE, TWO_LOOPS));
        followers.add(startNode("east-2", "follower", PRIMARY_REGION, TINY_CACHE));
        leaders.add(startNode("west-leader", "leader", REPLICA_REGION, LARGE_CACHE));
        followers.add(startNode("west", "follower", REPLICA_REGION, LARGE_CACHE, TWO_LOOPS));
    }

    /** Starts a {@code tao} command, which reaches the databases with no proxy. */
    ChildProcess run(String... arguments) throws IOException {
        return environment.start(
                "tao-" + arguments[0],
                tao.command(primaries.stream().map(MysqlServer::url).toList(), List.of(arguments)));
    }

    /** Starts a node that is not meant to be part of the cluster. It is not supervised, and has no proxies. */
    ChildProcess startStray(String name, String role, List<String> urls) throws IOException {
        int port = environment.freePort();
        return environment.start(
                name,
                tao.command(
                        urls,
                        List.of(
                                role,
                                PRIMARY_REGION,
                                LARGE_CACHE,
                                "--port=" + port,
                                "--http-port=0",
                                "--advertise=" + ProcessEnvironment.HOST + ":" + port)));
    }

    /** Returns the fake clocks of the databases and the nodes. */
    FakeClocks clocks() {
        return requireNonNull(clocks);
    }

    /** Call it once the processes are ready, and before any fault. */
    void requireClocksToWork() throws IOException, InterruptedException {
        if (clocks != null) {
            clocks.requireWorking(
                    firstProcesses.stream().filter(ChildProcess::isAlive).toList());
        }
    }

    ClientClock clientClock() {
        return clientClock;
    }

    List<MysqlServer> primaries() {
        return primaries;
    }

    List<ProxyLink> replicationLinks() {
        return replication;
    }

    /** Replication, and the links from the region of replicas to the primary databases. */
    List<ProxyLink> linksBetweenRegions() {
        return betweenRegions;
    }

    /** Kills a primary and its replica, runs {@code work} on the files of each, and lets them restart. */
    void whileDown(int database, FileWork work) throws IOException {
        List<SupervisedProcess> pair = List.of(databases.get(primaries.size() + database), databases.get(database));
        // The replica first, so that it is not ahead.
        pair.forEach(SupervisedProcess::kill);
        work.on(replicas.get(database));
        work.on(primaries.get(database));
        pair.forEach(SupervisedProcess::revive);
    }

    /** The primaries, and then their replicas. */
    List<SupervisedProcess> databases() {
        return databases;
    }

    /** A MySQL replica sleeps by the wall clock before it reconnects, and with a fake one ahead it would never wake. */
    List<SupervisedProcess> databasesWhoseClocksMayJump() {
        return isMariaDb ? databases : databases.subList(0, primaries.size());
    }

    List<SupervisedProcess> leaders() {
        return leaders;
    }

    List<SupervisedProcess> followers() {
        return followers;
    }

    List<SupervisedProcess> nodes() {
        return Stream.concat(leaders.stream(), followers.stream()).toList();
    }

    List<SupervisedProcess> processes() {
        return Stream.concat(nodes().stream(), databases.stream()).toList();
    }

    /** From clients to a follower, or from the other nodes to a leader. */
    ProxyLink linkInto(SupervisedProcess node) {
        return setupOf(node).in();
    }

    List<ProxyLink> linksToDatabases(SupervisedProcess node) {
        return setupOf(node).toDatabases();
    }

    /** The HTTP port has no proxy. */
    int httpPort(SupervisedProcess node) {
        return setupOf(node).httpPort();
    }

    /** The address that a node advertises, which is its proxy's. */
    String addressOf(SupervisedProcess node) {
        return linkInto(node).address();
    }

    String anyFollower() {
        return addressOf(followers.get(0));
    }

    /** Returns the address of a follower that serves the shard in its region, and has a large cache. */
    String largeCacheOf(int shard) {
        return Stream.of(PRIMARY_REGION, REPLICA_REGION)
                .map(region -> followerOf(shard, region))
                .filter(follower -> setupOf(follower).cache().equals(LARGE_CACHE))
                .map(this::addressOf)
                .findFirst()
                .orElseThrow();
    }

    /** Does some work through the first follower that does not fail it, and does not wait. */
    void administerInBackground(Consumer<Admin> work) {
        var thread = new Thread(
                () -> {
                    for (SupervisedProcess follower : followers) {
                        try (Admin admin = Admin.connect(addressOf(follower))) {
                            work.accept(admin);
                            return;
                        } catch (TaoException failed) {
                            // A fault may have hit that follower, or what it needs.
                        }
                    }
                },
                "admin");
        thread.setDaemon(true);
        thread.start();
    }

    void supervise() throws IOException {
        for (SupervisedProcess process : processes()) {
            process.supervise();
        }
    }

    /** Kills every process, and checks its log for errors. */
    void stop() throws IOException {
        processes().forEach(SupervisedProcess::kill);
        supervise();
    }

    @Override
    public void close() {
        links.forEach(link -> link.proxy().close());
    }

    private SupervisedProcess followerOf(int shard, String region) {
        List<SupervisedProcess> tier = followers.stream()
                .filter(follower -> setupOf(follower).region().equals(region))
                .toList();
        return tier.get(Rendezvous.assign(tier.stream().map(this::addressOf).toList(), SHARDS)[shard]);
    }

    private NodeSetup setupOf(SupervisedProcess node) {
        return requireNonNull(setups.get(node));
    }

    private SupervisedProcess startNode(String name, String role, String region, String cache, String... flags)
            throws IOException {
        int port = environment.freePort();
        int httpPort = environment.freePort();
        ProxyLink in = link("into " + name, port);
        List<ProxyLink> out = new ArrayList<>();
        List<String> urls = new ArrayList<>();
        for (MysqlServer server : primaries) {
            ProxyLink link = link("from " + name + " to " + server.process().name(), server.port());
            out.add(link);
            urls.add(server.urlThrough(link.proxy().port()));
        }
        List<String> arguments = new ArrayList<>(List.of(role, region, cache));
        arguments.addAll(List.of(flags));
        List<String> replicaUrls = new ArrayList<>();
        if (region.equals(REPLICA_REGION)) {
            betweenRegions.addAll(out);
            for (MysqlServer replica : replicas) {
                ProxyLink link =
                        link("from " + name + " to " + replica.process().name(), replica.port());
                out.add(link);
                replicaUrls.add(replica.urlThrough(link.proxy().port()));
            }
        }
        arguments.addAll(List.of("--port=" + port, "--http-port=" + httpPort, "--advertise=" + in.address()));
        Map<String, String> clock = clocks == null ? Map.of() : clocks.forJava(name);
        SupervisedProcess.Starter starter = () -> {
            ProcessBuilder process = tao.command(urls, arguments);
            process.environment().putAll(clock);
            process.environment().put("TAO_REPLICA", String.join(" ", replicaUrls));
            return environment.start(name, process);
        };
        ChildProcess first = starter.start();
        firstProcesses.add(first);
        var node = new SupervisedProcess(first, NODE_READY, starter, violations);
        setups.put(node, new NodeSetup(region, cache, in, out, httpPort));
        return node;
    }

    private ProxyLink link(String name, int port) {
        var link = new ProxyLink(name, TcpProxy.to(port));
        links.add(link);
        return link;
    }
}
