package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * The hash that is stored with an idempotency key, to tell a retry from another write under the same key. Keys outlive an
 * upgrade, so it is always the hash of the write as format 1 encoded it.
 */
final class WriteFingerprint {
    private static final int ERASE_JOB = 0;

    /** A new job's horizon, cutoff, phase, shard, cursor (three numbers), awaited stamp and row count, all zero. */
    private static final int JOB_PROGRESS_BYTES = 9;

    private WriteFingerprint() {}

    static long of(Write write, Cluster cluster) {
        return new ByteReader(
                        ByteWriter.encode(inFormat1(write, cluster)::write).sha256())
                .i64();
    }

    /** Format 1 started an erasure with a transaction. Applications' other writes are encoded as they were, or are newer. */
    private static Write inFormat1(Write write, Cluster cluster) {
        if (!(write instanceof Write.Erase erase) || erase.shared() != null) {
            return write;
        }
        var job = new ByteWriter();
        erase.key().write(job.u8(ERASE_JOB));
        Fields fields = Fields.of(
                SystemTypes.DATA, job.raw(new byte[JOB_PROGRESS_BYTES]).toArray());
        Blob encoded = FieldCodec.encode(cluster.schema().type(SystemTypes.JOBS), fields);
        return new Write.Transaction(ErasureRows.begin(cluster, erase, encoded));
    }
}
