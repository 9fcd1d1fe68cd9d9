package dev.tao.protocol.write;

import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/** One change asked of the shard that its key lives on. */
public sealed interface Write {
    int DELIVER = 6;
    int TRANSACTION = 10;
    int GATE = 11;

    Key key();

    /** The encoded fields that it carries. */
    default Blob data() {
        return Blob.EMPTY;
    }

    default Condition condition() {
        return Condition.NONE;
    }

    /** The steps of a transaction; any other write is its own only step. */
    default List<Write> steps() {
        return List.of(this);
    }

    /** The size of all the fields that it carries. */
    default int bytes() {
        return data().size();
    }

    /** How many new ids it needs. */
    default int allocations() {
        return 0;
    }

    void write(ByteWriter out);

    /** Tells a retry from another request under the same id. */
    default long fingerprint() {
        return new ByteReader(ByteWriter.encode(this::write).sha256()).i64();
    }

    /** Creates an object under a new id. The key's id only picks the shard. */
    record Allocate(Key key, Blob data) implements Write {
        @Override
        public int allocations() {
            return 1;
        }

        @Override
        public void write(ByteWriter out) {
            begin(0, key, out).blob(data);
        }
    }

    /** Creates or replaces an object or an edge. With no time, an edge keeps its own or gets the present. */
    record Put(Key key, OptionalLong time, Blob data, Condition condition) implements Write {
        @Override
        public void write(ByteWriter out) {
            begin(1, key, out).bool(time.isPresent());
            time.ifPresent(out::signed);
            condition.write(out.blob(data));
        }
    }

    /** Patches an object that exists. */
    record Update(Key key, Blob data, Condition condition) implements Write {
        @Override
        public void write(ByteWriter out) {
            condition.write(begin(2, key, out).blob(data));
        }
    }

    record Delete(Key key, Condition condition) implements Write {
        @Override
        public void write(ByteWriter out) {
            condition.write(begin(3, key, out));
        }
    }

    record ChangeType(Key key, int toType, Condition condition) implements Write {
        public Key target() {
            return new Key(key.id(), toType, key.id2());
        }

        @Override
        public void write(ByteWriter out) {
            condition.write(begin(4, key, out).varint(toType));
        }
    }

    /** Like a put, but yields to anything that an ordinary write touched, and to an imported edge of a later time.
     *
     * @param begunAt the cluster's highest stamp before the source was opened; a purge since then refuses it. 0 if not known
     */
    record Import(Key key, long time, Blob data, long begunAt) implements Write {
        public Import(Key key, long time, Blob data) {
            this(key, time, data, 0);
        }

        @Override
        public void write(ByteWriter out) {
            begin(5, key, out).signed(time).blob(data).varint(begunAt);
        }
    }

    /**
     * Stores, at one stamp, those of a write's inverses that outrank what is there. Only leaders send it.
     *
     * @param sentStamp the stamp of the outbox row that they come from
     */
    record Deliver(List<KeyedRow> halves, long sentStamp) implements Write {
        @Override
        public Key key() {
            return halves.get(0).key();
        }

        @Override
        public int bytes() {
            return halves.stream().mapToInt(half -> half.row().data().size()).sum();
        }

        @Override
        public void write(ByteWriter out) {
            out.u8(DELIVER).list(halves, KeyedRow::write).varint(sentStamp);
        }
    }

    /** Writes nothing, and fails its transaction unless the condition holds. */
    record Require(Key key, Condition condition) implements Write {
        @Override
        public void write(ByteWriter out) {
            condition.write(begin(9, key, out));
        }
    }

    /** Ordinary writes and requirements on one shard, made in order at one stamp, or not at all. */
    record Transaction(List<Write> steps) implements Write {
        @Override
        public Key key() {
            return steps.get(0).key();
        }

        @Override
        public int bytes() {
            return steps.stream().mapToInt(Write::bytes).sum();
        }

        @Override
        public int allocations() {
            return steps.stream().mapToInt(Write::allocations).sum();
        }

        @Override
        public void write(ByteWriter out) {
            out.u8(TRANSACTION).list(steps, Write::write);
        }
    }

    /** Raises a shard's gates, and moves its clock on. Only leaders send it. */
    record Gate(int shard, Gates gates) implements Write {
        @Override
        public Key key() {
            return Key.of(shard, Key.ANY_TYPE);
        }

        @Override
        public void write(ByteWriter out) {
            gates.write(out.u8(GATE).varint(shard));
        }
    }

    /** Repair: sends an edge's present row or tombstone to its inverse again. */
    record Resend(Key key) implements Write {
        @Override
        public void write(ByteWriter out) {
            begin(7, key, out);
        }
    }

    /** Repair: sets a list's count from its rows. */
    record Recount(Key key) implements Write {
        @Override
        public void write(ByteWriter out) {
            begin(8, key, out);
        }
    }

    static Write read(ByteReader in) {
        int kind = in.u8();
        return switch (kind) {
            case DELIVER -> new Deliver(readSome(in, KeyedRow::read, Integer.MAX_VALUE), in.natural());
            case TRANSACTION -> new Transaction(readSteps(in, Write::readStep));
            case GATE -> new Gate(in.small(), Gates.read(in));
            default -> read(kind, in);
        };
    }

    /** Whether a transaction can hold it. */
    static boolean isStep(Write write) {
        return write instanceof Allocate
                || write instanceof Put
                || write instanceof Update
                || write instanceof Delete
                || write instanceof ChangeType
                || write instanceof Require;
    }

    /** Reads a transaction's steps, or their results. */
    static <T> List<T> readSteps(ByteReader in, Function<ByteReader, T> each) {
        return readSome(in, each, Limits.TRANSACTION_OPS);
    }

    private static <T> List<T> readSome(ByteReader in, Function<ByteReader, T> each, int most) {
        List<T> items = in.list(each);
        if (items.isEmpty() || items.size() > most) {
            throw new MalformedException("a write cannot have " + items.size() + " parts");
        }
        return items;
    }

    private static Write readStep(ByteReader in) {
        Write step = read(in.u8(), in);
        if (!isStep(step)) {
            throw new MalformedException("a transaction holds only ordinary writes and requirements");
        }
        return step;
    }

    private static Write read(int kind, ByteReader in) {
        Key key = Key.read(in);
        return switch (kind) {
            case 0 -> new Allocate(key, in.blob());
            case 1 ->
                new Put(
                        key,
                        in.bool() ? OptionalLong.of(in.signed()) : OptionalLong.empty(),
                        in.blob(),
                        Condition.read(in));
            case 2 -> new Update(key, in.blob(), Condition.read(in));
            case 3 -> new Delete(key, Condition.read(in));
            case 4 -> new ChangeType(key, in.small(), Condition.read(in));
            case 5 -> new Import(key, in.signed(), in.blob(), in.natural());

            case 7 -> new Resend(key);
            case 8 -> new Recount(key);
            case 9 -> new Require(key, Condition.read(in));
            default -> throw new MalformedException("no write is numbered " + kind);
        };
    }

    private static ByteWriter begin(int kind, Key key, ByteWriter out) {
        key.write(out.u8(kind));
        return out;
    }
}
