package dev.tao.protocol.job;

import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.Numbered;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How far a job has come. It is the data of an edge in {@link SystemTypes#JOBS}.
 *
 * @param subject the object to erase, or the type to fill; it is not kept once the job is done
 * @param horizon the stamp up to which the job applies, once it has fixed one
 * @param cutoff for a purge, the stamp up to which inverses count as delivered
 * @param phase counts the parts of the job; {@code shard} and {@code after} say how far the present one is
 * @param awaited while it waits for the outboxes, the stamp that they must pass
 * @param rows how many it has deleted or sent
 * @param sharedEdges what an erasure was told; with null it deletes them, and began only because no other type had its id
 */
public record JobState(
        Kind kind,
        Key subject,
        long horizon,
        long cutoff,
        int phase,
        int shard,
        Key after,
        long awaited,
        long rows,
        @Nullable SharedEdges sharedEdges) {
    private static final Key NO_SUBJECT = Key.of(0, 0);

    /** One job serves for any number of losses. No type has its number. */
    private static final Key RESEND_KEY = new Key(0, SystemTypes.JOBS, 0);

    public enum Kind implements Numbered {
        ERASE(0),
        FILL_INVERSE(1),
        PURGE_TOMBSTONES(2),
        RESEND(3),
        DROP_MARKERS(4);

        private final int number;

        Kind(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }
    }

    public static JobState start(Kind kind, Key subject) {
        return new JobState(kind, subject, 0, 0, 0, 0, ScanFilter.START, 0, 0, null);
    }

    static JobState erasing(Key object, @Nullable SharedEdges sharedEdges) {
        return new JobState(Kind.ERASE, object, 0, 0, 0, 0, ScanFilter.START, 0, 0, sharedEdges);
    }

    public static JobState start(Kind kind) {
        return start(kind, NO_SUBJECT);
    }

    /** The write that has every half compared with its inverse, from the start even if that is under way. */
    public static Write.Put resendAll(Schema schema) {
        return start(Kind.RESEND).put(schema, RESEND_KEY, OptionalLong.empty(), Condition.NONE);
    }

    public static JobState of(Schema schema, Blob data) {
        var in = new ByteReader(
                FieldCodec.decode(schema.type(SystemTypes.JOBS), data).getBytes(SystemTypes.DATA));
        return new JobState(
                in.numbered(List.of(Kind.values())),
                Key.read(in),
                in.natural(),
                in.natural(),
                in.small(),
                in.small(),
                Key.read(in),
                in.natural(),
                in.natural(),
                in.hasMore() ? in.numbered(List.of(SharedEdges.values())) : null);
    }

    /** The write that stores it. With no time, a job keeps its place in the queue. */
    public Write.Put put(Schema schema, Key job, OptionalLong time, Condition condition) {
        var out = new ByteWriter();
        subject.write(out.numbered(kind));
        after.write(out.varint(horizon).varint(cutoff).varint(phase).varint(shard));
        out.varint(awaited).varint(rows);
        if (sharedEdges != null) {
            out.numbered(sharedEdges);
        }
        Fields fields = Fields.of(SystemTypes.DATA, out.toArray());
        return new Write.Put(job, time, FieldCodec.encode(schema.type(job.type()), fields), condition);
    }

    public JobState nextPhase() {
        return new JobState(kind, subject, horizon, cutoff, phase + 1, 0, ScanFilter.START, 0, rows, sharedEdges);
    }

    public JobState at(int nextShard, Key nextAfter, long moreRows) {
        return new JobState(
                kind, subject, horizon, cutoff, phase, nextShard, nextAfter, awaited, rows + moreRows, sharedEdges);
    }

    public JobState upTo(long stamp) {
        return new JobState(kind, subject, stamp, cutoff, phase, shard, after, awaited, rows, sharedEdges);
    }

    public JobState cuttingOff(long stamp) {
        return new JobState(kind, subject, horizon, stamp, phase, shard, after, awaited, rows, sharedEdges);
    }

    public JobState awaiting(long stamp) {
        return new JobState(kind, subject, horizon, cutoff, phase, shard, after, stamp, rows, sharedEdges);
    }

    public JobState finished() {
        return start(kind).at(0, ScanFilter.START, rows);
    }
}
