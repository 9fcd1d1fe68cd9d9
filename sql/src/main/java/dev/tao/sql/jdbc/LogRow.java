package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import java.util.List;

/**
 * A row of {@code tao_log}.
 *
 * @param requests while the shard is leaving, the request ids that the commit stored, so that the move finds them too
 * @param records the idempotency records that are kept here and not in {@code tao_requests}
 */
record LogRow(LogEntry entry, List<RequestId> requests, List<IdempotencyRecord> records) {
    static LogRow read(Blob data) {
        var in = new ByteReader(data);
        LogEntry entry = LogEntry.read(in);
        return new LogRow(
                entry,
                in.hasMore() ? in.list(RequestId::read) : List.of(),
                in.hasMore()
                        ? in.list(from -> new IdempotencyRecord(
                                new IdempotencyRecord.Id(entry.shard(), RequestId.read(from)), 0, from.blob()))
                        : List.of());
    }

    Object[] columns() {
        var out = new ByteWriter(256);
        entry.write(out);
        if (!requests.isEmpty() || !records.isEmpty()) {
            out.list(requests, RequestId::write);
        }
        if (!records.isEmpty()) {
            out.list(records, (record, to) -> {
                record.id().request().write(to);
                to.blob(record.result());
            });
        }
        Blob data = Blob.wrap(out.toArray());
        return BulkStatements.row(entry.shard(), entry.position().stamp(), data.size(), data);
    }
}
