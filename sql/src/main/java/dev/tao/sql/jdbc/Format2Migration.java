package dev.tao.sql.jdbc;

import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Rewrites the rows of a database from format 1 to format 2, after Flyway has added the new tables. It runs in the one
 * transaction that also sets the database's format, so a run that is killed changes nothing. {@link Format1Converter}
 * converts the bytes. The idempotency records can be many millions, so {@link RequestRows} converts each only if a
 * retry reads it.
 */
final class Format2Migration {
    private static final int PAGE_ROWS = 1000;

    private record OldShard(int shard, int state, Blob gates, Blob moveState) {}

    private Format2Migration() {}

    static void rewrite(SqlRunner sql) {
        rewriteCatalog(sql);
        // Shard by shard, so that no statement runs for long.
        sql.list(
                        new SqlStatement("SELECT shard, state, gates, custody FROM tao_shards"),
                        row -> new OldShard(
                                row.getInt(1), row.getInt(2), SqlRunner.blob(row, 3), SqlRunner.blob(row, 4)))
                .forEach(shard -> rewriteShard(sql, shard));
    }

    private static void rewriteCatalog(SqlRunner sql) {
        sql.first(new SqlStatement("SELECT declared FROM tao_catalog WHERE id = 1"), row -> SqlRunner.blob(row, 1))
                .map(Format1Converter::schema)
                .ifPresent(schema -> sql.update(new SqlStatement(
                        "UPDATE tao_catalog SET declared = ? WHERE id = 1",
                        ByteWriter.encode(out -> out.blob(schema)))));
    }

    /** Each kind of row that changes has a step here. */
    private static void rewriteShard(SqlRunner sql, OldShard old) {
        int shard = old.shard();
        Blob moveState = old.moveState().size() == 0 ? Blob.EMPTY : Format1Converter.moveState(old.moveState());
        sql.update(new SqlStatement(
                "UPDATE tao_shards SET gates = ?, custody = ? WHERE shard = ?",
                Format1Converter.gates(old.gates()),
                moveState,
                shard));
        rewriteData(sql, Table.OUTBOX, Format1Converter::outbox, shard);
        rewriteData(sql, Table.ASSOCS, Format1Converter::jobFields, shard, shard, SystemTypes.JOBS);
        rewriteData(sql, Table.ASSOCS, Format1Converter::jobFields, shard, shard, SystemTypes.FINISHED_JOBS);
        // Only a move that is under way replays old log entries. Clients skip the jobs in them.
        if (MoveStateCodec.decode(old.state(), moveState).isDeparting()) {
            rewriteData(sql, Table.LOG, Format1Converter::logEntry, shard);
        }
    }

    /** Rewrites the {@code data} of the rows whose keys start with {@code prefix}, a page at a time. */
    private static void rewriteData(SqlRunner sql, Table table, UnaryOperator<Blob> convert, Object... prefix) {
        List<String> key = table.keyColumns();
        List<String> inner = key.subList(prefix.length, key.size());
        String from = " FROM " + sql.dialect.byKey(table) + " WHERE "
                + String.join(" = ? AND ", key.subList(0, prefix.length)) + " = ?";
        var rest = new SqlStatement(from, prefix);
        while (true) {
            PagedScan.Page<Object[]> page = PagedScan.page(
                    sql,
                    table,
                    String.join(", ", table.columns()),
                    rest.add(" ORDER BY " + String.join(", ", inner)),
                    PAGE_ROWS,
                    PagedScan.PAGE_BYTES,
                    TableRange.reader(table.columns()));
            BulkStatements.upsert(sql, table, changed(page.rows(), convert));
            if (!page.isCut()) {
                return;
            }
            Object[] last = Arrays.copyOfRange(page.last(), prefix.length, key.size());
            rest = new SqlStatement(from + " AND ", prefix).add(sql.dialect.compare(inner, ">", last));
        }
    }

    /** Returns the rows that the conversion changes. Their last two columns are {@code size} and {@code data}. */
    private static List<Object[]> changed(List<Object[]> rows, UnaryOperator<Blob> convert) {
        List<Object[]> changed = new ArrayList<>();
        for (Object[] row : rows) {
            var old = (Blob) row[row.length - 1];
            Blob data = convert.apply(old);
            if (!data.equals(old)) {
                row[row.length - 2] = data.size();
                row[row.length - 1] = data;
                changed.add(row);
            }
        }
        return changed;
    }
}
