package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The statements on {@code tao_shards}. */
final class ShardRows {
    /** The condition, checked by every read in its own snapshot, that this database serves the shard. */
    static final String SERVES = "state <= 1";

    /** What {@link #read} reads. */
    static final String COLUMNS = "shard, owner, epoch, stamp, id_tick, state, gates, custody";

    private static final String SELECT_ONE = "SELECT " + COLUMNS + " FROM tao_shards WHERE shard = ?";

    /** The locked rows that exist, and the database's clock once all were locked. */
    record Locked(long clockMicros, List<ShardRow> rows) {}

    private record Held(ShardRow row, long clockMicros) {}

    private ShardRows() {}

    static ShardRow find(SqlRunner sql, int shard) {
        return sql.first(new SqlStatement(SELECT_ONE, shard), ShardRows::read).orElse(ShardRow.absent(shard));
    }

    /** A shard's position, and whether the server that has it may be written. */
    record Head(Position position, boolean isWritable) {}

    static Head head(SqlRunner sql, int shard) {
        return sql.first(
                        new SqlStatement(
                                "SELECT epoch, stamp, " + sql.dialect.readOnly()
                                        + " FROM tao_shards WHERE shard = ? AND " + SERVES,
                                shard),
                        row -> new Head(
                                new Position(row.getLong(1), row.getLong(2)),
                                MysqlSettings.meansWritable(SqlRunner.text(row, 3))))
                .orElseThrow(() -> sql.notServed(shard));
    }

    static void requireServed(SqlRunner sql, int shard) {
        requireServed(sql, Set.of(shard));
    }

    /** The rows of these shards, all of which must be served. */
    static List<ShardRow> requireServed(SqlRunner sql, Set<Integer> shards) {
        List<ShardRow> rows = BulkStatements.select(
                sql,
                Table.SHARDS,
                COLUMNS,
                shards.stream().map(shard -> BulkStatements.row(shard)).toList(),
                ShardRows::read);
        Set<Integer> missing = new HashSet<>(shards);
        rows.stream().filter(row -> row.moveState().serves()).forEach(row -> missing.remove(row.shard()));
        if (!missing.isEmpty()) {
            throw sql.notServed(Collections.min(missing));
        }
        return rows;
    }

    static Locked lock(SqlRunner sql, Set<Integer> shards, boolean skipLocked) {
        List<Held> held = BulkStatements.lock(
                sql,
                Table.SHARDS,
                COLUMNS + ", " + sql.dialect.clock() + ", " + sql.dialect.readOnly(),
                shards.stream().map(shard -> BulkStatements.row(shard)).toList(),
                skipLocked,
                row -> {
                    MysqlSettings.requireWritable(SqlRunner.text(row, 10));
                    return new Held(read(row), row.getLong(9));
                });
        return new Locked(
                held.stream().mapToLong(Held::clockMicros).max().orElseGet(sql::clockMicros),
                held.stream().map(Held::row).toList());
    }

    /** Writes every column but the move state. */
    static void write(SqlRunner sql, List<ShardRow> rows) {
        BulkStatements.upsert(
                sql, Table.SHARDS, rows.stream().map(ShardRows::columnsOf).toList());
    }

    /**
     * Returns an update that locks the shards' rows and changes some. It finds only those that are served, are as in {@code
     * before}, and are on a server that may be written. A new owner always comes with a new epoch.
     */
    static SqlStatement compareAndSet(Dialect dialect, Collection<ShardRow> before, Map<Integer, ShardRow> changed) {
        List<Object[]> expected = new ArrayList<>(before.size());
        List<String> columns = Table.SHARDS.columns();
        Map<String, SqlStatement> cases = new LinkedHashMap<>();
        for (ShardRow row : before) {
            Object[] old = columnsOf(row);
            expected.add(BulkStatements.row(
                    row.shard(), row.position().epoch(), row.position().stamp(), old[old.length - 1]));
            ShardRow after = changed.get(row.shard());
            Object[] next = after == null ? old : columnsOf(after);
            for (int i = 1; i < next.length; i++) {
                if (!next[i].equals(old[i])) {
                    cases.computeIfAbsent(columns.get(i), first -> new SqlStatement(""))
                            .add(" WHEN ? THEN ?", row.shard(), next[i]);
                }
            }
        }
        var update = new SqlStatement("UPDATE " + dialect.byKey(Table.SHARDS) + " SET state = state");
        cases.forEach((column, values) ->
                update.add(", " + column + " = CASE shard").add(values).add(" ELSE " + column + " END"));
        return update.add(BulkStatements.where(dialect, List.of("shard", "epoch", "stamp", "gates"), expected))
                .add(" AND state = ? AND " + dialect.readOnly() + " IN ('0', 'OFF')", MoveState.State.SERVING.number());
    }

    /** Adds a shard's row. There was none to lock, so this fails if another transaction adds it first. */
    static void add(SqlRunner sql, int shard) {
        BulkStatements.insert(sql, Table.SHARDS, List.<Object[]>of(columnsOf(ShardRow.absent(shard))));
    }

    static void writeWithMoveState(SqlRunner sql, ShardRow row) {
        MoveState moveState = row.moveState();
        write(sql, List.of(row));
        sql.update(new SqlStatement(
                "UPDATE tao_shards SET state = ?, custody = ? WHERE shard = ?",
                moveState.state().number(),
                MoveStateCodec.encode(moveState),
                row.shard()));
    }

    static ShardRow read(ResultSet row) throws SQLException {
        return new ShardRow(
                row.getInt(1),
                row.getLong(2),
                new Position(row.getLong(3), row.getLong(4)),
                row.getLong(5),
                Gates.read(new ByteReader(SqlRunner.blob(row, 7))),
                MoveStateCodec.decode(row.getInt(6), SqlRunner.blob(row, 8)));
    }

    /** Refuses to copy or change a shard whose row has a move state or a gate that only a later release can honour. */
    static void requireMovable(SqlRunner sql, int shard) {
        if (sql.first(
                        new SqlStatement(SELECT_ONE, shard),
                        row -> MoveStateCodec.needsLaterRelease(row.getInt(6), SqlRunner.blob(row, 8))
                                || read(row).gates().unknown().anyRequired())
                .orElse(false)) {
            throw TaoException.unavailable(
                    "shard " + shard + " uses features of a newer tao, so this node cannot move it; upgrade tao");
        }
    }

    private static Object[] columnsOf(ShardRow row) {
        return BulkStatements.row(
                row.shard(),
                row.owner(),
                row.position().epoch(),
                row.position().stamp(),
                row.idTick(),
                ByteWriter.encode(row.gates()::write));
    }
}
