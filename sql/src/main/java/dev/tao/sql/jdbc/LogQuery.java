package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.bytes.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads a page of a shard's log, and the shard's position, from one snapshot. */
final class LogQuery {
    /** A replica or a consumer that keeps up lacks only a few entries, and those take one statement. */
    private static final int FEW_ENTRIES = 32;

    /** So many entries of this size fit in a page. */
    private static final int ENTRY_BYTES_MAX = PagedScan.PAGE_BYTES / FEW_ENTRIES;

    /** Either the shard's row, or an entry, whose data is empty if it is too large. */
    private record Line(boolean isHead, long epoch, long stamp, Blob data) {
        static Line read(ResultSet row) throws SQLException {
            return new Line(row.getInt(1) == 0, row.getLong(2), row.getLong(3), SqlRunner.blob(row, 4));
        }
    }

    private LogQuery() {}

    /** {@code head} was just read. Usually the caller is there already, and nothing more is. */
    static LogPage page(SqlRunner sql, int shard, Position head, long afterStamp, int entriesMax) {
        if (afterStamp >= head.stamp()) {
            return new LogPage(head, List.of());
        }
        return fewSmallEntries(sql, shard, afterStamp, entriesMax)
                .orElseGet(() -> sql.inSnapshot(() -> new LogPage(
                        ShardRows.head(sql, shard).position(),
                        PagedScan.logRows(sql, shard, afterStamp, entriesMax).stream()
                                .map(LogRow::entry)
                                .toList())));
    }

    /** Returns nothing if the page has more entries, or larger ones. */
    private static Optional<LogPage> fewSmallEntries(SqlRunner sql, int shard, long afterStamp, int entriesMax) {
        int limit = Math.min(entriesMax, FEW_ENTRIES);
        List<Line> lines = sql.list(
                new SqlStatement(
                                "SELECT 0, epoch, stamp, NULL FROM tao_shards WHERE shard = ? AND " + ShardRows.SERVES,
                                shard)
                        .add(
                                sql.dialect.unionAll() + "SELECT 1, 0, stamp, CASE WHEN size <= ? THEN data END FROM "
                                        + sql.dialect.byKey(Table.LOG)
                                        + " WHERE shard = ? AND stamp > ? ORDER BY stamp LIMIT ?)",
                                ENTRY_BYTES_MAX,
                                shard,
                                afterStamp,
                                limit),
                Line::read);
        Line head = lines.stream().filter(Line::isHead).findFirst().orElseThrow(() -> sql.notServed(shard));
        lines.remove(head);
        lines.sort(Comparator.comparingLong(Line::stamp));
        boolean isCutShort = limit < entriesMax && lines.size() == limit;
        if (isCutShort || lines.stream().anyMatch(line -> line.data().size() == 0)) {
            return Optional.empty();
        }
        return Optional.of(new LogPage(
                new Position(head.epoch(), head.stamp()),
                lines.stream().map(line -> LogRow.read(line.data()).entry()).toList()));
    }
}
