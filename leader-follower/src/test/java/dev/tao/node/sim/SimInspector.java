package dev.tao.node.sim;

import dev.tao.schema.shard.Half;
import dev.tao.schema.shard.Key;
import dev.tao.schema.shard.Row;
import dev.tao.sql.Inspector;
import dev.tao.sql.Parcel;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The inspector's scans of simulated tables. */
record SimInspector(SimStore store) implements Inspector {
    @Override
    public CompletableFuture<Tallies> tallies(int shard, Key after, int limit) {
        return store.scan(tables -> {
            List<Tally> lists = Stream.concat(
                            tables.counts.keySet().stream(),
                            tables.edges.keySet().stream().map(Key::list))
                    .filter(list -> tables.shardOf(list) == shard && list.compareTo(after) > 0)
                    .distinct()
                    .sorted()
                    .limit(limit)
                    .map(list -> new Tally(
                            list,
                            tables.counts.getOrDefault(list, 0L),
                            tables.edgesOf(list).size()))
                    .toList();
            return new Tallies(
                    lists, lists.size() < limit ? null : lists.get(limit - 1).list());
        });
    }

    @Override
    public CompletableFuture<List<Half>> edges(int shard, Key after, int limit) {
        return store.scan(tables -> tables.edges.tailMap(after, false).entrySet().stream()
                .filter(edge -> tables.shardOf(edge.getKey()) == shard)
                .limit(limit)
                .map(edge -> new Half(edge.getKey(), edge.getValue()))
                .toList());
    }

    @Override
    public CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys) {
        List<Key> wanted = List.copyOf(keys);
        return store.scan(tables -> SimTransaction.among(wanted, tables::latest));
    }

    @Override
    public CompletableFuture<Boolean> owes(int shard, long stamp) {
        return store.scan(tables -> tables.outbox.values().stream()
                .anyMatch(parcel -> parcel.id().shard() == shard
                        && parcel.firstStamp() <= stamp
                        && stamp <= parcel.id().stamp()));
    }

    @Override
    public CompletableFuture<Backlog> pendingInverses() {
        return store.scan(tables -> new Backlog(
                tables.outbox.values().stream()
                        .mapToLong(parcel -> parcel.halves().size())
                        .sum(),
                tables.outbox.values().stream()
                        .mapToLong(Parcel::firstStamp)
                        .min()
                        .orElse(0)));
    }
}
