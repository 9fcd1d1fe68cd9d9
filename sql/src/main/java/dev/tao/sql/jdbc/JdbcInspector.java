package dev.tao.sql.jdbc;

import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.Inspector;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Transaction;
import java.lang.annotation.Retention;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Scans run on the upkeep connection, and look-ups that a client waits for run on the readers' connections. */
record JdbcInspector(DatabaseExecutor upkeep, DatabaseExecutor readers, DatabaseExecutor deleter, int shardCount)
        implements Inspector {
    @Override
    public CompletableFuture<ListCountPage> compareCounts(int shard, ScanCursor after, int limit) {
        return upkeep.run(sql -> sql.inSnapshot(() -> compareCounts(sql, shard, after, limit)));
    }

    static ListCountPage compareCounts(SqlRunner sql, int shard, ScanCursor after, int limit) {
        ShardRows.requireServed(sql, shard);
        // With ">", SQLite would scan every edge of the list that was just counted.
        SqlStatement where = new SqlStatement(" WHERE shard = ? AND ", shard)
                .add(sql.dialect.compare(List.of("id", "type"), ">=", after.id(), after.type() + 1));
        NavigableMap<ListKey, Long> stored = perList(
                sql,
                new SqlStatement("SELECT id, type, total FROM " + sql.dialect.byKey(Table.COUNTS)).add(where),
                limit);
        NavigableMap<ListKey, Long> actual = perList(
                sql,
                new SqlStatement("SELECT id, type, COUNT(*) FROM tao_assocs" + sql.dialect.using("tao_assocs_by_time"))
                        .add(where)
                        .add(" GROUP BY id, type"),
                limit);
        // Past the end of a full page, that side is unknown rather than 0.
        ListKey next = Stream.of(stored, actual)
                .filter(page -> page.size() == limit)
                .map(NavigableMap::lastKey)
                .min(Comparator.naturalOrder())
                .orElse(null);
        var lists = new TreeSet<ListKey>(stored.keySet());
        lists.addAll(actual.keySet());
        return new ListCountPage(
                (next == null ? lists : lists.headSet(next, true))
                        .stream()
                                .map(list -> new ListCount(
                                        list, stored.getOrDefault(list, 0L), actual.getOrDefault(list, 0L)))
                                .toList(),
                next == null ? null : ScanCursor.after(next));
    }

    @Override
    public CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys, long bytesMax) {
        List<Key> wanted = List.copyOf(keys);
        return readServed(upkeep, wanted, graph -> {
            Map<Key, Row> rows = new HashMap<>();
            long bytes = 0;
            for (Map.Entry<Key, Transaction.Found> found :
                    graph.live(wanted, Transaction.INLINE_DATA_BYTES).entrySet()) {
                Key key = found.getKey();
                Row row = found.getValue().whole() ? found.getValue().row() : graph.whole(key);
                bytes += row.data().size();
                Inspector.refusePast(bytesMax, bytes);
                rows.put(key, row);
            }
            rows.putAll(graph.tombstones(
                    wanted.stream().filter(key -> !rows.containsKey(key)).toList()));
            return rows;
        });
    }

    @Override
    public CompletableFuture<Map<Key, Row>> rowsWithoutFields(Collection<Key> keys) {
        List<Key> wanted = List.copyOf(keys);
        return readServed(readers, wanted, graph -> {
            Map<Key, Row> rows = new HashMap<>();
            graph.live(wanted, 0).forEach((key, found) -> rows.put(key, found.row()));
            return rows;
        });
    }

    @Override
    public CompletableFuture<Map<Key, Row>> markers(Collection<Key> keys) {
        List<Key> wanted = List.copyOf(keys);
        return readers.run(sql -> sql.inSnapshot(() -> {
            var graph = new GraphRows(sql, shardCount);
            Set<Integer> marked = requireServed(sql, graph, wanted).stream()
                    .filter(row -> row.gates().hasErasures())
                    .map(ShardRow::shard)
                    .collect(Collectors.toSet());
            return graph.tombstones(wanted.stream()
                    .filter(key -> marked.contains(graph.shardOf(key)))
                    .toList());
        }));
    }

    /** Reads in one snapshot, in which this database must serve the shards of these keys. */
    private <T> CompletableFuture<T> readServed(
            DatabaseExecutor executor, List<? extends GraphKey> keys, Function<GraphRows, T> reads) {
        return executor.run(sql -> sql.inSnapshot(() -> {
            var graph = new GraphRows(sql, shardCount);
            requireServed(sql, graph, keys);
            return reads.apply(graph);
        }));
    }

    private static List<ShardRow> requireServed(SqlRunner sql, GraphRows graph, List<? extends GraphKey> keys) {
        return ShardRows.requireServed(sql, keys.stream().map(graph::shardOf).collect(Collectors.toSet()));
    }

    @Override
    public CompletableFuture<Retention> retention() {
        return upkeep.run(sql -> sql.inSnapshot(() -> {
            // The hint gives the oldest entry first.
            List<Map.Entry<Integer, Long>> oldest = sql.list(
                    new SqlStatement(
                            "SELECT shard, COALESCE((SELECT l.stamp FROM tao_log l" + sql.dialect.usingKeyOf(Table.LOG)
                                    + " WHERE l.shard = s.shard LIMIT 1), ?) FROM tao_shards s WHERE "
                                    + ShardRows.SERVES,
                            Long.MAX_VALUE),
                    row -> Map.entry(row.getInt(1), row.getLong(2)));
            return new Retention(
                    oldest.stream().map(Map.Entry::getKey).toList(),
                    oldest.stream().mapToLong(Map.Entry::getValue).min().orElse(Long.MAX_VALUE),
                    expiry(sql, "ASC").orElse(Long.MAX_VALUE),
                    expiry(sql, "DESC").orElse(0L));
        }));
    }

    private static Optional<Long> expiry(SqlRunner sql, String order) {
        return sql.first(
                new SqlStatement("SELECT expires FROM tao_requests" + sql.dialect.using("tao_requests_by_expiry")
                        + " ORDER BY expires " + order + " LIMIT 1"),
                row -> row.getLong(1));
    }

    @Override
    public CompletableFuture<Store.Purged> dropMarkers(int shard, ScanCursor after, long upToVersion) {
        return deleter.run(sql -> TableScan.dropMarkers(sql, shard, after, upToVersion));
    }

    @Override
    public CompletableFuture<ScanPage> scan(int shard, ScanFilter filter, ScanCursor after) {
        return upkeep.run(sql -> sql.inSnapshot(() -> TableScan.step(sql, shard, filter, after)));
    }

    @Override
    public CompletableFuture<List<KeyedRow>> edgesOf(List<ListKey> lists, long afterId2, int limit) {
        List<ListKey> wanted = List.copyOf(lists);
        return readServed(upkeep, wanted, graph -> {
            // Most are empty, which one statement shows.
            Set<ListKey> nonEmpty = graph.counts(wanted).keySet();
            List<KeyedRow> edges = new ArrayList<>();
            for (int i = 0; i < wanted.size() && edges.size() < limit; i++) {
                if (nonEmpty.contains(wanted.get(i))) {
                    edges.addAll(graph.edgesWithoutFields(wanted.get(i), i == 0 ? afterId2 : -1, limit - edges.size()));
                }
            }
            return edges;
        });
    }

    @Override
    public CompletableFuture<Map<ListKey, Long>> counts(Collection<ListKey> lists) {
        List<ListKey> wanted = List.copyOf(lists);
        return upkeep.run(sql -> new GraphRows(sql, shardCount).counts(wanted));
    }

    @Override
    public CompletableFuture<Backlog> pendingMessages() {
        var query = new SqlStatement("SELECT s.shard, SUM(o.halves), MIN(o.first_stamp) FROM tao_shards s"
                + " LEFT JOIN tao_outbox o ON o.shard = s.shard WHERE " + ShardRows.SERVES + " GROUP BY s.shard");
        return upkeep.run(sql -> backlog(sql, query));
    }

    @Override
    public CompletableFuture<Backlog> pendingIntents() {
        return upkeep.run(sql -> {
            var query = new SqlStatement(
                    "SELECT s.shard, COUNT(a.time), MIN(a.time) FROM tao_shards s LEFT JOIN tao_assocs a"
                            + sql.dialect.using("tao_assocs_by_time")
                            + " ON a.shard = s.shard AND a.id = s.shard AND a.type = ? WHERE " + ShardRows.SERVES
                            + " GROUP BY s.shard",
                    SystemTypes.INTENTS);
            return backlog(sql, query);
        });
    }

    /** Adds up a query that gives each shard with how many things wait there, and the stamp of the oldest. */
    private static Backlog backlog(SqlRunner sql, SqlStatement query) {
        List<Backlog> each =
                sql.list(query, row -> new Backlog(row.getLong(2), row.getLong(3), List.of(row.getInt(1))));
        return new Backlog(
                each.stream().mapToLong(Backlog::count).sum(),
                each.stream()
                        .filter(shard -> shard.count() > 0)
                        .mapToLong(Backlog::oldestStamp)
                        .min()
                        .orElse(0),
                each.stream().flatMap(shard -> shard.shards().stream()).toList());
    }

    private static NavigableMap<ListKey, Long> perList(SqlRunner sql, SqlStatement query, int limit) {
        return new TreeMap<>(sql.map(query.add(" ORDER BY id, type LIMIT ?", limit), GraphRows::count));
    }
}
