package dev.tao.node.sim;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Inspector;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The inspector's scans of simulated tables. */
record SimInspector(SimStore store) implements Inspector {
    @Override
    public CompletableFuture<ListCountPage> compareCounts(int shard, ScanCursor after, int limit) {
        return served(shard, tables -> {
            List<ListCount> lists = Stream.concat(
                            tables.counts.keySet().stream(),
                            tables.edges.keySet().stream().map(edge -> ((EdgeKey) edge).list()))
                    .filter(list ->
                            tables.shardOf(list) == shard && list.compareTo(new ListKey(after.id(), after.type())) > 0)
                    .distinct()
                    .sorted()
                    .limit(limit)
                    .map(list -> new ListCount(
                            list,
                            tables.counts.getOrDefault(list, 0L),
                            tables.edgesOf(list).size()))
                    .toList();
            return new ListCountPage(
                    lists,
                    lists.size() < limit
                            ? null
                            : ScanCursor.after(lists.get(limit - 1).list()));
        });
    }

    @Override
    public CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys, long bytesMax) {
        List<Key> wanted = List.copyOf(keys);
        return store.scan(tables -> {
            wanted.forEach(key -> tables.position(tables.shardOf(key)));
            Map<Key, Row> rows = SimTransaction.among(wanted, tables::latest);
            Inspector.refusePast(
                    bytesMax,
                    rows.values().stream().mapToLong(row -> row.data().size()).sum());
            return rows;
        });
    }

    @Override
    public CompletableFuture<Map<Key, Row>> rowsWithoutFields(Collection<Key> keys) {
        return lookUp(keys, (tables, key) -> {
            Row row = tables.live(key);
            return row == null ? null : row.withData(Blob.EMPTY);
        });
    }

    @Override
    public CompletableFuture<Map<Key, Row>> markers(Collection<Key> keys) {
        return lookUp(keys, (tables, key) -> tables.tombstones.get(key));
    }

    @Override
    public CompletableFuture<Retention> retention() {
        return store.scan(tables -> {
            List<Integer> served =
                    tables.shards.keySet().stream().filter(tables::serves).toList();
            var expiries = tables.idempotencyRecords.values().stream()
                    .mapToLong(SimTables.Kept::expiresMicros)
                    .summaryStatistics();
            return new Retention(
                    served,
                    served.stream()
                            .flatMap(shard -> tables.entries(shard, Long.MIN_VALUE, 1).stream())
                            .mapToLong(oldest -> oldest.position().stamp())
                            .min()
                            .orElse(Long.MAX_VALUE),
                    expiries.getMin(),
                    Math.max(0, expiries.getMax()));
        });
    }

    @Override
    public CompletableFuture<Store.Purged> dropMarkers(int shard, ScanCursor after, long upToVersion) {
        return store.purge(shard, after, upToVersion, true);
    }

    @Override
    public CompletableFuture<ScanPage> scan(int shard, ScanFilter filter, ScanCursor after) {
        return store.scan(tables -> {
            List<KeyedRow> window = tables.walk(filter.source(), shard, after)
                    .filter(row -> filter.id().isEmpty()
                            || row.key().id() == filter.id().getAsLong())
                    .limit(store.windowRows())
                    .toList();
            List<KeyedRow> kept = new ArrayList<>();
            long bytes = 0;
            for (KeyedRow row : window) {
                if (filter.types().contains(row.key().type())
                        && (filter.id2s().isEmpty() || filter.id2s().contains(((EdgeKey) row.key()).id2()))) {
                    bytes += row.row().data().size();
                    if (kept.size() == filter.limit() || (bytes > Limits.PAGE_BYTES && !kept.isEmpty())) {
                        return new ScanPage(
                                tables.position(shard),
                                kept,
                                ScanCursor.after(kept.get(kept.size() - 1).key()));
                    }
                    kept.add(row);
                }
            }
            return new ScanPage(
                    tables.position(shard),
                    kept,
                    window.size() < store.windowRows()
                            ? null
                            : ScanCursor.after(window.get(window.size() - 1).key()));
        });
    }

    @Override
    public CompletableFuture<List<KeyedRow>> edgesOf(List<ListKey> lists, long afterId2, int limit) {
        List<ListKey> wanted = List.copyOf(lists);
        return store.scan(tables -> {
            wanted.forEach(list -> tables.position(tables.shardOf(list)));
            return wanted.stream()
                    .flatMap(list -> tables.edgesOf(list).entrySet().stream()
                            .filter(edge -> !list.equals(wanted.get(0)) || ((EdgeKey) edge.getKey()).id2() > afterId2))
                    .limit(limit)
                    .map(edge -> new KeyedRow(edge.getKey(), edge.getValue().withData(Blob.EMPTY)))
                    .toList();
        });
    }

    @Override
    public CompletableFuture<Map<ListKey, Long>> counts(Collection<ListKey> lists) {
        List<ListKey> wanted = List.copyOf(lists);
        return store.scan(tables -> SimTransaction.among(wanted, tables.counts::get));
    }

    @Override
    public CompletableFuture<Backlog> pendingMessages() {
        return store.scan(tables -> {
            List<OutboxEntry> pending = tables.outbox.values().stream()
                    .filter(outboxEntry -> tables.serves(outboxEntry.id().shard()))
                    .toList();
            return new Backlog(
                    pending.stream()
                            .mapToLong(outboxEntry -> outboxEntry.messages().size())
                            .sum(),
                    pending.stream().mapToLong(OutboxEntry::firstStamp).min().orElse(0),
                    tables.shards.keySet().stream().filter(tables::serves).toList());
        });
    }

    @Override
    public CompletableFuture<Backlog> pendingIntents() {
        return store.scan(tables -> {
            List<Integer> served =
                    tables.shards.keySet().stream().filter(tables::serves).toList();
            List<Long> stamps = new ArrayList<>();
            for (int shard : served) {
                tables.edgesOf(new ListKey(shard, SystemTypes.INTENTS))
                        .values()
                        .forEach(intent -> stamps.add(intent.time()));
            }
            return new Backlog(stamps.size(), stamps.stream().min(Long::compare).orElse(0L), served);
        });
    }

    /** A client waits for these, so as in the real store they do not queue behind scans or each other. */
    private CompletableFuture<Map<Key, Row>> lookUp(Collection<Key> keys, BiFunction<SimTables, Key, Row> find) {
        List<Key> wanted = List.copyOf(keys);
        return store.query(tables -> {
            wanted.forEach(key -> tables.position(tables.shardOf(key)));
            return SimTransaction.among(wanted, key -> find.apply(tables, key));
        });
    }

    private <T> CompletableFuture<T> served(int shard, Function<SimTables, T> work) {
        return store.scan(tables -> {
            tables.position(shard); // throws unless the shard is served
            return work.apply(tables);
        });
    }
}
