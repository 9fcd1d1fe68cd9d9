package dev.tao.sql.jdbc;

import dev.tao.protocol.read.Sieve;
import dev.tao.protocol.read.Sifted;
import dev.tao.protocol.shard.Half;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.Housekeeping;
import dev.tao.schema.Limits;
import dev.tao.sql.Custody;
import dev.tao.sql.Store;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of a walk through a shard's table, and the deletion of old tombstones, which walks the same way. */
final class Sifting {
    private final Sql sql;
    private final int shard;
    private final Sieve sieve;
    private final Table table;
    private final List<String> keyColumns;

    private Sifting(Sql sql, int shard, Sieve sieve) {
        this.sql = sql;
        this.shard = shard;
        this.sieve = sieve;
        this.table = switch (sieve.source()) {
            case OBJECTS -> Table.OBJECTS;
            case EDGES -> Table.ASSOCS;
            case TOMBSTONES -> Table.TOMBSTONES;
        };
        this.keyColumns = table.keyColumns().subList(1, table.keyColumns().size());
    }

    /** To be run in one snapshot. */
    static Sifted step(Sql sql, int shard, Sieve sieve, Key after) {
        return new Sifting(sql, shard, sieve).step(ShardRows.position(sql, shard), after);
    }

    static Store.Purged purge(Sql sql, int shard, Key after, long upToVersion) {
        return delete(sql, shard, after, upToVersion, "<>");
    }

    static Store.Purged dropMarkers(Sql sql, int shard, Key after, long upToVersion) {
        return delete(sql, shard, after, upToVersion, "=");
    }

    /** The version is tested as each row is deleted, so a tombstone that a commit has just renewed stays. */
    private static Store.Purged delete(Sql sql, int shard, Key after, long upToVersion, String versusMarkers) {
        Custody before = requireStaying(sql, shard);
        var walk =
                new Sifting(sql, shard, new Sieve(Sieve.Source.TOMBSTONES, List.of(), Sieve.ANY_ID, Sieve.ANY_ID, 0));
        Key end = walk.windowEnd(after);
        List<Object[]> old = sql.list(
                new Query("SELECT id, type, id2")
                        .add(walk.window(after, end))
                        .add(
                                " AND version <= ? AND type + 0 " + versusMarkers + " ?",
                                upToVersion,
                                Housekeeping.ERASED),
                row -> Bulk.row(shard, row.getLong(1), row.getInt(2), row.getLong(3)));
        Bulk.delete(sql, Table.TOMBSTONES, old, new Query(" AND version <= ?", upToVersion));
        if (!requireStaying(sql, shard).equals(before)) {
            throw sql.notServed(shard);
        }
        return new Store.Purged(old.size(), end);
    }

    /** The log does not tell of a purge, so a copy that is being made elsewhere would keep the tombstones. */
    private static Custody requireStaying(Sql sql, int shard) {
        Custody custody = ShardRows.find(sql, shard).custody();
        if (custody.state() != Custody.State.SERVING) {
            throw sql.notServed(shard);
        }
        return custody;
    }

    private Sifted step(Position position, Key after) {
        Key end = windowEnd(after);
        // Given the bare column, SQLite would seek by type and read the whole list rather than the window.
        Query kept = window(after, end)
                .add(
                        " AND type + 0 IN " + Query.tuple(sieve.types().size()),
                        sieve.types().toArray());
        if (sieve.id2() != Sieve.ANY_ID) {
            kept.add(" AND id2 = ?", sieve.id2());
        }
        kept.add(order());
        Scans.Page<Half> page = switch (sieve.source()) {
            case OBJECTS ->
                Scans.page(
                        sql,
                        "size",
                        GraphRows.OBJECT_COLUMNS + ", data",
                        kept,
                        sieve.limit(),
                        Limits.PAGE_BYTES,
                        GraphRows::half);
            case EDGES ->
                Scans.page(
                        sql,
                        "size",
                        GraphRows.EDGE_COLUMNS + ", data",
                        kept,
                        sieve.limit(),
                        Limits.PAGE_BYTES,
                        GraphRows::half);
            case TOMBSTONES ->
                Scans.page(
                        sql,
                        "0",
                        GraphRows.TOMBSTONE_COLUMNS,
                        kept,
                        sieve.limit(),
                        Limits.PAGE_BYTES,
                        GraphRows::tombstone);
        };
        return new Sifted(
                position,
                page.rows(),
                page.isCut() ? page.rows().get(page.rows().size() - 1).key() : end);
    }

    /** The last key of the window, or null if the rest of the walk fits in it. */
    private @Nullable Key windowEnd(Key after) {
        return sql.first(
                        new Query("SELECT " + String.join(", ", keyColumns))
                                .add(window(after, null))
                                .add(order() + " LIMIT 1 OFFSET ?", Sieve.WINDOW_ROWS - 1),
                        row -> new Key(
                                row.getLong(1), row.getInt(2), table == Table.OBJECTS ? Key.NO_ID2 : row.getLong(3)))
                .orElse(null);
    }

    private Query window(Key after, @Nullable Key end) {
        var query = new Query(" FROM " + sql.dialect.byKey(table) + " WHERE shard = ? AND ", shard);
        // With the id as an equality, each engine seeks on the columns behind it.
        int fixed = sieve.id() == Sieve.ANY_ID ? 0 : 1;
        if (fixed == 1) {
            query.add("id = ? AND ", sieve.id());
        }
        query.add(bound(">", after, fixed));
        return end == null ? query : query.add(" AND ").add(bound("<=", end, fixed));
    }

    private Query bound(String operator, Key key, int fixed) {
        return sql.dialect.compare(
                keyColumns.subList(fixed, keyColumns.size()),
                operator,
                Arrays.copyOfRange(Bulk.row(key.id(), key.type(), key.id2()), fixed, keyColumns.size()));
    }

    private String order() {
        return " ORDER BY " + String.join(", ", keyColumns);
    }
}
