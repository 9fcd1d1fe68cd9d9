package dev.tao.node.net;

import dev.tao.client.async.Loop;
import dev.tao.client.wire.Dialer;
import dev.tao.node.follower.Follower;
import dev.tao.node.leader.Leader;
import dev.tao.node.role.Role;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The roles of one node.
 *
 * @param leader the role itself on a leader; on a follower, its stand-in if it may have one
 */
public record Roles(Node self, Role role, @Nullable Leader leader) {
    /** Followers read the databases themselves while one of them stands in, so its cache only spares its commits some reads. */
    private static final int STAND_IN_CACHE_DIVISOR = 64;

    public static Roles create(
            NodeSettings settings,
            String address,
            long startedMicros,
            Databases databases,
            Loop loop,
            RandomGenerator random,
            Dialer dialer) {
        var self =
                new Node(random.nextLong(1, Long.MAX_VALUE), settings.role(), address, settings.tier(), startedMicros);
        if (settings.role() == Node.Role.LEADER) {
            var leader = new Leader(self, databases, settings.cacheBytes(), loop, random, dialer);
            return new Roles(self, leader, leader);
        }
        if (!settings.standsIn()) {
            return new Roles(
                    self, new Follower(self, databases, settings.cacheBytes(), loop, dialer, store -> {}), null);
        }
        long standInBytes = settings.cacheBytes() / STAND_IN_CACHE_DIVISOR;
        var standIn = new Leader(
                new Node(random.nextLong(1, Long.MAX_VALUE), Node.Role.STAND_IN, address, "", startedMicros),
                databases,
                standInBytes,
                loop,
                random,
                dialer);
        return new Roles(
                self,
                new Follower(self, databases, settings.cacheBytes() - standInBytes, loop, dialer, standIn::standIn),
                standIn);
    }

    public List<Role> all() {
        return leader == null || leader.equals(role) ? List.of(role) : List.of(role, leader);
    }
}
