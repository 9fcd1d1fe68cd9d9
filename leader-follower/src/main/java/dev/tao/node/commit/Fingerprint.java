package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.OptionalLong;

/**
 * The hash that is stored with an idempotency key, to tell a retry from another write under the same key. Keys outlive an
 * upgrade, so it is always the hash of the write as format 1 encoded it.
 */
final class Fingerprint {
    private static final int ERASE_JOB = 0;
    private static final int PURGE_JOB = 2;
    private static final int RESEND_JOB = 3;
    private static final ObjectKey NO_SUBJECT = new ObjectKey(0, 0);

    /** A new job's horizon, cutoff, phase, shard, cursor (three numbers), awaited stamp and row count, all zero. */
    private static final int JOB_PROGRESS_BYTES = 9;

    private Fingerprint() {}

    static long of(Write write, Cluster cluster) {
        return new ByteReader(
                        ByteWriter.encode(inFormat1(write, cluster)::write).sha256())
                .i64();
    }

    /** Format 1 started a job with an ordinary write of the job's row. Other writes are encoded as they were, or are newer. */
    private static Write inFormat1(Write write, Cluster cluster) {
        Schema schema = cluster.schema();
        if (write instanceof Write.Erase erase && erase.shared() == null) {
            return new Write.Transaction(ErasureRows.begin(cluster, erase, jobFields(schema, ERASE_JOB, erase.key())));
        }
        if (write instanceof Write.PurgeTombstones purge) {
            return putJob(schema, PURGE_JOB, purge.jobNumber());
        }
        return write instanceof Write.ResendAll ? putJob(schema, RESEND_JOB, 0) : write;
    }

    private static Write putJob(Schema schema, int kind, long number) {
        return new Write.Put(
                new EdgeKey(0, SystemTypes.JOBS, number),
                OptionalLong.empty(),
                jobFields(schema, kind, NO_SUBJECT),
                Condition.NONE);
    }

    private static Blob jobFields(Schema schema, int kind, ObjectKey subject) {
        var out = new ByteWriter();
        subject.write(out.u8(kind));
        out.raw(new byte[JOB_PROGRESS_BYTES]);
        return FieldCodec.encode(schema.type(SystemTypes.JOBS), Fields.of(SystemTypes.DATA, out.toArray()));
    }
}
