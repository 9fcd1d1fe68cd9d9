package dev.tao.sql.jdbc;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Records the age of log entries on a shard whose stamps are ahead of the clock, as they are after a clock jumps
 * forward and back. Such a stamp does not tell an entry's age, so once an hour a mark records the shard's stamp and the
 * time.
 */
final class LogMarks {
    private static final long PERIOD_MICROS = TimeUnit.HOURS.toMicros(1);

    private LogMarks() {}

    static void add(SqlRunner sql, long nowMicros) {
        List<Object[]> due = sql.list(
                new SqlStatement(
                        "SELECT shard, stamp FROM tao_shards s WHERE stamp > ? AND NOT EXISTS (SELECT 1 FROM tao_log_marks m"
                                + " WHERE m.shard = s.shard AND (m.marked > ? OR m.stamp = s.stamp))",
                        nowMicros + PERIOD_MICROS,
                        nowMicros - PERIOD_MICROS),
                row -> BulkStatements.row(row.getInt(1), row.getLong(2), nowMicros));
        BulkStatements.upsert(sql, Table.LOG_MARKS, due);
    }

    /** For each shard that was marked before a time, the last stamp that it had reached by then. */
    static Map<Integer, Long> reachedBefore(SqlRunner sql, long micros) {
        return sql.map(
                new SqlStatement("SELECT shard, MAX(stamp) FROM tao_log_marks WHERE marked < ? GROUP BY shard", micros),
                row -> Map.entry(row.getInt(1), row.getLong(2)));
    }

    static void remove(SqlRunner sql, int shard, long upToStamp) {
        sql.update(new SqlStatement("DELETE FROM tao_log_marks WHERE shard = ? AND stamp <= ?", shard, upToStamp));
    }
}
