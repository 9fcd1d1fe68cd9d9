package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What a write may touch, known before it is decided.
 *
 * @param rows the rows that it names
 * @param derivedRows their inverses, each on the shard of its own id
 * @param allocations the type of each object that it creates under a new id
 * @param comparesRanks whether it competes with the stored rows by rank, and so needs their tombstones and erasure markers
 */
public record WriteSet(List<Key> rows, List<Key> derivedRows, List<Integer> allocations, boolean comparesRanks) {
    static final WriteSet EMPTY = new WriteSet(List.of(), List.of(), List.of(), false);

    static WriteSet of(List<Key> rows) {
        return new WriteSet(rows, List.of(), List.of(), false);
    }

    static WriteSet ranked(Key row, Schema schema) {
        return new WriteSet(List.of(row), Inverses.keysOf(List.of(row), schema), List.of(), true);
    }

    static WriteSet union(List<WriteSet> sets) {
        return sets.size() == 1
                ? sets.get(0)
                : new WriteSet(
                        sets.stream().flatMap(set -> set.rows.stream()).toList(),
                                sets.stream()
                                        .flatMap(set -> set.derivedRows.stream())
                                        .toList(),
                        sets.stream().flatMap(set -> set.allocations.stream()).toList(),
                                sets.stream().anyMatch(WriteSet::comparesRanks));
    }

    /** Visits the rows that it names, and then those that it may derive. */
    public void forEachRow(Consumer<Key> action) {
        rows.forEach(action);
        derivedRows.forEach(action);
    }

    /** Returns the rows and inverses that are on one shard. */
    Stream<Key> rowsOn(int shard, Cluster cluster) {
        return Stream.concat(rows.stream(), derivedRows.stream()).filter(key -> cluster.shardOf(key.id()) == shard);
    }

    /** Returns the types of the rows that it names or creates. */
    public Stream<Integer> types() {
        return Stream.concat(rows.stream().map(Key::type), allocations.stream());
    }

    /** Returns everything that the write may lock: its rows, their derived rows, and the counts of their lists. */
    Stream<GraphKey> locks() {
        return Stream.concat(rows.stream(), derivedRows.stream())
                .flatMap(key -> key instanceof EdgeKey edge ? Stream.of(edge, edge.list()) : Stream.of(key));
    }
}
