package dev.tao.sql;

import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One look at a database, in one snapshot.
 *
 * @param shards the shards it serves, in order
 * @param others its rows for shards that it does not serve, which are left by moves
 * @param nodes the nodes whose heartbeat in this database is within {@link Node#LEASE}
 * @param lastBeatMicros the latest heartbeat of any node, which shows how far a replica has come
 */
public record Survey(
        long clockMicros, List<ShardRow> shards, List<ShardRow> others, List<Node> nodes, long lastBeatMicros) {
    public static Survey of(long clockMicros, Collection<ShardRow> rows, List<Node> nodes, long lastBeatMicros) {
        return new Survey(clockMicros, List.copyOf(rows), List.of(), nodes, lastBeatMicros)
                .serving(row -> row.custody().serves());
    }

    /** With only those shards counted as served that pass a test. */
    Survey serving(Predicate<ShardRow> test) {
        if (shards.stream().allMatch(test)) {
            return this;
        }
        return new Survey(
                clockMicros,
                shards.stream().filter(test).toList(),
                Stream.concat(others.stream(), shards.stream().filter(test.negate()))
                        .toList(),
                nodes,
                lastBeatMicros);
    }
}
