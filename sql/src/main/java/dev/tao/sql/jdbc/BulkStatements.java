package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Statements on many rows of one table. Rows go in key order, so that two transactions never wait for each other, and
 * in statements of a few fixed sizes, so that each stays prepared and under every limit of either server.
 */
final class BulkStatements {
    private static final int ROWS_MAX = 256;
    /** Up to here every size has its own statement; above it only multiples of this do. */
    private static final int EXACT_ROWS_MAX = 16;

    private static final int BYTES_MAX = 2 << 20;

    private BulkStatements() {}

    /** Selects the rows whose keys are, or begin with, one of {@code keys}. */
    static <T> List<T> select(
            SqlRunner sql, Table table, String columns, List<Object[]> keys, SqlRunner.RowReader<T> reader) {
        return select(sql, table, columns, keys, "", reader);
    }

    static <T> List<T> lock(
            SqlRunner sql,
            Table table,
            String columns,
            List<Object[]> keys,
            boolean skipLocked,
            SqlRunner.RowReader<T> reader) {
        return select(sql, table, columns, keys, sql.dialect.forUpdate(skipLocked), reader);
    }

    static void insert(SqlRunner sql, Table table, List<Object[]> rows) {
        for (List<Object[]> chunk : chunks(sql, table, rows)) {
            sql.update(new SqlStatement(table.insertInto()).addTuples(chunk));
        }
    }

    static void upsert(SqlRunner sql, Table table, List<Object[]> rows) {
        for (List<Object[]> chunk : chunks(sql, table, rows)) {
            sql.update(new SqlStatement(table.insertInto())
                    .addTuples(chunk)
                    .add(sql.dialect.orUpdate(table.valueColumns())));
        }
    }

    static void delete(SqlRunner sql, Table table, List<Object[]> keys) {
        delete(sql, table, keys, new SqlStatement(""));
    }

    /** {@code condition} is empty or starts with AND. */
    static void delete(SqlRunner sql, Table table, List<Object[]> keys, SqlStatement condition) {
        for (List<Object[]> chunk : chunks(sql, table, keys)) {
            SqlStatement delete = sql.dialect == Dialect.MYSQL && chunk.size() > 1
                    ? deleteByJoin(table, chunk)
                    : new SqlStatement(sql.dialect.deleteFrom(table)).add(where(sql.dialect, table, chunk));
            sql.update(delete.add(condition));
        }
    }

    static Object[] row(Object... values) {
        return values;
    }

    private static <T> List<T> select(
            SqlRunner sql,
            Table table,
            String columns,
            List<Object[]> keys,
            String ending,
            SqlRunner.RowReader<T> reader) {
        List<T> found = new ArrayList<>();
        for (List<Object[]> chunk : chunks(sql, table, keys)) {
            var query = new SqlStatement("SELECT " + columns + " FROM " + sql.dialect.byKey(table));
            found.addAll(sql.list(query.add(where(sql.dialect, table, chunk)).add(ending), reader));
        }
        return found;
    }

    /**
     * Given a list after IN, MySQL and MariaDB scan a small table whatever the hint, and so wait for the rows of other
     * transactions. A join that starts from the keys has to seek. The casts keep 64-bit keys from being compared as doubles.
     */
    private static SqlStatement deleteByJoin(Table table, List<Object[]> keys) {
        List<String> columns = table.keyColumns().subList(0, keys.get(0).length);
        String select = join(columns, "CAST(? AS SIGNED) k_%s", ", ");
        String next = " UNION ALL SELECT " + String.join(",", Collections.nCopies(columns.size(), "CAST(? AS SIGNED)"));
        var query = new SqlStatement("DELETE " + table.sqlName + " FROM (SELECT " + select, keys.get(0));
        keys.subList(1, keys.size()).forEach(key -> query.add(next, key));
        return query.add(") wanted STRAIGHT_JOIN " + Dialect.MYSQL.byKey(table) + " WHERE "
                + join(columns, "%1$s = k_%1$s", " AND "));
    }

    private static String join(List<String> columns, String format, String separator) {
        return columns.stream().map(format::formatted).collect(Collectors.joining(separator));
    }

    private static SqlStatement where(Dialect dialect, Table table, List<Object[]> keys) {
        return where(dialect, table.keyColumns().subList(0, keys.get(0).length), keys);
    }

    static SqlStatement where(Dialect dialect, List<String> columns, List<Object[]> keys) {
        // MariaDB scans the whole table to delete by a list of exactly one tuple.
        if (keys.size() == 1) {
            return new SqlStatement(" WHERE " + String.join(" = ? AND ", columns) + " = ?", keys.get(0));
        }
        return new SqlStatement(" WHERE (" + String.join(", ", columns) + ") IN " + dialect.tuples())
                .addTuples(keys)
                .add(dialect.endTuples());
    }

    private static List<List<Object[]>> chunks(SqlRunner sql, Table table, List<Object[]> rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        List<Object[]> sorted = new ArrayList<>(rows);
        int keyLength = Math.min(table.keyColumns().size(), rows.get(0).length);
        sorted.sort((a, b) -> Arrays.compare(a, 0, keyLength, b, 0, keyLength, BulkStatements::compareKeyParts));
        List<List<Object[]>> chunks = new ArrayList<>();
        for (int start = 0; start < sorted.size(); ) {
            int size = 0;
            for (long bytes = 0; start + size < sorted.size() && size < ROWS_MAX && bytes < BYTES_MAX; size++) {
                Object[] row = sorted.get(start + size);
                bytes += row[row.length - 1] instanceof Blob blob ? blob.size() : 0;
            }
            int end = start + (size <= EXACT_ROWS_MAX || !sql.prepares() ? size : size - size % EXACT_ROWS_MAX);
            chunks.add(sorted.subList(start, end));
            start = end;
        }
        return chunks;
    }

    private static int compareKeyParts(Object a, Object b) {
        return Long.compare(SqlStatement.toLong(a), SqlStatement.toLong(b));
    }
}
