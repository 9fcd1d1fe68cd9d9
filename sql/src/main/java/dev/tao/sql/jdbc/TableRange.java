package dev.tao.sql.jdbc;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one shard's table past a key, as raw columns in the table's order.
 *
 * @param after the key without the shard; empty for the table's start
 */
record TableRange(int shard, Table table, List<Long> after) {
    private static final int ROWS_MAX = 1000;
    private static final int BYTES_MAX = 1 << 20;

    /** Returns the range at a cursor. An empty cursor, or one that names no table of the pass, starts the pass. */
    static TableRange at(int shard, List<Table> pass, Blob cursor) {
        var in = new ByteReader(cursor);
        int number = in.hasMore() ? in.small() : -1;
        for (Table table : pass) {
            if (numberOf(table) == number) {
                return new TableRange(shard, table, in.list(ByteReader::signed));
            }
        }
        return new TableRange(shard, pass.get(0), List.of());
    }

    /** Returns the cursor that follows a page of this range, or null at the end of the pass. */
    @Nullable
    Blob next(List<Table> pass, PagedScan.Page<Object[]> page) {
        int index = pass.indexOf(table) + (page.isCut() ? 0 : 1);
        List<Long> key = page.isCut() ? lastKey(page) : List.of();
        return index == pass.size()
                ? null
                : ByteWriter.encode(
                        out -> out.varint(numberOf(pass.get(index))).list(key, (part, to) -> to.signed(part)));
    }

    /** Returns the number by which a stored cursor names a table. */
    private static int numberOf(Table table) {
        return switch (table) {
            case OBJECTS -> 0;
            case ASSOCS -> 1;
            case COUNTS -> 2;
            case TOMBSTONES -> 3;
            case REQUESTS -> 4;
            case LOG -> 5;
            case OUTBOX -> 6;
            default -> throw new IllegalArgumentException("a move does not copy " + table);
        };
    }

    PagedScan.Page<Object[]> rows(SqlRunner sql) {
        return page(sql, table.columns());
    }

    PagedScan.Page<Object[]> keys(SqlRunner sql) {
        return page(sql, table.keyColumns());
    }

    /** The rows that have some keys. */
    static List<Object[]> find(SqlRunner sql, Table table, List<Object[]> keys) {
        return BulkStatements.select(sql, table, String.join(", ", table.columns()), keys, reader(table.columns()));
    }

    /**
     * Writes the rows of another database's page that are missing or different here, and returns how many there were.
     */
    int add(SqlRunner sql, PagedScan.Page<Object[]> page) {
        Set<List<Object>> present = find(
                        sql, table, page.rows().stream().map(this::keyOf).toList())
                .stream()
                .map(List::of)
                .collect(Collectors.toSet());
        List<Object[]> wrong = page.rows().stream()
                .filter(row -> !present.contains(List.of(row)))
                .toList();
        BulkStatements.upsert(sql, table, wrong);
        return wrong.size();
    }

    /** Deletes the rows that another database's page of the range lacks, and returns how many there were. */
    int removeAllBut(SqlRunner sql, PagedScan.Page<Object[]> page) {
        SqlStatement query = new SqlStatement("SELECT " + String.join(", ", table.keyColumns())).add(from(sql));
        if (page.isCut()) {
            query.add(" AND ")
                    .add(sql.dialect.compare(
                            table.keyInShard(), "<=", lastKey(page).toArray()));
        }
        Set<List<Object>> kept =
                page.rows().stream().map(row -> List.of(keyOf(row))).collect(Collectors.toSet());
        List<Object[]> extra = sql.list(query, reader(table.keyColumns())).stream()
                .filter(key -> !kept.contains(List.of(key)))
                .toList();
        BulkStatements.delete(sql, table, extra);
        return extra.size();
    }

    private PagedScan.Page<Object[]> page(SqlRunner sql, List<String> columns) {

        return PagedScan.page(
                sql,
                table,
                String.join(", ", columns),
                from(sql).add(" ORDER BY " + String.join(", ", table.keyInShard())),
                ROWS_MAX,
                BYTES_MAX,
                reader(columns));
    }

    private SqlStatement from(SqlRunner sql) {
        var query = new SqlStatement(" FROM " + sql.dialect.byKey(table) + " WHERE shard = ?", shard);
        return after.isEmpty()
                ? query
                : query.add(" AND ").add(sql.dialect.compare(table.keyInShard(), ">", after.toArray()));
    }

    private Object[] keyOf(Object[] row) {
        return Arrays.copyOf(row, table.keyColumns().size());
    }

    private List<Long> lastKey(PagedScan.Page<Object[]> page) {
        return Stream.of(keyOf(page.last())).skip(1).map(SqlStatement::toLong).toList();
    }

    static SqlRunner.RowReader<Object[]> reader(List<String> columns) {
        return row -> {
            Object[] values = new Object[columns.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = columns.get(i).equals("data") ? SqlRunner.blob(row, i + 1) : (Object) row.getLong(i + 1);
            }
            return values;
        };
    }
}
