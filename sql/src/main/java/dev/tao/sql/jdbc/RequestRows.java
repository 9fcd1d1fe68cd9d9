package dev.tao.sql.jdbc;

import dev.tao.protocol.write.RequestId;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Reads and encodes the rows of {@code tao_requests}. */
final class RequestRows {
    /** The first byte of a stored result. In format 1 that was the outcome, which is never this. */
    private static final int RESULT_MARK = 0xff;

    private RequestRows() {}

    static Object[] key(IdempotencyRecord.Id id) {
        return BulkStatements.row(
                id.shard(),
                id.request().high(),
                id.request().low(),
                id.request().chosenByCaller());
    }

    static Object[] columns(IdempotencyRecord record, long nowMicros) {
        RequestId request = record.id().request();
        long expires = nowMicros + TimeUnit.MICROSECONDS.convert(request.keptFor());
        Blob data =
                ByteWriter.encode(out -> out.u8(RESULT_MARK).raw(record.result().array()));
        return BulkStatements.row(
                record.id().shard(),
                request.high(),
                request.low(),
                request.chosenByCaller(),
                expires,
                record.fingerprint(),
                data.size(),
                data);
    }

    static Set<IdempotencyRecord.Id> storedAmong(SqlRunner sql, Collection<IdempotencyRecord.Id> ids) {
        return new HashSet<>(BulkStatements.select(
                sql,
                Table.REQUESTS,
                "shard, id_high, id_low, by_caller",
                ids.stream().map(RequestRows::key).toList(),
                row -> new IdempotencyRecord.Id(
                        row.getInt(1), new RequestId(row.getLong(2), row.getLong(3), row.getBoolean(4)))));
    }

    /** Returns a record with its bytes as they are stored, which {@link #resultIn} decodes. */
    static Optional<IdempotencyRecord> find(SqlRunner sql, IdempotencyRecord.Id id) {
        return BulkStatements.select(
                        sql,
                        Table.REQUESTS,
                        "fingerprint, data",
                        List.<Object[]>of(key(id)),
                        row -> new IdempotencyRecord(id, row.getLong(1), SqlRunner.blob(row, 2)))
                .stream()
                .findFirst();
    }

    /** Returns empty for a record of format 1 that says nothing of its write. */
    static Optional<Blob> resultIn(Blob stored, int shardCount) {
        var in = new ByteReader(stored);
        return in.u8() == RESULT_MARK
                ? Optional.of(in.raw(stored.size() - 1))
                : Format1Converter.result(stored, shardCount);
    }

    static void delete(SqlRunner sql, IdempotencyRecord.Id id) {
        BulkStatements.delete(sql, Table.REQUESTS, List.<Object[]>of(key(id)));
    }
}
