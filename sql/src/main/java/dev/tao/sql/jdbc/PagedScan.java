package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.LogPage;
import java.util.List;
import java.util.function.Consumer;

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

    static List<LogRow> logRows(SqlRunner sql, int shard, long afterStamp, int entriesMax) {
        return logPage(sql, shard, afterStamp, Long.MAX_VALUE, entriesMax).rows();
    }

    static void forEachLogRow(SqlRunner sql, int shard, long afterStamp, long upToStamp, Consumer<LogRow> action) {
        for (long after = afterStamp; ; ) {
            Page<LogRow> page = logPage(sql, shard, after, upToStamp, LogPage.ENTRIES_MAX);
            page.rows().forEach(action);
            if (!page.isCut() || page.rows().isEmpty()) {
                return;
            }
            after = page.last().entry().position().stamp();
        }
    }

    private static Page<LogRow> logPage(SqlRunner sql, int shard, long afterStamp, long upToStamp, int entriesMax) {
        var rest = new SqlStatement(
                " FROM " + sql.dialect.byKey(Table.LOG)
                        + " WHERE shard = ? AND stamp > ? AND stamp <= ? ORDER BY stamp",
                shard,
                afterStamp,
                upToStamp);
        return page(sql, Table.LOG, "data", rest, entriesMax, PAGE_BYTES, row -> LogRow.read(SqlRunner.blob(row, 1)));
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
