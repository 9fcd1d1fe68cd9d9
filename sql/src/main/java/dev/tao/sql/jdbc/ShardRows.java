package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.shard.Gates;
import dev.tao.schema.shard.Position;
import dev.tao.sql.ShardRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The statements on {@code tao_shards}. */
final class ShardRows {
    private static final String COLUMNS = "shard, owner, epoch, stamp, id_tick, gates";

    /** The served shards among those that were locked, and the clock once they all were. */
    record Locked(long clockMicros, Map<Integer, ShardRow> rows) {}

    private record Held(ShardRow row, boolean serves, long clockMicros) {}

    private ShardRows() {}

    static List<ShardRow> served(Sql sql) {
        return sql.list(
                new Query("SELECT " + COLUMNS + " FROM tao_shards WHERE serves = 1 ORDER BY shard"), ShardRows::read);
    }

    static Position position(Sql sql, int shard) {
        return sql.first(
                        new Query("SELECT epoch, stamp FROM tao_shards WHERE shard = ? AND serves = 1", shard),
                        row -> new Position(row.getLong(1), row.getLong(2)))
                .orElseThrow(() -> sql.notServed(shard));
    }

    static void requireServed(Sql sql, Set<Integer> shards) {
        Set<Integer> missing = new HashSet<>(shards);
        served(sql).forEach(row -> missing.remove(row.shard()));
        if (!missing.isEmpty()) {
            throw sql.notServed(Collections.min(missing));
        }
    }

    static Locked lock(Sql sql, Set<Integer> shards, boolean skipLocked) {
        List<Held> held = Bulk.lock(
                sql,
                Table.SHARDS,
                COLUMNS + ", serves, " + sql.dialect.clock(),
                shards.stream().map(shard -> Bulk.row(shard)).toList(),
                skipLocked,
                row -> new Held(read(row), row.getBoolean(7), row.getLong(8)));
        return new Locked(
                held.stream().mapToLong(Held::clockMicros).max().orElseGet(sql::clockMicros),
                held.stream()
                        .filter(Held::serves)
                        .map(Held::row)
                        .collect(Collectors.toUnmodifiableMap(ShardRow::shard, row -> row)));
    }

    static void write(Sql sql, List<ShardRow> rows) {
        Bulk.upsert(
                sql,
                Table.SHARDS,
                rows.stream()
                        .map(row -> Bulk.row(
                                row.shard(),
                                row.owner(),
                                row.position().epoch(),
                                row.position().stamp(),
                                row.idTick(),
                                ByteWriter.encode(row.gates()::write)))
                        .toList());
    }

    private static ShardRow read(ResultSet row) throws SQLException {
        return new ShardRow(
                row.getInt(1),
                row.getLong(2),
                new Position(row.getLong(3), row.getLong(4)),
                row.getLong(5),
                Gates.read(new ByteReader(Sql.blob(row, 6))));
    }
}
