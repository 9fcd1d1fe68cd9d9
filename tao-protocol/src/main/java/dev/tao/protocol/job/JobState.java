package dev.tao.protocol.job;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.ScanCursor;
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
        Subject subject,
        long horizon,
        long cutoff,
        int phase,
        int shard,
        ScanCursor after,
        long awaited,
        long rows,
        @Nullable SharedEdges sharedEdges) {
    private static final Subject NO_SUBJECT = new Subject(0, 0);

    /** The id and type of the object to erase. A backfill has only the type, and other jobs have neither. */
    public record Subject(long id, int type) {
        public ObjectKey object() {
            return new ObjectKey(id, type);
        }

        private static Subject of(ObjectKey key) {
            return new Subject(key.id(), key.type());
        }
    }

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

    public static JobState backfilling(int type) {
        return start(Kind.FILL_INVERSE, new Subject(0, type));
    }

    private static JobState start(Kind kind, Subject subject) {
        return new JobState(kind, subject, 0, 0, 0, 0, ScanCursor.START, 0, 0, null);
    }

    public static JobState erasing(ObjectKey object, @Nullable SharedEdges sharedEdges) {
        return new JobState(Kind.ERASE, Subject.of(object), 0, 0, 0, 0, ScanCursor.START, 0, 0, sharedEdges);
    }

    public static JobState start(Kind kind) {
        return start(kind, NO_SUBJECT);
    }

    public static JobState of(Schema schema, Blob data) {
        var in = new ByteReader(
                FieldCodec.decode(schema.type(SystemTypes.JOBS), data).getBytes(SystemTypes.DATA));
        return new JobState(
                in.numbered(List.of(Kind.values())),
                Subject.of(ObjectKey.read(in)),
                in.natural(),
                in.natural(),
                in.small(),
                in.small(),
                ScanCursor.read(in),
                in.natural(),
                in.natural(),
                in.hasMore() ? in.numbered(List.of(SharedEdges.values())) : null);
    }

    /** The write that stores it. With no time, a job keeps its place in the queue. */
    public Write.Put put(Schema schema, EdgeKey job, OptionalLong time, Condition condition) {
        return new Write.Put(job, time, toFields(schema), condition);
    }

    /** Returns the encoded fields of the job's row. */
    public Blob toFields(Schema schema) {
        var out = new ByteWriter();
        subject.object().write(out.numbered(kind));
        after.write(out.varint(horizon).varint(cutoff).varint(phase).varint(shard));
        out.varint(awaited).varint(rows);
        if (sharedEdges != null) {
            out.numbered(sharedEdges);
        }
        Fields fields = Fields.of(SystemTypes.DATA, out.toArray());
        return FieldCodec.encode(schema.type(SystemTypes.JOBS), fields);
    }

    public JobState nextPhase() {
        return new JobState(kind, subject, horizon, cutoff, phase + 1, 0, ScanCursor.START, 0, rows, sharedEdges);
    }

    public JobState at(int nextShard, ScanCursor nextAfter, long moreRows) {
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
        return start(kind).at(0, ScanCursor.START, rows);
    }
}
