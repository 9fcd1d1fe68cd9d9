package dev.tao.sql.jdbc;

import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/**
 * A row of {@code tao_log}.
 *
 * @param requests while the shard is leaving, the request ids that the commit stored, so that the move finds them too
 */
record LogRow(LogEntry entry, List<RequestId> requests) {
    static LogRow read(Blob data) {
        var in = new ByteReader(data);
        return new LogRow(LogEntry.read(in), in.hasMore() ? in.list(RequestId::read) : List.of());
    }

    Object[] columns() {
        Blob data = ByteWriter.encode(out -> {
            entry.write(out);
            if (!requests.isEmpty()) {
                out.list(requests, RequestId::write);
            }
        });
        return BulkStatements.row(entry.shard(), entry.position().stamp(), data.size(), data);
    }
}
