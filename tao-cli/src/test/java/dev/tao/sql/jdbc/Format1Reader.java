package dev.tao.sql.jdbc;

import dev.tao.protocol.Limits;
import dev.tao.protocol.job.Cascade;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.Numbered;
import dev.tao.schema.bytes.UnknownFields;
import dev.tao.sql.MoveState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads format 1 into today's values, sharing no code with {@link Format1Converter}. It refuses what no release wrote. */
final class Format1Reader {
    static final int SHARDS = 32;
    /** How many phases each kind of job had. */
    private static final List<Integer> PHASES = List.of(6, 6, 10, 9);
    /** The field of a job's row, as its number and its kind of value. */
    private static final int JOB_FIELD = 6;

    private static final int INVERSE_DONE = 1;
    private static final int INVERSE_PENDING = 2;

    record OldSchema(int version, Set<Integer> filling, List<Type> types) {}

    private Format1Reader() {}

    static Gates gates(ByteReader in) {
        return new Gates(
                in.small(),
                in.natural(),
                in.natural(),
                in.natural(),
                in.natural(),
                bool(in),
                0,
                false,
                0,
                0,
                UnknownFields.NONE);
    }

    static MoveState moveState(ByteReader in) {
        return new MoveState(
                MoveState.State.LEAVING,
                in.small(),
                new MoveState.Move(in.i64(), in.small(), in.natural(), in.natural()),
                new MoveState.Progress(in.blob(), in.natural(), in.natural()));
    }

    static List<DerivedRow> outbox(ByteReader in) {
        return in.list(from -> new DerivedRow(DerivedRow.Kind.INVERSE, Key.read(from), Row.read(from)));
    }

    static WriteResult result(ByteReader in) {
        int outcome = in.u8();
        if (outcome != Outcome.COMMITTED.number()) {
            return step(outcome, in);
        }
        List<WriteResult> steps = in.list(from -> step(from.u8(), from));
        require(!steps.isEmpty() && steps.size() <= Limits.TRANSACTION_OPS);
        return WriteResult.committed(steps);
    }

    /** The phase, which was an index and is now a name, is left empty. */
    static JobState job(ByteReader fields) {
        require(fields.u8() == JOB_FIELD);
        var in = new ByteReader(fields.blob());
        int kind = in.u8();
        Key subject = Key.read(in);
        long horizon = in.natural();
        long cutoff = in.natural();
        require(kind < PHASES.size() && in.small() < PHASES.get(kind));
        return new JobState(
                Numbered.find(List.of(JobState.Kind.values()), kind),
                new JobState.Subject(subject.id(), subject.type(), null),
                horizon,
                cutoff,
                new JobState.Progress("", in.small(), ScanCursor.read(in), in.natural()),
                in.natural(),
                Cascade.NONE,
                List.of());
    }

    static OldSchema schema(ByteReader in) {
        int version = in.small();
        Set<Integer> filling = Set.copyOf(in.list(ByteReader::small));
        List<Type> types = new ArrayList<>();
        for (int number = 1, last = in.small(); number <= last; number++) {
            String name = name(in);
            List<Field> fields = in.list(Format1Reader::field);
            int lastField = in.small();
            // The retired fields and the arena.
            in.list(Format1Reader::field);
            in.u8();
            types.add(
                    bool(in)
                            ? new AssocType(number, name, name(in), name(in), in.small(), in.small(), fields, lastField)
                            : new ObjectType(number, name, fields, lastField));
        }
        return new OldSchema(version, filling, types);
    }

    private static WriteResult step(int number, ByteReader in) {
        require(number <= Outcome.PURGED_MEANWHILE.number()
                && number != Outcome.COMMITTED.number()
                && number != Outcome.FUTURE_TICKET.number());
        Key key = Key.read(in);
        Row row = bool(in) ? Row.read(in) : null;
        long stamp = in.natural();
        int inverse = in.u8();
        long inverseStamp = in.natural();
        DerivedStamps derived = DerivedStamps.NONE;
        if (inverse != 0) {
            require(key instanceof EdgeKey && inverse <= INVERSE_PENDING);
            int shard = (int) (((EdgeKey) key).id2() % SHARDS);
            derived = inverse == INVERSE_DONE
                    ? new DerivedStamps(List.of(new DerivedStamps.ShardStamp(shard, inverseStamp)), List.of())
                    : DerivedStamps.pendingOn(List.of(shard));
        }
        return new WriteResult(
                Numbered.find(List.of(Outcome.values()), number),
                key.equals(new ObjectKey(0, 0)) ? null : key,
                row,
                stamp,
                derived,
                List.of(),
                WriteResult.Whole.NONE);
    }

    private static Field field(ByteReader in) {
        int number = in.small();
        String name = name(in);
        FieldType type = Numbered.find(List.of(FieldType.values()), in.u8());
        require(type != null);
        return new Field(number, name, type, bool(in) ? value(type, in) : null);
    }

    private static Object value(FieldType type, ByteReader in) {
        return switch (type) {
            case STRING -> in.string();
            case INT -> in.signed();
            case ID -> in.natural();
            case FLOAT -> Double.longBitsToDouble(in.i64());
            case BOOL -> bool(in);
            case BYTES -> in.blob().array();
            case TIME -> Instant.ofEpochMilli(in.signed());
        };
    }

    private static String name(ByteReader in) {
        String name = in.string();
        require(!name.isEmpty());
        return name;
    }

    private static boolean bool(ByteReader in) {
        int value = in.u8();
        require(value <= 1);
        return value == 1;
    }

    private static void require(boolean wasWritten) {
        if (!wasWritten) {
            throw new MalformedException("no release wrote this");
        }
    }
}
