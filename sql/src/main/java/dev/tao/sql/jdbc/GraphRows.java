package dev.tao.sql.jdbc;

import static dev.tao.sql.jdbc.SqlRunner.toMap;
import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Transaction;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The statements that find and write objects, edges, tombstones and counts by their keys. */
record GraphRows(SqlRunner sql, int shardCount) {
    /** The columns that {@link #keyedRow} reads, which {@code data} must follow. */
    static final String EDGE_COLUMNS = "id, type, id2, imported, time, version, origin";

    static final String TOMBSTONE_COLUMNS = "id, type, id2, version, origin";
    /** The id2 column of an object's tombstone. Queries select it for objects too, so that all rows have the same columns. */
    private static final long OBJECT_ID2 = -1;

    /** Added to the origin of the tombstone that an imported row leaves when it expires. It is above every shard's number. */
    private static final int IMPORTED = Limits.SHARDS;

    /** Added to the origin of every tombstone that an expiry leaves. It is the column's sign bit. */
    private static final int EXPIRED = Short.MIN_VALUE;

    static final String OBJECT_COLUMNS = "id, type, " + OBJECT_ID2 + ", imported, 0, version, origin";

    private static final int LISTS_PER_STATEMENT = 32;

    static KeyedRow keyedRow(ResultSet row) throws SQLException {
        return new KeyedRow(
                key(row),
                new Row(
                        false,
                        row.getBoolean(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getInt(7),
                        SqlRunner.blob(row, 8)));
    }

    static KeyedRow tombstone(ResultSet row) throws SQLException {
        int origin = row.getInt(5);
        var plain =
                new Row(true, (origin & IMPORTED) != 0, 0, row.getLong(4), origin & ~(IMPORTED | EXPIRED), Blob.EMPTY);
        return new KeyedRow(key(row), (origin & EXPIRED) == 0 ? plain : plain.expired());
    }

    /** The live rows among these, with their fields unless those are longer than {@code sizeMax}. */
    Map<Key, Transaction.Found> live(Collection<Key> keys, int sizeMax) {
        String fields = ", CASE WHEN LENGTH(data) <= " + sizeMax + " THEN data END, LENGTH(data)";
        SqlRunner.RowReader<Map.Entry<Key, Transaction.Found>> reader = row -> {
            KeyedRow keyedRow = keyedRow(row);
            return Map.entry(keyedRow.key(), new Transaction.Found(keyedRow.row(), row.getInt(9) <= sizeMax));
        };
        Map<Key, Transaction.Found> found =
                toMap(BulkStatements.select(sql, Table.ASSOCS, EDGE_COLUMNS + fields, edgeKeys(keys), reader));
        found.putAll(
                toMap(BulkStatements.select(sql, Table.OBJECTS, OBJECT_COLUMNS + fields, objectKeys(keys), reader)));
        return found;
    }

    /** The live row of a key that exists, with all its fields. */
    Row whole(Key key) {
        Transaction.Found found = live(List.of(key), Integer.MAX_VALUE).get(key);
        if (found == null) {
            throw new IllegalStateException(key + " does not exist");
        }
        return found.row();
    }

    Map<Key, Row> tombstones(Collection<Key> keys) {
        // A first import asks about thousands of keys on shards where nothing was ever deleted.
        Set<Integer> shards = keys.size() > 2 * shardCount ? shardsWithTombstones() : null;
        return toMap(BulkStatements.select(
                sql,
                Table.TOMBSTONES,
                TOMBSTONE_COLUMNS,
                keys.stream()
                        .filter(key -> shards == null || shards.contains(shardOf(key)))
                        .map(this::longKey)
                        .toList(),
                row -> Map.entry(key(row), tombstone(row).row())));
    }

    Map<ListKey, Long> counts(Collection<ListKey> lists) {
        return toMap(BulkStatements.select(
                sql,
                Table.COUNTS,
                "id, type, total",
                lists.stream().map(this::shortKey).toList(),
                GraphRows::count));
    }

    /** Reads a list's id and type, and a number. */
    static Map.Entry<ListKey, Long> count(ResultSet row) throws SQLException {
        return Map.entry(list(row), row.getLong(3));
    }

    /** A row that a plain read finds and {@code SKIP LOCKED} leaves out is locked by another session. */
    Set<GraphKey> lockedByOthers(Collection<GraphKey> keys) {
        List<Key> rows =
                keys.stream().filter(Key.class::isInstance).map(Key.class::cast).toList();
        List<Object[]> lists = keys.stream()
                .filter(ListKey.class::isInstance)
                .map(this::shortKey)
                .toList();
        Set<GraphKey> locked = lockedIn(Table.ASSOCS, "id, type, id2", edgeKeys(rows), GraphRows::key);
        locked.addAll(lockedIn(Table.OBJECTS, "id, type, " + OBJECT_ID2, objectKeys(rows), GraphRows::key));
        locked.addAll(lockedIn(Table.COUNTS, "id, type", lists, GraphRows::list));
        locked.addAll(lockedIn(
                Table.TOMBSTONES,
                "id, type, id2",
                rows.stream().map(this::longKey).toList(),
                GraphRows::key));
        return locked;
    }

    private Set<GraphKey> lockedIn(
            Table table, String columns, List<Object[]> keys, SqlRunner.RowReader<GraphKey> reader) {
        Set<GraphKey> found = new HashSet<>(BulkStatements.select(sql, table, columns, keys, reader));
        if (!found.isEmpty()) {
            BulkStatements.lock(sql, table, columns, keys, true, reader).forEach(found::remove);
        }
        return found;
    }

    long countRows(ListKey list) {
        return sql.number(new SqlStatement(
                "SELECT COUNT(*) FROM tao_assocs WHERE shard = ? AND id = ? AND type = ?", shortKey(list)));
    }

    Map<ListKey, List<Edge>> newestEdges(Map<ListKey, Integer> limits) {
        List<ListKey> lists = List.copyOf(limits.keySet());
        Map<ListKey, List<Edge>> found = new HashMap<>();
        lists.forEach(list -> found.put(list, new ArrayList<>()));
        for (int from = 0; from < lists.size(); from += LISTS_PER_STATEMENT) {
            // A first part with no rows, so that each of the others may have its own order and limit.
            var query = new SqlStatement("SELECT 0, 0, 0, 0, 0 FROM tao_shards WHERE 1 = 0");
            for (ListKey list : lists.subList(from, Math.min(from + LISTS_PER_STATEMENT, lists.size()))) {
                query.add(
                                sql.dialect.unionAll() + "SELECT id, type, id2, time, version FROM tao_assocs"
                                        + sql.dialect.using("tao_assocs_by_time")
                                        + " WHERE shard = ? AND id = ? AND type = ?",
                                shortKey(list))
                        .add(" ORDER BY time DESC, id2 DESC LIMIT ?)", requireNonNull(limits.get(list)));
            }
            sql.forEach(
                    query,
                    row -> requireNonNull(found.get(list(row)))
                            .add(new Edge(row.getLong(3), row.getLong(4), row.getLong(5), Blob.EMPTY)));
        }
        found.values().forEach(edges -> edges.sort(Edge.NEWEST_FIRST));
        return found;
    }

    List<Edge> edgesAfter(ListKey list, long id2, int limit) {
        SqlStatement rest = new SqlStatement(
                        " FROM " + sql.dialect.byKey(Table.ASSOCS) + " WHERE shard = ? AND id = ? AND type = ?",
                        shortKey(list))
                .add(" AND id2 > ? ORDER BY id2", id2);
        return PagedScan.page(
                        sql,
                        Table.ASSOCS,
                        "id2, time, version, data",
                        rest,
                        limit,
                        PagedScan.PAGE_BYTES,
                        row -> new Edge(row.getLong(1), row.getLong(2), row.getLong(3), SqlRunner.blob(row, 4)))
                .rows();
    }

    List<KeyedRow> edgesWithoutFields(ListKey list, long afterId2, int limit) {
        return sql.list(
                new SqlStatement(
                                "SELECT " + EDGE_COLUMNS + ", NULL FROM " + sql.dialect.byKey(Table.ASSOCS)
                                        + " WHERE shard = ? AND id = ? AND type = ?",
                                shortKey(list))
                        .add(" AND id2 > ? ORDER BY id2 LIMIT ?", afterId2, limit),
                GraphRows::keyedRow);
    }

    Set<Long> usedIds(Collection<Long> ids) {
        List<Object[]> keys = ids.stream()
                .map(id -> BulkStatements.row(Ids.shardOf(id, shardCount), id))
                .toList();
        return new HashSet<>(BulkStatements.select(sql, Table.OBJECTS, "id", keys, row -> row.getLong(1)));
    }

    void write(Map<Key, Row> rows, Map<ListKey, Long> counts) {
        List<Object[]> objects = new ArrayList<>();
        List<Object[]> edges = new ArrayList<>();
        List<Object[]> tombstones = new ArrayList<>();
        List<Object[]> oldTombstones = new ArrayList<>();
        List<Key> deleted = new ArrayList<>();
        rows.forEach((key, row) -> {
            int shard = shardOf(key);
            if (row.isAbsent()) {
                deleted.add(key);
                // The cluster's own rows that go this way never had a tombstone.
                if (!SystemTypes.has(key.type())) {
                    oldTombstones.add(longKey(key));
                }
            } else if (row.deleted()) {
                deleted.add(key);
                tombstones.add(BulkStatements.row(
                        shard,
                        key.id(),
                        key.type(),
                        id2Of(key),
                        row.version(),
                        row.origin() | (row.imported() ? IMPORTED : 0) | (row.isExpired() ? EXPIRED : 0)));
            } else if (key instanceof EdgeKey edge) {
                edges.add(BulkStatements.row(
                        shard,
                        key.id(),
                        key.type(),
                        edge.id2(),
                        row.imported(),
                        row.version(),
                        row.origin(),
                        row.time(),
                        row.data().size(),
                        row.data()));
            } else {
                objects.add(BulkStatements.row(
                        shard,
                        key.id(),
                        key.type(),
                        row.imported(),
                        row.version(),
                        row.origin(),
                        row.data().size(),
                        row.data()));
            }
        });
        BulkStatements.upsert(sql, Table.OBJECTS, objects);
        BulkStatements.upsert(sql, Table.ASSOCS, edges);
        BulkStatements.delete(sql, Table.OBJECTS, objectKeys(deleted));
        BulkStatements.delete(sql, Table.ASSOCS, edgeKeys(deleted));
        BulkStatements.delete(sql, Table.TOMBSTONES, oldTombstones);
        BulkStatements.upsert(sql, Table.TOMBSTONES, tombstones);
        List<Object[]> totals = new ArrayList<>();
        List<Object[]> emptied = new ArrayList<>();
        // An empty list has no row, which would otherwise show for ever that an erased id was once in use.
        counts.forEach((list, total) -> {
            if (total == 0) {
                emptied.add(shortKey(list));
            } else {
                totals.add(BulkStatements.row(shardOf(list), list.id(), list.type(), total));
            }
        });
        BulkStatements.delete(sql, Table.COUNTS, emptied);
        BulkStatements.upsert(sql, Table.COUNTS, totals);
    }

    int shardOf(GraphKey key) {
        return Ids.shardOf(key.id(), shardCount);
    }

    private Set<Integer> shardsWithTombstones() {
        return new HashSet<>(sql.list(
                new SqlStatement("SELECT shard FROM tao_shards s WHERE (SELECT 1 FROM tao_tombstones t"
                        + sql.dialect.usingKeyOf(Table.TOMBSTONES) + " WHERE t.shard = s.shard LIMIT 1) = 1"),
                row -> row.getInt(1)));
    }

    private List<Object[]> edgeKeys(Collection<Key> keys) {
        return keys.stream()
                .filter(EdgeKey.class::isInstance)
                .map(this::longKey)
                .toList();
    }

    private List<Object[]> objectKeys(Collection<Key> keys) {
        return keys.stream()
                .filter(ObjectKey.class::isInstance)
                .map(this::shortKey)
                .toList();
    }

    private Object[] longKey(Key key) {
        return BulkStatements.row(shardOf(key), key.id(), key.type(), id2Of(key));
    }

    private Object[] shortKey(GraphKey key) {
        return BulkStatements.row(shardOf(key), key.id(), key.typeIndex());
    }

    private static long id2Of(Key key) {
        return key instanceof EdgeKey edge ? edge.id2() : OBJECT_ID2;
    }

    private static ListKey list(ResultSet row) throws SQLException {
        return new ListKey(row.getLong(1), row.getInt(2));
    }

    private static Key key(ResultSet row) throws SQLException {
        long id2 = row.getLong(3);
        return id2 == OBJECT_ID2
                ? new ObjectKey(row.getLong(1), row.getInt(2))
                : new EdgeKey(row.getLong(1), row.getInt(2), id2);
    }
}
