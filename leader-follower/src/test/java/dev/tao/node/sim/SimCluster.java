package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Session;
import dev.tao.client.Tao;
import dev.tao.client.route.Router;
import dev.tao.node.placement.Databases;
import dev.tao.node.service.NodeSettings;
import dev.tao.protocol.Address;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.wire.Dialer;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.MoveState;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster that any test can run, break and replay. Shard {@code s} starts in database {@code s mod databases}.
 * A node whose address starts with {@link Network#FAR} is in a second region, which {@link #addReplicas} sets up.
 *
 * <pre>
 * var sim = new SimCluster(seed, schema, 4, 2);
 * sim.startLeader("leader-1", bytes);
 * sim.startFollower("follower-1", "a", bytes, true);
 * Tao tao = sim.client("client-1", List.of("follower-1"), deadline);
 * sim.await(tao.objGetAsync(7));
 * </pre>
 */
public final class SimCluster {
    public final Scheduler scheduler = new Scheduler();
    public final RandomGenerator random;
    public final Network network;
    public final Cluster cluster;
    public final List<SimDatabase> databases;
    public final List<SimDatabase> replicas = new ArrayList<>();
    private final Map<String, SimNode> nodes = new TreeMap<>();

    /** Set where shards move and databases are restored too. What one database loses may then live on in another. */
    boolean losesTrackOfHistory;

    /** Nodes that are reached like the others but are no part of the cluster. */
    private final Map<String, SimNode> outsiders = new TreeMap<>();

    private final Map<String, Long> skewMicrosByHost = new HashMap<>();
    private final List<OneAttempt> clientTransports = new ArrayList<>();
    private final List<String> clients = new ArrayList<>();
    private final List<SimNode> lives = new ArrayList<>();

    public SimCluster(long seed, Schema schema, int shardCount, int databaseCount) {
        seedEvictions(seed);
        this.random = new SplittableRandom(seed);
        this.network = new Network(scheduler, random);
        this.cluster = new Cluster(1, shardCount, schema);
        this.databases = IntStream.range(0, databaseCount)
                .mapToObj(i ->
                        new SimDatabase("db" + (i + 1), scheduler, shardCount, shard -> shard % databaseCount == i))
                .toList();
        databases.forEach(database -> database.tables().schema = schema);
    }

    public void addReplicas() {
        for (SimDatabase primary : databases) {
            var replica = new SimDatabase(Network.FAR + primary.name, scheduler, cluster.shardCount(), shard -> false);
            replica.restore(primary.backUp(), 0);
            replica.replicate(primary, network.way(primary.name, replica.name), 20 + random.nextInt(60));
            replicas.add(replica);
        }
    }

    /** Nothing passes between the regions for a while, replication included. */
    public void partRegions(long ms) {
        List<String> hosts = Stream.of(
                        nodes.keySet().stream(),
                        clients.stream(),
                        Stream.concat(databases.stream(), replicas.stream()).map(each -> each.name))
                .flatMap(each -> each)
                .toList();
        for (String from : hosts) {
            hosts.stream()
                    .filter(to -> from.startsWith(Network.FAR) != to.startsWith(Network.FAR))
                    .forEach(to -> network.block(from, to, ms));
        }
    }

    public SimNode startLeader(String address, long cacheBytes) {
        return start(address, settings(address, Node.Role.LEADER, "", cacheBytes, false));
    }

    public SimNode startFollower(String address, String tier, long cacheBytes, boolean standsIn) {
        return start(address, settings(address, Node.Role.FOLLOWER, tier, cacheBytes, standsIn));
    }

    /** Starts a node with databases of its own choice. {@link #nodes} leaves it out. */
    SimNode startOutsider(String address, Node.Role role, List<SimDatabase> itsDatabases) {
        var node = new SimNode(this, address, settings(address, role, "a", 1 << 20, true), itsDatabases);
        outsiders.put(address, node);
        return node;
    }

    /** Moves the time of day of a node's or a client's host, for every process that runs or will run there. */
    public void stepClock(String host, long ms) {
        skewMicrosByHost.merge(host, ms * 1000, Long::sum);
    }

    /** Ends the process at an address, if it still runs, and starts a new one there. */
    public SimNode restart(String address) {
        node(address).crash();
        return start(address, node(address).settings);
    }

    /** The latest process at an address, alive or not. */
    public SimNode node(String address) {
        return nodes.getOrDefault(address, outsiders.get(address));
    }

    public List<SimNode> nodes() {
        return List.copyOf(nodes.values());
    }

    /** As the catalog has it now. */
    public Schema schema() {
        return databases.get(0).tables().schema;
    }

    public SimDatabase databaseOf(int shard) {
        return databases.stream()
                .filter(database -> database.tables().serves(shard))
                .max(Comparator.comparingInt(
                        database -> database.tables().rowOf(shard).moveState().generation()))
                .orElse(databases.get(shard % databases.size()));
    }

    /** The production client on a host of its own, whose clock is a little off. Use its futures with {@link #await}. */
    public Tao client(String host, List<String> followers, Duration deadline) {
        Scheduler.NodeLoop loop = loopOn(host, random.nextLong());
        skewMicrosByHost.put(host, random.nextLong(-30_000_000, 30_000_000));
        clients.add(host);
        ClusterHolder known = fromCatalog();
        var router = new Router(known, followers, loop, dialer(host, loop));
        var unused = router.start();
        var transport = new OneAttempt(router, loop);
        clientTransports.add(transport);
        return new Session(known, transport, loop, random, deadline);
    }

    /** A client with no router, which sends to one node whether or not that is ready. */
    Tao directClient(String address, Duration deadline) {
        Scheduler.NodeLoop loop = scheduler.newLoop(0, 0);
        return new Session(
                fromCatalog(),
                dialer(address + "-client", loop).dial(address, entry -> {}, () -> {}),
                loop,
                random,
                deadline);
    }

    /** For a while, a client's write that fails is not tried again. */
    void forbidRetries(long ms) {
        clientTransports.forEach(transport -> transport.forbidRetries(ms));
    }

    public void awaitReady() {
        scheduler.runUntil(() -> nodes.values().stream().allMatch(SimNode::isReady));
    }

    public <T> T await(CompletableFuture<T> future) {
        return scheduler.await(future);
    }

    /** The sum of each counter over every process that there has been. */
    public Map<String, Long> counters() {
        Map<String, Long> sums = new TreeMap<>();
        lives.stream()
                .flatMap(node -> node.roles.all().stream())
                .flatMap(role -> Stream.of(role.counters(), role.cache().counters()))
                .forEach(counters -> counters.forEach((name, count) -> sums.merge(name, count, Long::sum)));
        return sums;
    }

    /** Whether every shard is served by one database, and nothing is left to be done about any. */
    public boolean shardsAreSettled() {
        return IntStream.range(0, cluster.shardCount()).allMatch(shard -> {
            List<MoveState> copies = databases.stream()
                    .map(database -> database.tables().rowOf(shard).moveState())
                    .toList();
            return copies.stream().allMatch(MoveState::isAtRest)
                    && copies.stream().filter(MoveState::serves).count() == 1;
        });
    }

    /** Each database's shards, live nodes and jobs, for the report of a failure. */
    public String describe() {
        List<String> lines = new ArrayList<>();
        for (SimDatabase database : databases) {
            SimTables tables = database.tables();
            Stream.of(
                            tables.shards.values(),
                            tables.alive(database.clockMicros()),
                            tables.edges.entrySet().stream()
                                    .filter(row -> row.getKey().type() == SystemTypes.JOBS)
                                    .map(job ->
                                            JobState.of(schema(), job.getValue().data()))
                                    .toList())
                    .flatMap(Collection::stream)
                    .forEach(row -> lines.add("  " + database.name + ": " + row));
        }
        return String.join("\n", lines);
    }

    Scheduler.NodeLoop loopOn(String host, long originNanos) {
        return scheduler.newLoop(originNanos, () -> skewMicrosByHost.getOrDefault(host, 0L));
    }

    Dialer dialer(String host, Scheduler.NodeLoop loop) {
        return (address, onEntry, onClosed) -> new SimLink(this, host, loop, address, onEntry, onClosed);
    }

    Databases connectToDatabases(String host, Scheduler.NodeLoop loop) {
        return connectTo(databases, host, loop);
    }

    Databases connectTo(List<SimDatabase> primaries, String host, Scheduler.NodeLoop loop) {
        ClusterHolder known = fromCatalog();
        return connect(
                known,
                primaries,
                host,
                loop,
                host.startsWith(Network.FAR) ? connect(known, replicas, host, loop, null) : null);
    }

    private Databases connect(
            ClusterHolder known,
            List<SimDatabase> servers,
            String host,
            Scheduler.NodeLoop loop,
            Databases theirReplicas) {
        return new Databases(
                "secret",
                known,
                servers.stream()
                        .<Store>map(database -> new SimStore(database, scheduler, network, random, host, loop))
                        .toList(),
                servers.stream()
                        .map(database -> Optional.of(database.tables().readState(database.clockMicros())))
                        .toList(),
                theirReplicas);
    }

    /** Each process has a schema of its own, which it must keep up to date. */
    private ClusterHolder fromCatalog() {
        return new ClusterHolder(new Cluster(cluster.id(), cluster.shardCount(), schema()));
    }

    private SimNode start(String address, NodeSettings settings) {
        var node = new SimNode(this, address, settings, databases);
        nodes.put(address, node);
        lives.add(node);
        return node;
    }

    private static NodeSettings settings(
            String address, Node.Role role, String tier, long cacheBytes, boolean standsIn) {
        return new NodeSettings(
                role,
                0,
                new Address("", 0),
                tier,
                address.startsWith(Network.FAR) ? "far" : "",
                cacheBytes,
                TimeUnit.MINUTES.toMillis(5),
                standsIn);
    }

    /** Caffeine now and then admits an entry by the thread's own random numbers, and has no way to be given others. */
    private static void seedEvictions(long seed) {
        assertThat(Thread.currentThread().getName())
                .as("the thread, whose id is part of its random numbers")
                .isEqualTo("main");
        ThreadLocalRandom.current();
        try {
            var field = Thread.class.getDeclaredField("threadLocalRandomSeed");
            field.setAccessible(true);
            field.setLong(Thread.currentThread(), seed);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK keeps a thread's random seed elsewhere", e);
        }
    }
}
