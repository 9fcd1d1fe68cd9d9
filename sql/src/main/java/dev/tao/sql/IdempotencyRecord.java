package dev.tao.sql;

import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;

/**
 * The remembered result of a write, for answering its retries. It is kept for {@link RequestId#keptFor}.
 *
 * @param result an encoded {@link WriteResult}
 */
public record IdempotencyRecord(Id id, long fingerprint, Blob result) {
    /** A request id is unique within a shard. */
    public record Id(int shard, RequestId request) {}
}
