package dev.tao.sql;

import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A database's shard rows, heartbeats and clock, read in one snapshot.
 *
 * @param shards the shards that it serves, in order
 * @param others its rows for shards that it does not serve, which moves create
 * @param heartbeats those of all nodes, lapsed or not
 */
public record DatabaseState(
        long clockMicros, List<ShardRow> shards, List<ShardRow> others, List<Heartbeat> heartbeats) {

    public static DatabaseState of(long clockMicros, Collection<ShardRow> rows, Collection<Heartbeat> heartbeats) {
        return new DatabaseState(clockMicros, List.copyOf(rows), List.of(), List.copyOf(heartbeats))
                .serving(row -> row.moveState().serves());
    }

    /** The nodes whose heartbeat in this database is within {@link Node#LEASE}. */
    public List<Node> nodes() {
        return Heartbeat.alive(heartbeats, clockMicros);
    }

    /** The latest heartbeat of any node, which shows how far a replica has come. */
    public long lastHeartbeatMicros() {
        return heartbeats.stream().mapToLong(Heartbeat::seenMicros).max().orElse(0);
    }

    /** Returns this state with the served shards that fail a test moved to {@link #others}. */
    public DatabaseState serving(Predicate<ShardRow> test) {
        if (shards.stream().allMatch(test)) {
            return this;
        }
        return new DatabaseState(
                clockMicros,
                shards.stream().filter(test).toList(),
                Stream.concat(others.stream(), shards.stream().filter(test.negate()))
                        .toList(),
                heartbeats);
    }
}
