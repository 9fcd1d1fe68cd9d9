package dev.tao.node.service;

import dev.tao.node.follower.Follower;
import dev.tao.node.leader.Leader;
import dev.tao.node.placement.Databases;
import dev.tao.node.region.ReplicaLeader;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Role;
import dev.tao.node.role.RoleLoop;
import dev.tao.protocol.wire.Dialer;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The roles of one node.
 *
 * @param leader the role itself on a leader; on a follower, its stand-in if it may have one
 */
public record NodeRoles(Node self, Role role, @Nullable LeaderRole leader) {
    /** A stand-in's cache would mostly hold second copies, so it is kept small. */
    private static final int STAND_IN_CACHE_DIVISOR = 64;

    public static NodeRoles create(
            NodeSettings settings,
            String address,
            long startedMicros,
            Databases databases,
            RoleLoop loop,
            RandomGenerator random,
            Dialer dialer) {
        boolean leads = settings.role() == Node.Role.LEADER;
        var self = new Node(
                random.nextLong(1, Long.MAX_VALUE),
                leads && databases.hasReplicas() ? Node.Role.REPLICA_LEADER : settings.role(),
                address,
                settings.tier(),
                startedMicros,
                settings.region(),
                databases.stores().size());
        BiFunction<Node, Long, LeaderRole> newLeader = (node, cacheBytes) -> databases.hasReplicas()
                ? new ReplicaLeader(node, databases, cacheBytes, loop, settings.timings(), dialer)
                : new Leader(node, databases, cacheBytes, loop, settings.timings(), random, dialer);
        if (leads) {
            LeaderRole leader = newLeader.apply(self, settings.cacheBytes());
            return new NodeRoles(self, leader, leader);
        }
        long ownBytes = settings.cacheBytes();
        LeaderRole standIn = null;
        // In a region of replicas a stand-in serves only its own follower, so there is always one.
        if (settings.standsIn() || databases.hasReplicas()) {
            long standInBytes = ownBytes / STAND_IN_CACHE_DIVISOR;
            ownBytes -= standInBytes;
            standIn = newLeader.apply(self.as(Node.Role.STAND_IN, random.nextLong(1, Long.MAX_VALUE)), standInBytes);
        }
        Consumer<Store> onLeaderless = standIn instanceof Leader primary ? primary::standIn : store -> {};
        return new NodeRoles(
                self, new Follower(self, databases, ownBytes, loop, settings.timings(), dialer, onLeaderless), standIn);
    }

    public List<Role> all() {
        return leader == null || leader.equals(role) ? List.of(role) : List.of(role, leader);
    }
}
