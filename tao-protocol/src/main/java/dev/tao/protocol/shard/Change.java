package dev.tao.protocol.shard;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** One item of a log entry. It carries enough for a cache to update its copy without reading the database. */
public sealed interface Change {
    /** About what a change takes when encoded, apart from its fields. */
    int OVERHEAD_BYTES = 64;

    long stamp();

    /** Passes this change to the consumer for its kind. A redacted change goes to neither. */
    void accept(Consumer<OfRow> onRow, Consumer<OfCount> onCount);

    void write(ByteWriter out);

    default int bytes() {
        return OVERHEAD_BYTES;
    }

    /**
     * A row was written or deleted.
     *
     * @param oldTime the time of the live row that it replaced, if there was one
     * @param count for an edge, the length of its list afterwards
     */
    record OfRow(long stamp, Key key, Row row, OptionalLong oldTime, long count) implements Change {
        private static final int FLAG = 1;
        private static final int HAS_OLD_TIME = 2;

        @Override
        public void accept(Consumer<OfRow> onRow, Consumer<OfCount> onCount) {
            onRow.accept(this);
        }

        @Override
        public int bytes() {
            return OVERHEAD_BYTES + row.data().size();
        }

        @Override
        public void write(ByteWriter out) {
            key.write(out.varint(stamp));
            row.write(out.u8(FLAG | (oldTime.isPresent() ? HAS_OLD_TIME : 0)));
            oldTime.ifPresent(out::signed);
            out.varint(count);
        }
    }

    /** A repair set a list's count from its rows. Caches must forget the list. */
    record OfCount(long stamp, ListKey list, long count) implements Change {
        private static final int FLAG = 0;

        @Override
        public void accept(Consumer<OfRow> onRow, Consumer<OfCount> onCount) {
            onCount.accept(this);
        }

        @Override
        public void write(ByteWriter out) {
            list.write(out.varint(stamp));
            out.u8(FLAG).varint(count);
        }
    }

    /** Replaces the change of an erased row in a log that is sent to a client. It is never stored. */
    record Redacted(long stamp, Key key) implements Change {
        private static final int FLAG = 4;

        @Override
        public void accept(Consumer<OfRow> onRow, Consumer<OfCount> onCount) {}

        @Override
        public void write(ByteWriter out) {
            key.write(out.varint(stamp));
            out.u8(FLAG);
        }
    }

    static Change read(ByteReader in) {
        long stamp = in.natural();
        Key key = Key.read(in);
        int flags = in.u8();
        return switch (flags) {
            case OfRow.FLAG -> new OfRow(stamp, key, Row.read(in), OptionalLong.empty(), in.natural());
            case OfRow.FLAG | OfRow.HAS_OLD_TIME ->
                new OfRow(stamp, key, Row.read(in), OptionalLong.of(in.signed()), in.natural());
            case OfCount.FLAG -> new OfCount(stamp, new ListKey(key.id(), key.type()), in.natural());
            case Redacted.FLAG -> new Redacted(stamp, key);
            default -> throw new MalformedException("no change has the flags " + flags);
        };
    }
}
