package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Custody;
import dev.tao.sql.ShardRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The statements on {@code tao_shards}. */
final class ShardRows {
    /** The mark that every read checks in its own snapshot. */
    static final String SERVES = "state <= 1";

    /** What {@link #read} reads. */
    static final String COLUMNS = "shard, owner, epoch, stamp, id_tick, state, gates, custody";

    private static final List<Custody.State> STATES = List.of(Custody.State.values());

    /** The rows that there are among those that were locked, and the clock once they all were. */
    record Locked(long clockMicros, List<ShardRow> rows) {}

    private record Held(ShardRow row, long clockMicros) {}

    private ShardRows() {}

    static ShardRow find(Sql sql, int shard) {
        return sql.first(new Query("SELECT " + COLUMNS + " FROM tao_shards WHERE shard = ?", shard), ShardRows::read)
                .orElse(ShardRow.absent(shard));
    }

    static Position position(Sql sql, int shard) {
        return sql.first(
                        new Query("SELECT epoch, stamp FROM tao_shards WHERE shard = ? AND " + SERVES, shard),
                        row -> new Position(row.getLong(1), row.getLong(2)))
                .orElseThrow(() -> sql.notServed(shard));
    }

    /** The rows of these shards, all of which must be served. */
    static List<ShardRow> requireServed(Sql sql, Set<Integer> shards) {
        List<ShardRow> rows = Bulk.select(
                sql,
                Table.SHARDS,
                COLUMNS,
                shards.stream().map(shard -> Bulk.row(shard)).toList(),
                ShardRows::read);
        Set<Integer> missing = new HashSet<>(shards);
        rows.stream().filter(row -> row.custody().serves()).forEach(row -> missing.remove(row.shard()));
        if (!missing.isEmpty()) {
            throw sql.notServed(Collections.min(missing));
        }
        return rows;
    }

    static Locked lock(Sql sql, Set<Integer> shards, boolean skipLocked) {
        List<Held> held = Bulk.lock(
                sql,
                Table.SHARDS,
                COLUMNS + ", " + sql.dialect.clock() + ", " + sql.dialect.readOnly(),
                shards.stream().map(shard -> Bulk.row(shard)).toList(),
                skipLocked,
                row -> {
                    ServerSettings.requireWritable(NodeRows.text(row, 10));
                    return new Held(read(row), row.getLong(9));
                });
        return new Locked(
                held.stream().mapToLong(Held::clockMicros).max().orElseGet(sql::clockMicros),
                held.stream().map(Held::row).toList());
    }

    /** Leaves their custody as it is. */
    static void write(Sql sql, List<ShardRow> rows) {
        Bulk.upsert(sql, Table.SHARDS, rows.stream().map(ShardRows::columnsOf).toList());
    }

    /** Fails if another transaction adds the row first, since there was none to lock. */
    static void add(Sql sql, int shard) {
        Bulk.insert(sql, Table.SHARDS, List.<Object[]>of(columnsOf(ShardRow.absent(shard))));
    }

    static void writeWithCustody(Sql sql, ShardRow row) {
        Custody custody = row.custody();
        write(sql, List.of(row));
        sql.update(new Query(
                "UPDATE tao_shards SET state = ?, custody = ? WHERE shard = ?",
                STATES.indexOf(custody.state()),
                ByteWriter.encode(out -> out.varint(custody.generation())
                        .i64(custody.move().id())
                        .varint(custody.move().to())
                        .varint(custody.move().rowsPerSecond())
                        .varint(custody.move().keepMs())
                        .blob(custody.progress().cursor())
                        .varint(custody.progress().rows())
                        .varint(custody.progress().differences())
                        .varint(custody.progress().keptMs())),
                row.shard()));
    }

    static ShardRow read(ResultSet row) throws SQLException {
        return new ShardRow(
                row.getInt(1),
                row.getLong(2),
                new Position(row.getLong(3), row.getLong(4)),
                row.getLong(5),
                Gates.read(new ByteReader(Sql.blob(row, 7))),
                custody(STATES.get(row.getInt(6)), new ByteReader(Sql.blob(row, 8))));
    }

    private static Custody custody(Custody.State state, ByteReader in) {
        return in.hasMore()
                ? new Custody(
                        state,
                        in.small(),
                        new Custody.Move(in.i64(), in.small(), in.natural(), in.natural()),
                        new Custody.Progress(in.blob(), in.natural(), in.natural(), in.hasMore() ? in.natural() : 0))
                : Custody.FIRST.in(state);
    }

    private static Object[] columnsOf(ShardRow row) {
        return Bulk.row(
                row.shard(),
                row.owner(),
                row.position().epoch(),
                row.position().stamp(),
                row.idTick(),
                ByteWriter.encode(row.gates()::write));
    }
}
