package dev.tao.node.harness;

import dev.tao.node.placement.Databases;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Schema;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Nodes, their network and their clock. A subclass supplies the databases. */
public abstract class VirtualCluster {
    /** Opens the databases for one process. */
    public interface Connector {
        /** Applies {@code interceptor} to the store of each primary database. */
        Databases connect(String host, Scheduler.NodeLoop loop, UnaryOperator<Store> interceptor);
    }

    public final Scheduler scheduler = new Scheduler();
    public final RandomGenerator random;
    public final Network network;
    private IntSupplier loops = () -> 1;
    private Timings timings = Timings.DEFAULT;
    private final Map<String, VirtualNode> nodes = new TreeMap<>();

    /** Nodes that can be reached like the others but are no part of the cluster. */
    private final Map<String, VirtualNode> outsiders = new TreeMap<>();

    /** Includes those that have crashed and been replaced. */
    private final List<VirtualNode> everStarted = new ArrayList<>();

    protected VirtualCluster(long seed) {
        this.random = new SplittableRandom(seed);
        this.network = new Network(scheduler, random);
    }

    /** Returns the schema that the catalog has now. */
    public abstract Schema schema();

    /** See {@link Connector#connect}. */
    protected abstract Databases connect(String host, Scheduler.NodeLoop loop, UnaryOperator<Store> interceptor);

    /** Returns whether the databases' clocks move with the scheduler's, and not in real time. */
    protected abstract boolean simulatesDatabaseTime();

    protected abstract long wallMicrosAt(String host);

    /** Says how many loops each node that starts from now on has. */
    public void useLoops(IntSupplier each) {
        loops = each;
    }

    /** Sets the timings of each node that starts from now on. */
    public void useTimings(Timings changed) {
        timings = changed;
    }

    /** Called before a node applies a pushed entry. */
    protected void onPushed(VirtualNode node, LogEntry entry) {}

    /** Called before a node's reply to a read is sent. */
    protected void onAnswered(VirtualNode node, ClientCall.Query query, ReadResponse reply, long arrivedNanos) {}

    public VirtualNode startLeader(String address, long cacheBytes) {
        return start(address, settings(address, Node.Role.LEADER, "", cacheBytes, false));
    }

    public VirtualNode startFollower(String address, String tier, long cacheBytes, boolean standsIn) {
        return start(address, settings(address, Node.Role.FOLLOWER, tier, cacheBytes, standsIn));
    }

    /** Starts a node on other databases than the cluster's. {@link #nodes} leaves it out. */
    public VirtualNode startOutsider(String address, Node.Role role, Connector itsDatabases) {
        var node = new VirtualNode(this, address, settings(address, role, "a", 1 << 20, true), itsDatabases);
        outsiders.put(address, node);
        return node;
    }

    /** Ends the process at an address, if it still runs, and starts a new one there. */
    public VirtualNode restart(String address) {
        node(address).crash();
        return start(address, node(address).settings);
    }

    /** Returns the latest process at an address, alive or not. */
    public VirtualNode node(String address) {
        return nodes.getOrDefault(address, outsiders.get(address));
    }

    public List<VirtualNode> nodes() {
        return List.copyOf(nodes.values());
    }

    /** Returns the sum of each counter over every process that was ever started. */
    public Map<Stat, Long> counters() {
        Map<Stat, Long> sums = new TreeMap<>();
        everStarted.stream()
                .flatMap(node -> node.roles.partitions().stream())
                .flatMap(partition -> partition.roles().stream())
                .flatMap(role -> Stream.of(role.counters(), role.cache().counters()))
                .forEach(counters -> counters.forEach((name, count) -> sums.merge(name, count, Long::sum)));
        return sums;
    }

    public void runFor(Duration time) {
        scheduler.runFor(time.toMillis());
    }

    public void runUntil(BooleanSupplier done) {
        scheduler.runUntil(done);
    }

    public void awaitReady() {
        runUntil(() -> nodes.values().stream().allMatch(VirtualNode::isReady));
    }

    public <T> T await(CompletableFuture<T> future) {
        return scheduler.await(future);
    }

    protected final Scheduler.NodeLoop loopAt(String host, long originNanos) {
        return scheduler.newLoop(originNanos, () -> wallMicrosAt(host));
    }

    protected final Dialer clientDialer(String host, Scheduler.NodeLoop loop) {
        return (address, onEntry, onClosed) -> new VirtualLink(this, null, host, loop, address, onEntry, onClosed);
    }

    private VirtualNode start(String address, NodeSettings settings) {
        var node = new VirtualNode(this, address, settings, this::connect);
        nodes.put(address, node);
        everStarted.add(node);
        return node;
    }

    private NodeSettings settings(String address, Node.Role role, String tier, long cacheBytes, boolean standsIn) {
        return new NodeSettings(
                role,
                0,
                new Address("", 0),
                tier,
                address.startsWith(Network.FAR) ? "far" : "",
                cacheBytes,
                TimeUnit.MINUTES.toMillis(5),
                loops.getAsInt(),
                standsIn,
                timings);
    }
}
