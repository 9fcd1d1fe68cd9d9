package dev.tao.node.service;

import static java.util.Objects.requireNonNull;

import dev.tao.node.follower.Follower;
import dev.tao.node.follower.FollowerProcess;
import dev.tao.node.leader.Leader;
import dev.tao.node.leader.LeaderProcess;
import dev.tao.node.placement.Databases;
import dev.tao.node.region.ReplicaLeader;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Role;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.role.Subscribers;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.wire.Dialer;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * The roles of one node, partitioned among its event loops. A follower divides the shards by number. A leader divides them
 * by database, so that one commit can still span all that it leads there. The first partition also does what a process does once.
 */
public final class NodeRoles {
    /** A stand-in's cache would mostly hold second copies, so it is kept small. */
    private static final int STAND_IN_CACHE_DIVISOR = 64;

    /** An event loop, and what dials other nodes from it. */
    public record Host(RoleLoop loop, Dialer dialer) {}

    private final NodeSettings settings;
    private final Databases databases;
    private final Node self;
    private final List<Partition> partitions = new ArrayList<>();

    /** {@code hosts} is asked once for each partition. */
    public NodeRoles(
            NodeSettings settings, String address, Databases databases, Supplier<Host> hosts, RandomGenerator random) {
        this.settings = settings;
        this.databases = databases;
        Host first = hosts.get();
        boolean leads = settings.role() == Node.Role.LEADER;
        this.self = new Node(
                random.nextLong(1, Long.MAX_VALUE),
                leads && databases.hasReplicas() ? Node.Role.REPLICA_LEADER : settings.role(),
                address,
                settings.tier(),
                first.loop().wallMicros(),
                settings.region(),
                databases.stores().size());
        List<Host> all = Stream.concat(Stream.of(first), Stream.generate(hosts))
                .limit(partitionCount(settings, databases))
                .toList();
        if (leads) {
            addLeaders(all, random);
        } else {
            addFollowers(all, random);
        }
    }

    /** A replica leader commits nothing and is not partitioned. */
    public static int partitionCount(NodeSettings settings, Databases databases) {
        int most = settings.role() != Node.Role.LEADER
                ? databases.cluster().shardCount()
                : databases.hasReplicas() ? 1 : databases.stores().size();
        return Math.min(settings.loops(), most);
    }

    public Node self() {
        return self;
    }

    public List<Partition> partitions() {
        return partitions;
    }

    public Partition first() {
        return partitions.get(0);
    }

    /** Starts every role, from any thread. */
    public void start() {
        partitions.forEach(
                partition -> partition.roles().forEach(role -> partition.loop().execute(role::start)));
    }

    /** Has every role hand its work over, from any thread, and then calls back on the first loop. */
    public void leave(Runnable then) {
        first().loop()
                .execute(() -> this.<List<Boolean>>onEach(
                        (partition, done) -> Callbacks.all(
                                partition.roles(), (role, left) -> role.leave(() -> left.succeed(true)), done),
                        Callback.always(then)));
    }

    /** Returns the number of the partition that has an id's shard. Safe on any thread. */
    int numberOf(long id) {
        if (partitions.size() == 1) {
            return 0;
        }
        int shard = databases.cluster().shardOf(id);
        return (self.role() == Node.Role.FOLLOWER ? shard : databases.indexOfStoreOf(shard)) % partitions.size();
    }

    /** Safe on any thread. */
    public Partition of(long id) {
        return partitions.get(numberOf(id));
    }

    /** Runs a step on every partition's loop, for a caller on the first. */
    <T> void onEach(Callbacks.Step<Partition, T> step, Callback<List<T>> done) {
        Callbacks.all(
                partitions,
                (partition, ended) ->
                        partition.loop().runFor(first().loop(), reply -> step.run(partition, reply), ended),
                done);
    }

    private void addLeaders(List<Host> hosts, RandomGenerator random) {
        var process = newLeaderProcess(self, shard -> of(shard).role());
        List<Store> stores = databases.stores();
        for (Host host : hosts) {
            List<Store> own = stores.stream()
                    .filter(store -> stores.indexOf(store) % hosts.size() == partitions.size())
                    .toList();
            LeaderRole leader =
                    newLeader(process, own, settings.cacheBytes() * own.size() / stores.size(), host, random);
            partitions.add(new Partition(host.loop(), leader, leader));
        }
    }

    private void addFollowers(List<Host> hosts, RandomGenerator random) {
        long ownBytes = settings.cacheBytes();
        LeaderRole standIn = null;
        // In a region of replicas a stand-in serves only its own follower, so there is always one.
        if (settings.standsIn() || databases.hasReplicas()) {
            long standInBytes = ownBytes / STAND_IN_CACHE_DIVISOR;
            ownBytes -= standInBytes;
            standIn = newLeader(
                    newLeaderProcess(
                            self.as(Node.Role.STAND_IN, random.nextLong(1, Long.MAX_VALUE)),
                            shard -> requireNonNull(first().leader())),
                    databases.stores(),
                    standInBytes,
                    hosts.get(0),
                    random);
        }
        Consumer<Store> onLeaderless = standIn instanceof Leader primary ? primary::standIn : store -> {};
        var process = new FollowerProcess(
                self,
                databases,
                hosts.get(0).loop(),
                settings.timings(),
                shard -> of(shard).role().cache(),
                onLeaderless);

        for (Host host : hosts) {
            var follower = new Follower(
                    process, databases, ownBytes / hosts.size(), host.loop(), settings.timings(), host.dialer());
            partitions.add(new Partition(host.loop(), follower, partitions.isEmpty() ? standIn : null));
        }
    }

    private LeaderProcess newLeaderProcess(Node node, IntFunction<Role> leaderOf) {
        return new LeaderProcess(
                node, new Subscribers(databases.cluster().shardCount()), shard -> (Leader) leaderOf.apply(shard));
    }

    private LeaderRole newLeader(
            LeaderProcess process, List<Store> own, long cacheBytes, Host host, RandomGenerator random) {
        return databases.hasReplicas()
                ? new ReplicaLeader(
                        process.self(), databases, cacheBytes, host.loop(), settings.timings(), host.dialer())
                : new Leader(
                        process, databases, own, cacheBytes, host.loop(), settings.timings(), random, host.dialer());
    }
}
