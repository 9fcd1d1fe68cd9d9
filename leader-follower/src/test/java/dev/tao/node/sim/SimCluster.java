package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.Router;
import dev.tao.node.harness.Network;
import dev.tao.node.harness.Proxies;
import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.VirtualCluster;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.net.Connector;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.MoveState;
import dev.tao.sql.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster on simulated databases, which one seed replays. Shard {@code s} starts in database {@code s mod databases}.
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
public final class SimCluster extends VirtualCluster {
    public final Cluster cluster;
    public final List<SimDatabase> databases;
    public final List<SimDatabase> replicas = new ArrayList<>();

    /** Set where shards move and databases are restored too. What one database loses may then live on in another. */
    boolean mixesMovesAndRestores;

    private final Map<String, Long> skewMicrosByHost = new HashMap<>();
    private final List<OneAttempt> clientTransports = new ArrayList<>();
    private final List<String> clients = new ArrayList<>();

    /** When each push of an entry that was already lost arrived, by node, shard and stamp. */
    private final Map<List<Object>, Long> lostPushes = new HashMap<>();

    private long replicaResetNanos;

    public SimCluster(long seed, Schema schema, int shardCount, int databaseCount) {
        super(seed);

        this.cluster = new Cluster(1, shardCount, schema);
        this.databases = IntStream.range(0, databaseCount)
                .mapToObj(i ->
                        new SimDatabase("db" + (i + 1), scheduler, shardCount, shard -> shard % databaseCount == i))
                .toList();
        databases.forEach(database -> database.tables().schema = schema);
    }

    /** Returns a cluster whose messages within a region take at most a tenth of a millisecond. */
    static SimCluster withShortDelays(String schema, int shardCount, int databaseCount) {
        var cluster = new SimCluster(1, SchemaFile.parse(schema), shardCount, databaseCount);
        cluster.network.shortenDelays();
        return cluster;
    }

    public void addReplicas() {
        for (SimDatabase primary : databases) {
            var replica = new SimDatabase(Network.FAR + primary.name, scheduler, cluster.shardCount(), shard -> false);
            replica.restore(primary.backUp(), 0);
            replica.replicate(primary, network.path(primary.name, replica.name), 20 + random.nextInt(60));
            replicas.add(replica);
        }
    }

    /** Blocks all traffic between the regions for a while, replication included. */
    public void partitionRegions(long ms) {
        List<String> hosts = Stream.of(
                        nodes().stream().map(node -> node.address),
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

    /** Moves the time of day of a node's or a client's host, for every process that runs or will run there. */
    public void stepClock(String host, long ms) {
        skewMicrosByHost.merge(host, ms * 1000, Long::sum);
    }

    @Override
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

    /** Returns the production client on a host of its own, whose clock is a little off. Use its futures with {@link #await}. */
    public Tao client(String host, List<String> followers, Duration deadline) {
        Scheduler.NodeLoop loop = loopAt(host, random.nextLong());
        skewMicrosByHost.put(host, random.nextLong(-30_000_000, 30_000_000));
        clients.add(host);
        ClusterHolder known = fromCatalog();
        var router = new Router(known, followers, loop, clientDialer(host, loop));
        var unused = router.start();
        var transport = new OneAttempt(router, loop);
        clientTransports.add(transport);
        return Internals.get().newSession(known, transport, loop, random, deadline);
    }

    /** Returns a client of one follower, once it has had time to connect. */
    Tao clientOf(String follower) {
        Tao tao = client(follower + "-client", List.of(follower), Duration.ofSeconds(10));
        scheduler.runFor(1500);
        return tao;
    }

    /** Returns a client with no router, which sends to one node whether or not that is ready. */
    Tao directClient(String address, Duration deadline) {
        Scheduler.NodeLoop loop = scheduler.newLoop();
        return Internals.get()
                .newSession(
                        fromCatalog(),
                        clientDialer(address + "-client", loop).dial(address, entry -> {}, () -> {}),
                        loop,
                        random,
                        deadline);
    }

    /** For a while, a client's write that fails is not tried again. */
    void forbidRetries(long ms) {
        clientTransports.forEach(transport -> transport.forbidRetries(ms));
    }

    /** Moves a shard by way of the node named "follower", and checks that it has arrived 3 s later. */
    void move(int shard, String database, long keepMs) {
        await(node("follower").send(new AdminCall.MoveShard(shard, database, 0, keepMs)));
        scheduler.runFor(3000);
        assertThat(databaseOf(shard).name).isEqualTo(database);
    }

    /** Returns whether every shard is served by one database, with no move or clean-up under way. */
    public boolean shardsAreSettled() {
        return IntStream.range(0, cluster.shardCount()).allMatch(shard -> {
            List<MoveState> copies = databases.stream()
                    .map(database -> database.tables().rowOf(shard).moveState())
                    .toList();
            return copies.stream().allMatch(MoveState::isAtRest)
                    && copies.stream().filter(MoveState::serves).count() == 1;
        });
    }

    /** Returns each database's shards, live nodes and jobs, for the report of a failure. */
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

    @Override
    protected boolean simulatesDatabaseTime() {
        return true;
    }

    @Override
    protected long wallMicrosAt(String host) {
        return scheduler.wallMicros() + skewMicrosByHost.getOrDefault(host, 0L);
    }

    /** A push that was delayed until after a restore follows the restored position, so only the next poll reveals the loss. */
    @Override
    protected void onPushed(VirtualNode node, LogEntry entry) {
        long stamp = entry.position().stamp();
        if (databaseOf(entry.shard()).lostAtNanos(entry.shard(), stamp) != null) {
            lostPushes.put(List.of(node, entry.shard(), stamp), scheduler.now());
        }
    }

    /** A replica's backup can hold commits that the primary has since lost. Like a late push, it brings them back for a moment. */
    void onReplicaReset() {
        replicaResetNanos = scheduler.now();
    }

    /** Fails on a read of lost history. The history checker cannot, since a client is not told which writes a restore undid. */
    @Override
    protected void onAnswered(VirtualNode node, ClientCall.Query query, ReadResponse reply, long arrivedNanos) {
        int shard = cluster.shardOf(query.read().key().id());
        Long lostAt = databaseOf(shard).lostAtNanos(shard, reply.stamp());
        long claimedMs = query.freshness().latest() ? 0 : Math.max(ReadResponse.FRESH_MS, reply.staleMs());
        if (lostAt != null
                && !mixesMovesAndRestores
                && arrivedNanos - claimedMs * Scheduler.MS
                        > Math.max(
                                lostPushes.getOrDefault(List.of(node, shard, reply.stamp()), lostAt),
                                node.isFar() ? replicaResetNanos : 0)) {
            throw new AssertionError("%s answered %s from history that was lost %d ms before, as at most %d ms stale"
                    .formatted(node.address, query, (arrivedNanos - lostAt) / Scheduler.MS, claimedMs));
        }
    }

    @Override
    protected Databases connect(String host, Scheduler.NodeLoop loop, UnaryOperator<Store> interceptor) {
        return connectorTo(databases).connect(host, loop, interceptor);
    }

    Connector connectorTo(List<SimDatabase> primaries) {
        return (host, loop, interceptor) -> {
            ClusterHolder known = fromCatalog();
            return open(
                    known,
                    primaries,
                    host,
                    loop,
                    interceptor,
                    host.startsWith(Network.FAR) ? open(known, replicas, host, loop, store -> store, null) : null);
        };
    }

    /** Returns a store of each database, whose calls run the scheduler until they are complete. */
    List<Store> blockingStores() {
        return connect(
                        "host",
                        scheduler.newLoop(),
                        store -> Proxies.blocking(Store.class, store, future -> runUntil(future::isDone)))
                .stores();
    }

    private Databases open(
            ClusterHolder known,
            List<SimDatabase> servers,
            String host,
            Scheduler.NodeLoop loop,
            UnaryOperator<Store> interceptor,
            Databases theirReplicas) {
        return new Databases(
                "secret",
                known,
                servers.stream()
                        .map(database ->
                                interceptor.apply(new SimStore(database, scheduler, network, random, host, loop)))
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
}
