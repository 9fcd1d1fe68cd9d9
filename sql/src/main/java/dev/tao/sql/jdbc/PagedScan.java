package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.LogPage;
import java.util.List;

/** Pages through tables of long values, reading first the sizes and then, in the same snapshot, the rows that fit. */
final class PagedScan {

    static final int PAGE_BYTES = 2 << 20;

    /** Some rows, and whether a limit may have kept others out. */
    record Page<T>(List<T> rows, boolean isCut) {
        T last() {
            return rows.get(rows.size() - 1);
        }
    }

    private PagedScan() {}

    static LogPage log(SqlRunner sql, int shard, long afterStamp, int entriesMax) {
        if (afterStamp == Long.MAX_VALUE) {
            return new LogPage(ShardRows.position(sql, shard), List.of());
        }
        return sql.inSnapshot(() -> new LogPage(
                ShardRows.position(sql, shard),
                logRows(sql, shard, afterStamp, entriesMax).stream()
                        .map(LogRow::entry)
                        .toList()));
    }

    static List<LogRow> logRows(SqlRunner sql, int shard, long afterStamp, int entriesMax) {
        var rest = new SqlStatement(
                " FROM " + sql.dialect.byKey(Table.LOG) + " WHERE shard = ? AND stamp > ? ORDER BY stamp",
                shard,
                afterStamp);
        return page(sql, Table.LOG, "data", rest, entriesMax, PAGE_BYTES, row -> LogRow.read(SqlRunner.blob(row, 1)))
                .rows();
    }

    /**
     * Returns the first rows of a query, and at least one if there is any. {@code rest} is its text from FROM to ORDER
     * BY.
     */
    static <T> Page<T> page(
            SqlRunner sql,
            Table table,
            String columns,
            SqlStatement rest,
            int limit,
            int bytesMax,
            SqlRunner.RowReader<T> reader) {
        String sizeColumn = table.valueColumns().contains("size") ? "size" : "0";
        List<Integer> sizes = sql.list(
                new SqlStatement("SELECT " + sizeColumn).add(rest).add(" LIMIT ?", limit), row -> row.getInt(1));
        int count = 0;
        long bytes = 0;
        for (int size : sizes) {
            bytes += size;
            if (count > 0 && bytes > bytesMax) {
                break;
            }
            count++;
        }
        return new Page<>(
                count == 0
                        ? List.of()
                        : sql.list(
                                new SqlStatement("SELECT " + columns).add(rest).add(" LIMIT ?", count), reader),
                count < sizes.size() || count == limit);
    }
}
