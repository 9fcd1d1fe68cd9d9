package dev.tao.sql;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A running leader or follower.
 *
 * @param id drawn at random when the node starts
 * @param address its binary port, as host:port
 * @param tier empty for a leader
 * @param startedMicros by the node's own clock
 * @param region empty if none was given
 * @param knownDatabases how many databases the node was given, counting from db1
 */
public record Node(
        long id, Role role, String address, String tier, long startedMicros, String region, int knownDatabases) {
    /** A node whose last heartbeat is older than this counts as dead. */
    public static final Duration LEASE = Duration.ofSeconds(3);

    /** What a node does in the cluster. */
    public enum Role {
        LEADER("LEADER"),
        FOLLOWER("FOLLOWER"),
        /** The leader role of a follower, while no leader is alive. */
        STAND_IN("STAND_IN"),
        /** A leader in a region of replicas. */
        REPLICA_LEADER("REPLICA_LEADER");

        private final String code;

        Role(String code) {
            this.code = code;
        }

        /** Returns the role with a stored code, unless only a later release knows it. */
        public static Optional<Role> withCode(String code) {
            return Stream.of(values()).filter(role -> role.code.equals(code)).findFirst();
        }

        /** What {@code tao_nodes} stores. It never changes, and has at most 16 bytes. */
        public String code() {
            return code;
        }

        /** Whether a node in this role takes shards and commits to them. */
        public boolean commits() {
            return this == LEADER || this == STAND_IN;
        }
    }

    /** The same process in another role. */
    public Node as(Role other, long otherId) {
        return new Node(otherId, other, address, "", startedMicros, region, knownDatabases);
    }
}
