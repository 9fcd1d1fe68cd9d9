package dev.tao.protocol.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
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
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a job is to do and how far it has come. It is stored as a tagged record, in an edge of {@link SystemTypes#JOBS}.
 *
 * @param kind null if the kind, or a required field, is one that only a later release knows
 * @param horizon the stamp up to which the job applies, once it has fixed one
 * @param cutoff for a purge, the stamp up to which outbox messages count as delivered; for an erasure, the highest stamp
 *     at which it has erased another object
 * @param rows how many it has deleted or sent
 * @param clashes for the backfill of a unique key, the ids of the objects whose values it has found taken
 */
public record JobState(
        @Nullable Kind kind,
        Subject subject,
        long horizon,
        long cutoff,
        Progress progress,
        long rows,
        Cascade cascade,
        List<Long> clashes) {
    private static final int KIND = 1;
    private static final int PHASE = 2;
    private static final int SUBJECT_ID = 3;
    private static final int SUBJECT_TYPE = 4;
    private static final int HORIZON = 5;
    private static final int CUTOFF = 6;
    private static final int SHARD = 7;
    private static final int AFTER = 8;
    private static final int AWAITED = 9;
    private static final int ROWS = 10;
    private static final int KEEPS_SHARED_EDGES = 11;
    private static final int DELETES_SHARED_EDGES = 12;
    private static final int CASCADE = 13;
    private static final int CLASHES = 14;

    public enum Kind implements Numbered {
        ERASE(0),
        BACKFILL(1),
        PURGE_TOMBSTONES(2),
        ANTI_ENTROPY(3),
        DROP_MARKERS(4),
        CLEAR(5),
        RECLAIM(6),
        /** What an erasure becomes while it works on a {@link Cascade}. */
        CASCADE(7);

        private final int number;

        Kind(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }
    }

    /**
     * The object to erase. A backfill, a clearing and a cascade have only a type. Other jobs, and finished ones, have no subject.
     *
     * @param sharedEdges what the request for the erasure said, if anything. One that said nothing began only if no other
     *     object had its id, and so deletes them.
     */
    public record Subject(long id, int type, @Nullable SharedEdges sharedEdges) {
        private static final Subject NONE = new Subject(0, 0, null);

        public ObjectKey object() {
            return new ObjectKey(id, type);
        }
    }

    /**
     * The job's phase, and its place within that phase.
     *
     * @param phase the phase's name; empty until the job's first step
     * @param after how far a scan of {@code shard} has come
     * @param awaited while the job waits for the outboxes or for intents, the stamp that they must pass
     */
    public record Progress(String phase, int shard, ScanCursor after, long awaited) {
        private static Progress startOf(String phase) {
            return new Progress(phase, 0, ScanCursor.START, 0);
        }
    }

    public static JobState start(Kind kind) {
        return start(kind, Subject.NONE);
    }

    public static JobState backfilling(int type) {
        return start(Kind.BACKFILL, new Subject(0, type, null));
    }

    public static JobState clearing(int type) {
        return start(Kind.CLEAR, new Subject(0, type, null));
    }

    public static JobState erasing(ObjectKey object, @Nullable SharedEdges sharedEdges) {
        return start(Kind.ERASE, new Subject(object.id(), object.type(), sharedEdges));
    }

    private static JobState start(Kind kind, Subject subject) {
        return new JobState(kind, subject, 0, 0, Progress.startOf(""), 0, Cascade.NONE, List.of());
    }

    /** Returns the list of a shard's unfinished jobs. */
    public static ListKey queueOf(int shard) {
        return new ListKey(shard, SystemTypes.JOBS);
    }

    /** Decodes the fields of a job's row. */
    public static JobState of(Schema schema, Blob data) {
        var in = new TaggedReader(
                new ByteReader(
                        FieldCodec.decode(schema.type(SystemTypes.JOBS), data).getBytes(SystemTypes.DATA)),
                CLASHES);
        return new JobState(
                in.unknown().anyRequired() ? null : Numbered.find(List.of(Kind.values()), in.small(KIND)),
                new Subject(
                        in.natural(SUBJECT_ID),
                        in.small(SUBJECT_TYPE),
                        in.bool(KEEPS_SHARED_EDGES)
                                ? SharedEdges.KEEP
                                : in.bool(DELETES_SHARED_EDGES) ? SharedEdges.DELETE : null),
                in.natural(HORIZON),
                in.natural(CUTOFF),
                new Progress(
                        in.string(PHASE),
                        in.small(SHARD),
                        requireNonNullElse(in.nested(AFTER, ScanCursor::read), ScanCursor.START),
                        in.natural(AWAITED)),
                in.natural(ROWS),
                requireNonNullElse(in.nested(CASCADE, Cascade::read), Cascade.NONE),
                in.list(CLASHES, ByteReader::natural));
    }

    /** Returns the write that stores this state. With no time, a job keeps its place in the queue. */
    public Write.Put put(Schema schema, EdgeKey job, OptionalLong time, Condition condition) {
        return new Write.Put(job, time, toFields(schema), condition);
    }

    /** Returns the encoded fields of the job's row. */
    public Blob toFields(Schema schema) {
        ByteWriter out = new TaggedWriter(new ByteWriter())
                .varint(
                        KIND,
                        requireNonNull(kind, "an unknown job is never rewritten")
                                .number())
                .string(PHASE, progress.phase())
                .varint(SUBJECT_ID, subject.id())
                .varint(SUBJECT_TYPE, subject.type())
                .varint(HORIZON, horizon)
                .varint(CUTOFF, cutoff)
                .varint(SHARD, progress.shard())
                .nested(AFTER, progress.after()::write)
                .varint(AWAITED, progress.awaited())
                .varint(ROWS, rows)
                .bool(KEEPS_SHARED_EDGES, subject.sharedEdges() == SharedEdges.KEEP)
                .bool(DELETES_SHARED_EDGES, subject.sharedEdges() == SharedEdges.DELETE)
                .nested(CASCADE, cascade::write)
                .list(CLASHES, clashes, (id, to) -> to.varint(id))
                .end();
        return FieldCodec.encode(schema.type(SystemTypes.JOBS), Fields.of(SystemTypes.DATA, out.toArray()));
    }

    public JobState atStartOf(String phase) {
        return with(Progress.startOf(phase));
    }

    public JobState at(int shard, ScanCursor after) {
        return with(new Progress(progress.phase(), shard, after, progress.awaited()));
    }

    public JobState awaiting(long stamp) {
        return with(new Progress(progress.phase(), progress.shard(), progress.after(), stamp));
    }

    public JobState withHorizon(long stamp) {
        return new JobState(kind, subject, stamp, cutoff, progress, rows, cascade, clashes);
    }

    public JobState withCutoff(long stamp) {
        return new JobState(kind, subject, horizon, stamp, progress, rows, cascade, clashes);
    }

    public JobState plusRows(long more) {
        return new JobState(kind, subject, horizon, cutoff, progress, rows + more, cascade, clashes);
    }

    public JobState withCascade(Cascade next) {
        return new JobState(kind, subject, horizon, cutoff, progress, rows, next, clashes);
    }

    public JobState withGathered(List<Cascade.Target> targets) {
        return withCascade(cascade.withGathered(targets));
    }

    public JobState withClashes(List<Long> ids) {
        return new JobState(kind, subject, horizon, cutoff, progress, rows, cascade, List.copyOf(ids));
    }

    /** Returns the state in which an erasure begins on some objects of a type that refer to those that it has erased. */
    public JobState cascadingTo(int type, Cascade batch) {
        return start(Kind.CASCADE, new Subject(0, type, subject.sharedEdges()))
                .withCascade(batch)
                .withGathered(cascade.gathered())
                .plusRows(rows);
    }

    /** Returns this suspended state with what its cascade has achieved. */
    public JobState after(JobState ended) {
        return withCutoff(Math.max(cutoff, ended.cutoff))
                .withGathered(ended.cascade.gathered())
                .plusRows(ended.rows - rows);
    }

    /** Returns the objects, all of the subject's type, whose edges an erasure or its cascade is deleting. */
    public List<Cascade.Erased> erased() {
        return kind == Kind.CASCADE
                ? cascade.erased()
                : List.of(new Cascade.Erased(subject.id(), horizon, subject.sharedEdges() == SharedEdges.KEEP));
    }

    public boolean isErasure() {
        return kind == Kind.ERASE || kind == Kind.CASCADE;
    }

    /** Returns what messages call the job, which does not say whom it erases. */
    public String describe(Schema schema) {
        if (kind == null) {
            return "a job of a newer tao";
        }
        return switch (kind) {
            case ERASE, CASCADE -> "an erasure";
            case BACKFILL -> "the backfill of " + nameOfType(schema);
            case CLEAR -> "the deletion of " + nameOfType(schema);
            case ANTI_ENTROPY -> "the repair of derived rows";
            case PURGE_TOMBSTONES -> "a purge of tombstones";
            case DROP_MARKERS -> "the deletion of erasures' markers";
            case RECLAIM -> "the deletion of spent tombstones";
        };
    }

    private String nameOfType(Schema schema) {
        return schema.predates(subject.type()) ? "type " + subject.type() : schema.nameOf(subject.type());
    }

    /** Returns what is kept of a finished job, which does not say whom it erased. */
    public JobState finished() {
        return start(requireNonNull(kind)).plusRows(rows);
    }

    private JobState with(Progress next) {
        return new JobState(kind, subject, horizon, cutoff, next, rows, cascade, clashes);
    }
}
