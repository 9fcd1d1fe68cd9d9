package dev.tao.sql.jdbc;

import dev.tao.protocol.Limits;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.SystemTypes;
import dev.tao.sql.MoveState;
import dev.tao.sql.Store;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of a scan of a shard's table. Old tombstones are deleted in the same steps. */
final class TableScan {
    private final SqlRunner sql;
    private final int shard;
    private final ScanFilter filter;
    private final Table table;
    private final List<String> keyColumns;

    private TableScan(SqlRunner sql, int shard, ScanFilter filter) {
        this.sql = sql;
        this.shard = shard;
        this.filter = filter;
        this.table = switch (filter.source()) {
            case OBJECTS -> Table.OBJECTS;
            case EDGES -> Table.ASSOCS;
            case TOMBSTONES -> Table.TOMBSTONES;
        };
        this.keyColumns = table.keyInShard();
    }

    /** The caller must run this in one snapshot. */
    static ScanPage step(SqlRunner sql, int shard, ScanFilter filter, ScanCursor after) {
        return new TableScan(sql, shard, filter).step(ShardRows.head(sql, shard).position(), after);
    }

    static Store.Purged purge(SqlRunner sql, int shard, ScanCursor after, long upToVersion) {
        return delete(sql, shard, after, upToVersion, "<>");
    }

    static Store.Purged dropMarkers(SqlRunner sql, int shard, ScanCursor after, long upToVersion) {
        return delete(sql, shard, after, upToVersion, "=");
    }

    /** The version is tested as each row is deleted, so a tombstone that a commit has just renewed stays. */
    private static Store.Purged delete(
            SqlRunner sql, int shard, ScanCursor after, long upToVersion, String versusMarkers) {
        MoveState before = requireStaying(sql, shard);
        var scan = new TableScan(sql, shard, ScanFilter.all(ScanFilter.Source.TOMBSTONES, List.of(), 0));
        ScanCursor end = scan.windowEnd(after);
        List<Object[]> old = sql.list(
                new SqlStatement("SELECT id, type, id2")
                        .add(scan.window(after, end))
                        .add(" AND version <= ? AND type + 0 " + versusMarkers + " ?", upToVersion, SystemTypes.ERASED),
                row -> BulkStatements.row(shard, row.getLong(1), row.getInt(2), row.getLong(3)));
        BulkStatements.delete(sql, Table.TOMBSTONES, old, new SqlStatement(" AND version <= ?", upToVersion));
        if (!requireStaying(sql, shard).equals(before)) {
            throw sql.notServed(shard);
        }
        return new Store.Purged(old.size(), end);
    }

    /** The log does not record a purge, so a copy that is being made elsewhere would keep the tombstones. */
    private static MoveState requireStaying(SqlRunner sql, int shard) {
        MoveState moveState = ShardRows.find(sql, shard).moveState();
        if (moveState.state() != MoveState.State.SERVING) {
            throw sql.notServed(shard);
        }
        return moveState;
    }

    private ScanPage step(Position position, ScanCursor after) {
        ScanCursor end = windowEnd(after);
        // Given the bare column, SQLite would seek by type and read the whole list rather than the window.
        SqlStatement kept = window(after, end)
                .add(
                        " AND type + 0 IN " + SqlStatement.tuple(filter.types().size()),
                        filter.types().toArray());
        if (!filter.id2s().isEmpty()) {
            kept.add(
                    " AND id2 + 0 IN " + SqlStatement.tuple(filter.id2s().size()),
                    filter.id2s().toArray());
        }
        kept.add(order());
        String columns = switch (filter.source()) {
            case OBJECTS -> GraphRows.OBJECT_COLUMNS + ", data";
            case EDGES -> GraphRows.EDGE_COLUMNS + ", data";
            case TOMBSTONES -> GraphRows.TOMBSTONE_COLUMNS;
        };
        SqlRunner.RowReader<KeyedRow> reader = table == Table.TOMBSTONES ? GraphRows::tombstone : GraphRows::keyedRow;
        PagedScan.Page<KeyedRow> page =
                PagedScan.page(sql, table, columns, kept, filter.limit(), Limits.PAGE_BYTES, reader);
        return new ScanPage(
                position,
                page.rows(),
                page.isCut() ? ScanCursor.after(page.last().key()) : end);
    }

    /** Returns the last key of the window, or null if the rest of the scan fits in it. */
    private @Nullable ScanCursor windowEnd(ScanCursor after) {
        return sql.first(
                        new SqlStatement("SELECT " + String.join(", ", keyColumns))
                                .add(window(after, null))
                                .add(order() + " LIMIT 1 OFFSET ?", ScanFilter.WINDOW_ROWS - 1),
                        row -> table == Table.OBJECTS
                                ? ScanCursor.after(new ObjectKey(row.getLong(1), row.getInt(2)))
                                : new ScanCursor(row.getLong(1), row.getInt(2), row.getLong(3)))
                .orElse(null);
    }

    private SqlStatement window(ScanCursor after, @Nullable ScanCursor end) {
        var query = new SqlStatement(" FROM " + sql.dialect.byKey(table) + " WHERE shard = ? AND ", shard);
        // With the id as an equality, each engine seeks on the columns behind it.
        int fixed = filter.id().isPresent() ? 1 : 0;
        filter.id().ifPresent(id -> query.add("id = ? AND ", id));
        query.add(bound(">", after, fixed));
        return end == null ? query : query.add(" AND ").add(bound("<=", end, fixed));
    }

    private SqlStatement bound(String operator, ScanCursor key, int fixed) {
        return sql.dialect.compare(
                keyColumns.subList(fixed, keyColumns.size()),
                operator,
                Arrays.copyOfRange(BulkStatements.row(key.id(), key.type(), key.id2()), fixed, keyColumns.size()));
    }

    private String order() {
        return " ORDER BY " + String.join(", ", keyColumns);
    }
}
