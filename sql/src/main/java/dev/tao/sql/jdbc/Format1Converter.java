package dev.tao.sql.jdbc;

import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Converts records from format 1 to format 2. This class alone can read format 1. It spells out format 2 as well, so that
 * it stays right when the codecs change.
 */
final class Format1Converter {
    private static final int FIELD_TYPE_STRING = 0;
    private static final int FIELD_TYPE_FLOAT = 2;
    private static final int FIELD_TYPE_BYTES = 4;
    private static final int OUTCOME_FUTURE_TICKET = 9;
    private static final int OUTCOME_COMMITTED = 11;
    private static final int INVERSE_DONE = 1;
    private static final int INVERSE_PENDING = 2;
    private static final int MESSAGE_INVERSE = 1;
    private static final int CHANGE_HAS_ROW = 1;
    private static final int CHANGE_HAS_OLD_TIME = 2;
    private static final int POSITION_BYTES = 16;

    /** Format 1 stored a phase as an index. These are the names, for erasures, backfills, purges and repairs. */
    private static final List<List<String>> PHASES = Stream.of(
                    "delete_own_edges fix_horizon mark_shards delete_pointing_edges drain drain_again",
                    "raise_schema send_edges send_tombstones drain drain_again open_type",
                    "await_imports begin_purge drain drain_again fix_cutoff pass_cutoff drain_to_cutoff"
                            + " refuse_duplicates delete_tombstones end_purge",
                    "find_ended_purge end_purge fix_horizon pass_horizon drain_to_horizon compare_edges"
                            + " compare_tombstones drain drain_again")
            .map(names -> List.of(names.split(" ")))
            .toList();

    /** A key, whose last part is 0 for an object. */
    private record RawKey(long id, long type, long id2PlusOne) {
        static RawKey read(ByteReader in) {
            return new RawKey(in.varint(), in.varint(), in.varint());
        }

        void write(ByteWriter out) {
            out.varint(id).varint(type).varint(id2PlusOne);
        }
    }

    private Format1Converter() {}

    static Blob schema(Blob old) {
        return convert(old, Format1Converter::schema);
    }

    static Blob gates(Blob old) {
        return convert(old, Format1Converter::gates);
    }

    static Blob moveState(Blob old) {
        return convert(old, Format1Converter::moveState);
    }

    /** Every message of format 1 is an inverse. */
    static Blob outbox(Blob old) {
        List<Blob> messages = new ByteReader(old)
                .list(from -> convert(
                        from,
                        (in, out) -> out.varint(1, MESSAGE_INVERSE)
                                .nested(2, RawKey.read(in)::write)
                                .nested(3, row -> copyRow(in, row, UnaryOperator.identity()))));
        return ByteWriter.encode(out -> out.list(messages, (message, to) -> to.blob(message)));
    }

    /** Returns empty for the refusal of a ticket, which format 1 stored although it says nothing of the write. */
    static Optional<Blob> result(Blob old, int shardCount) {
        return new ByteReader(old).u8() == OUTCOME_FUTURE_TICKET
                ? Optional.empty()
                : Optional.of(ByteWriter.encode(out -> result(new ByteReader(old), out, shardCount)));
    }

    /** A job is the one field of its row. A tombstone has none. */
    static Blob jobFields(Blob old) {
        var in = new ByteReader(old);
        return in.hasMore()
                ? ByteWriter.encode(out -> out.varint(in.varint()).blob(convert(in.blob(), Format1Converter::job)))
                : old;
    }

    /** Converts the jobs among a log entry's changes. */
    static Blob logEntry(Blob old) {
        var in = new ByteReader(old);
        var out = new ByteWriter()
                .varint(in.varint())
                .raw(in.raw(2 * POSITION_BYTES).array());
        int changes = in.small();
        out.varint(changes);
        for (int i = 0; i < changes; i++) {
            out.varint(in.varint());
            RawKey key = RawKey.read(in);
            key.write(out);
            int flags = in.u8();
            out.u8(flags);
            if ((flags & CHANGE_HAS_ROW) != 0) {
                boolean isJob = key.type() == SystemTypes.JOBS || key.type() == SystemTypes.FINISHED_JOBS;
                copyRow(in, out, isJob ? Format1Converter::jobFields : UnaryOperator.identity());
            }
            if ((flags & CHANGE_HAS_OLD_TIME) != 0) {
                out.signed(in.signed());
            }
            out.varint(in.varint());
        }
        // The request ids that may follow are unchanged.
        return Blob.wrap(out.raw(in.raw(old.size() - in.position()).array()).toArray());
    }

    private static void result(ByteReader in, ByteWriter out, int shardCount) {
        int outcome = in.u8();
        if (outcome != OUTCOME_COMMITTED) {
            step(outcome, in, out, shardCount);
            return;
        }
        int steps = in.small();
        out.u8(outcome).varint(steps);
        for (int i = 0; i < steps; i++) {
            step(in.u8(), in, out, shardCount);
        }
    }

    /** Format 1 has the status and stamp of an inverse, whose shard is that of the edge's other end. */
    private static void step(int outcome, ByteReader in, ByteWriter out, int shardCount) {
        if (outcome == OUTCOME_COMMITTED) {
            throw new MalformedException("a transaction cannot hold another");
        }
        out.u8(outcome);
        RawKey key = RawKey.read(in);
        key.write(out);
        boolean hasRow = in.bool();
        out.bool(hasRow);
        if (hasRow) {
            copyRow(in, out, UnaryOperator.identity());
        }
        out.varint(in.varint());
        int status = in.u8();
        long inverseStamp = in.varint();
        List<Long> shard = List.of((key.id2PlusOne() - 1) % shardCount);
        out.list(
                status == INVERSE_DONE ? shard : List.<Long>of(),
                (stored, to) -> to.varint(stored).varint(inverseStamp));
        out.list(status == INVERSE_PENDING ? shard : List.<Long>of(), (pending, to) -> to.varint(pending));
    }

    /** The kind, subject, horizon, cutoff, phase, shard, cursor, awaited stamp and row count. */
    private static void job(ByteReader in, TaggedWriter out) {
        int kind = in.u8();
        RawKey subject = RawKey.read(in);
        long horizon = in.varint();
        long cutoff = in.varint();
        int phase = in.small();
        if (kind >= PHASES.size() || phase >= PHASES.get(kind).size()) {
            throw new MalformedException("no job of kind " + kind + " has a phase " + phase);
        }
        out.varint(1, kind).string(2, PHASES.get(kind).get(phase));
        out.varint(3, subject.id()).varint(4, subject.type()).varint(5, horizon).varint(6, cutoff);
        out.varint(7, in.varint())
                .nested(8, RawKey.read(in)::write)
                .varint(9, in.varint())
                .varint(10, in.varint());
    }

    /** The flags, time, version, origin and fields. */
    private static void copyRow(ByteReader in, ByteWriter out, UnaryOperator<Blob> fields) {
        out.u8(in.u8())
                .signed(in.signed())
                .varint(in.varint())
                .varint(in.varint())
                .blob(fields.apply(in.blob()));
    }

    private static void gates(ByteReader in, TaggedWriter out) {
        for (int tag = 1; tag <= 6; tag++) {
            out.varint(tag, in.varint());
        }
    }

    /** The generation; the move's id, destination, pace and retention; and the cursor, rows and differences. */
    private static void moveState(ByteReader in, TaggedWriter out) {
        out.varint(1, in.varint());
        out.varint(2, in.i64()).varint(3, in.varint()).varint(4, in.varint()).varint(5, in.varint());
        out.blob(6, in.blob()).varint(7, in.varint()).varint(8, in.varint());
    }

    /** The version, the types, and those being filled, which format 1 has before the types. */
    private static void schema(ByteReader in, TaggedWriter out) {
        out.varint(1, in.varint());
        List<Integer> filling = in.list(ByteReader::small);
        list(in, out, 2, Format1Converter::type);
        out.list(3, filling, (type, to) -> to.varint(type));
    }

    /** The name, fields, highest field number, retired fields and arena; and an association's ends, inverse and limit. */
    private static void type(ByteReader in, TaggedWriter out) {
        out.blob(1, in.blob());
        list(in, out, 2, Format1Converter::field);
        out.varint(3, in.varint());
        list(in, out, 4, Format1Converter::field);
        out.varint(5, in.u8());
        if (in.bool()) {
            out.blob(6, in.blob()).blob(7, in.blob()).varint(8, in.varint()).varint(9, in.varint());
        }
    }

    /** The number, name, type and default. */
    private static void field(ByteReader in, TaggedWriter out) {
        out.varint(1, in.varint()).blob(2, in.blob());
        int type = in.u8();
        out.varint(3, type);
        if (in.bool()) {
            out.nested(4, value -> {
                switch (type) {
                    case FIELD_TYPE_STRING, FIELD_TYPE_BYTES -> value.blob(in.blob());
                    case FIELD_TYPE_FLOAT -> value.i64(in.i64());
                    default -> value.varint(in.varint());
                }
            });
        }
    }

    private static void list(ByteReader in, TaggedWriter out, int tag, BiConsumer<ByteReader, TaggedWriter> each) {
        out.list(tag, in.list(from -> convert(from, each)), (item, to) -> to.raw(item.array()));
    }

    private static Blob convert(Blob old, BiConsumer<ByteReader, TaggedWriter> fields) {
        return convert(new ByteReader(old), fields);
    }

    private static Blob convert(ByteReader in, BiConsumer<ByteReader, TaggedWriter> fields) {
        return ByteWriter.encode(out -> {
            var tags = new TaggedWriter(out);
            fields.accept(in, tags);
            tags.end();
        });
    }
}
