package dev.tao.sql.jdbc;

import dev.tao.protocol.write.OutboxMessage;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.OutboxEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and encodes the rows of {@code tao_outbox}. */
final class OutboxRows {
    private OutboxRows() {}

    static Object[] columns(OutboxEntry entry) {
        Blob data = ByteWriter.encode(out -> out.list(entry.messages(), OutboxMessage::write));
        OutboxEntry.Id id = entry.id();
        return BulkStatements.row(
                id.shard(),
                id.stamp(),
                id.token(),
                entry.firstStamp(),
                entry.messages().size(),
                data.size(),
                data);
    }

    static List<OutboxEntry> page(SqlRunner sql, OutboxEntry.Id after, int limit) {
        SqlStatement rest = new SqlStatement(" FROM " + sql.dialect.byKey(Table.OUTBOX) + " WHERE ")
                .add(sql.dialect.compare(Table.OUTBOX.keyColumns(), ">", after.shard(), after.stamp(), after.token()))
                .add(" ORDER BY shard, stamp, token");
        return sql.inSnapshot(() -> read(sql, rest, limit));
    }

    /** Returns one shard's entries past a stamp. */
    static List<OutboxEntry> ofShard(SqlRunner sql, int shard, long stamp, int limit) {
        return read(
                sql,
                new SqlStatement(
                        " FROM " + sql.dialect.byKey(Table.OUTBOX)
                                + " WHERE shard = ? AND stamp > ? ORDER BY stamp, token",
                        shard,
                        stamp),
                limit);
    }

    private static List<OutboxEntry> read(SqlRunner sql, SqlStatement rest, int limit) {
        return PagedScan.page(
                        sql,
                        Table.OUTBOX,
                        "shard, stamp, token, first_stamp, data",
                        rest,
                        limit,
                        PagedScan.PAGE_BYTES,
                        row -> new OutboxEntry(
                                new OutboxEntry.Id(row.getInt(1), row.getLong(2), row.getLong(3)),
                                row.getLong(4),
                                new ByteReader(SqlRunner.blob(row, 5)).list(OutboxMessage::read)))
                .rows();
    }

    /** Returns the entry that covers a shard's write at this stamp. */
    static Optional<OutboxEntry.Id> covering(SqlRunner sql, int shard, long stamp) {
        var next = new SqlStatement(
                "SELECT stamp, token, first_stamp FROM " + sql.dialect.byKey(Table.OUTBOX)
                        + " WHERE shard = ? AND stamp >= ? ORDER BY stamp LIMIT 1",
                shard,
                stamp);
        return sql.first(
                        next,
                        row -> Map.entry(new OutboxEntry.Id(shard, row.getLong(1), row.getLong(2)), row.getLong(3)))
                .filter(idAndFirstStamp -> idAndFirstStamp.getValue() <= stamp)
                .map(Map.Entry::getKey);
    }
}
