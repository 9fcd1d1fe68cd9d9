package dev.tao.sql.jdbc;

import dev.tao.protocol.write.RequestId;
import dev.tao.sql.TimeRange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Deletes expired log entries, idempotency records and dead nodes. A step finds its last row without locking, and
 * deletes up to there along an index. Commits only add such rows, so they never wait for these locks. Each statement
 * commits by itself.
 */
final class Trimmer {
    private static final int STEP_ROWS = 1_000;
    private static final int STEP_BYTES = 16 << 20;
    private static final Duration DEAD_NODE_KEPT_FOR = Duration.ofMinutes(10);
    private static final Duration REDATED_PAST = Duration.ofHours(1);

    private record Entry(long stamp, int size) {}

    // How far the present sweep has come. Starting over, each step would scan all the rows that InnoDB has yet to
    // purge.
    private int logShard;
    private long requestsExpiry = Long.MIN_VALUE;
    private @Nullable TimeRange sweep;

    /** Returns whether there may be more. */
    boolean step(SqlRunner sql, Duration logKeptFor, TimeRange byOtherClocks) {
        // A sweep uses one time throughout, so that it ends however fast rows expire, and the next sweep reaches the
        // log again.
        TimeRange now = sweep == null ? byOtherClocks.including(sql.clockMicros()) : sweep;
        sweep = now;
        boolean moreRequests = requests(sql, now.earliestMicros()) || redateRequests(sql, now.latestMicros());
        if (log(sql, now.earliestMicros() - TimeUnit.MICROSECONDS.convert(logKeptFor)) || moreRequests) {
            return true;
        }
        sweep = null;
        logShard = 0;
        requestsExpiry = Long.MIN_VALUE;
        LogMarks.add(sql, now.latestMicros());
        deadNodes(sql, Table.NODES, now);
        deadNodes(sql, Table.BEACONS, now);
        return false;
    }

    private boolean log(SqlRunner sql, long before) {
        NavigableMap<Integer, Long> lastOldStamps = new TreeMap<>();
        // The hint gives the oldest entry first. With an ORDER BY, a server may sort each shard's whole log.
        sql.list(
                        new SqlStatement(
                                "SELECT shard FROM tao_shards s WHERE shard >= ? AND (SELECT l.stamp FROM tao_log l"
                                        + sql.dialect.usingKeyOf(Table.LOG) + " WHERE l.shard = s.shard LIMIT 1) < ?",
                                logShard,
                                before),
                        row -> row.getInt(1))
                .forEach(shard -> lastOldStamps.put(shard, before - 1));
        Map<Integer, Long> marked = LogMarks.reachedBefore(sql, before);
        marked.forEach((shard, stamp) -> lastOldStamps.merge(shard, stamp, Math::max));
        int rows = 0;
        long bytes = 0;
        for (Map.Entry<Integer, Long> due : lastOldStamps.tailMap(logShard).entrySet()) {
            int shard = due.getKey();
            logShard = shard;
            var oldest = new SqlStatement(
                    "SELECT stamp, size FROM " + sql.dialect.byKey(Table.LOG)
                            + " WHERE shard = ? AND stamp <= ? ORDER BY stamp LIMIT ?",
                    shard,
                    due.getValue(),
                    STEP_ROWS - rows);
            long last = Long.MIN_VALUE;
            for (Entry entry : sql.list(oldest, row -> new Entry(row.getLong(1), row.getInt(2)))) {
                if (bytes < STEP_BYTES) {
                    last = entry.stamp();
                    bytes += entry.size();
                    rows++;
                }
            }
            sql.update(new SqlStatement(
                    sql.dialect.deleteFrom(Table.LOG) + " WHERE shard = ? AND stamp <= ?", shard, last));
            if (rows == STEP_ROWS || bytes >= STEP_BYTES) {
                return true;
            }
            if (marked.containsKey(shard)) {
                LogMarks.remove(sql, shard, due.getValue());
            }
        }
        logShard = Integer.MAX_VALUE;
        return false;
    }

    /**
     * Brings forward the expiry of records that were stored while a clock was ahead, which would be kept that much
     * longer.
     */
    private static boolean redateRequests(SqlRunner sql, long now) {
        long longest = now + TimeUnit.MICROSECONDS.convert(RequestId.KEPT_FOR_MAX);
        long tooLate = longest + TimeUnit.MICROSECONDS.convert(REDATED_PAST);
        List<Long> expiries = sql.list(
                new SqlStatement(
                        "SELECT expires FROM tao_requests" + sql.dialect.using("tao_requests_by_expiry")
                                + " WHERE expires > ? ORDER BY expires LIMIT ?",
                        tooLate,
                        STEP_ROWS),
                row -> row.getLong(1));
        if (!expiries.isEmpty()) {
            sql.update(new SqlStatement(
                    "UPDATE tao_requests" + sql.dialect.using("tao_requests_by_expiry")
                            + " SET expires = ? WHERE expires > ? AND expires <= ?",
                    tooLate,
                    tooLate,
                    expiries.get(expiries.size() - 1)));
        }
        return expiries.size() == STEP_ROWS;
    }

    /** The records of one commit expire together, so a step can exceed its limit by that many. */
    private boolean requests(SqlRunner sql, long now) {
        String byExpiry = sql.dialect.using("tao_requests_by_expiry");
        Optional<Long> stepEnd = sql.first(
                new SqlStatement(
                        "SELECT expires FROM tao_requests" + byExpiry
                                + " WHERE expires > ? AND expires < ? ORDER BY expires LIMIT 1 OFFSET ?",
                        requestsExpiry,
                        now,
                        STEP_ROWS - 1),
                row -> row.getLong(1));
        sql.update(new SqlStatement(
                sql.dialect.deleteFrom(Table.REQUESTS, byExpiry) + " WHERE expires > ? AND expires <= ?",
                requestsExpiry,
                stepEnd.orElse(now - 1)));
        requestsExpiry = stepEnd.orElse(now - 1);
        return stepEnd.isPresent();
    }

    /** A node that was last seen far in the future, by a clock that has since been corrected, is dead too. */
    private static void deadNodes(SqlRunner sql, Table table, TimeRange now) {
        long kept = TimeUnit.MICROSECONDS.convert(DEAD_NODE_KEPT_FOR);
        var dead = new SqlStatement("seen NOT BETWEEN ? AND ?", now.earliestMicros() - kept, now.latestMicros() + kept);
        List<Object[]> keys = sql.list(
                new SqlStatement("SELECT " + table.keyColumns().get(0) + " FROM " + table.sqlName + " WHERE ")
                        .add(dead),
                row -> BulkStatements.row(row.getLong(1)));
        BulkStatements.delete(sql, table, keys, new SqlStatement(" AND ").add(dead));
    }
}
