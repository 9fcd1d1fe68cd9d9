package dev.tao.protocol.read;

import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;

/** A question that one shard answers at one stamp. To handle reads, switch on {@link #kind} with no default. */
public sealed interface Read {
    /** Each kind's code on the wire, which never changes, and its decoder. */
    enum Kind {
        GET(0, in -> new Get(new ObjectKey(in.natural(), in.small()))),
        RANGE(1, in -> new Range(readList(in), Window.read(in))),
        MEMBERS(2, in -> new Members(readList(in), Window.read(in), readIds(in))),
        GET_ANY(3, in -> new GetAny(new AnyObjectKey(in.natural()))),
        COUNT(4, in -> new Count(readList(in)));

        private static final Kind[] ALL = values();

        private final int code;

        @SuppressWarnings("ImmutableEnumChecker") // The decoders have no state.
        private final Function<ByteReader, Read> decoder;

        Kind(int code, Function<ByteReader, Read> decoder) {
            this.code = code;
            this.decoder = decoder;
        }
    }

    Kind kind();

    GraphKey key();

    /**
     * Checks the read against the schema, and returns it with its page cut to the type's limit, or to {@code
     * limitAtLeast} if that is more.
     */
    Read checked(Schema schema, int limitAtLeast);

    void write(ByteWriter out);

    /** One object, answered by {@link Answer.Objects}. */
    record Get(ObjectKey key) implements Read {
        @Override
        public Kind kind() {
            return Kind.GET;
        }

        @Override
        public Read checked(Schema schema, int limitAtLeast) {
            key.typeIn(schema);
            schema.requireFilled(key.type());
            return this;
        }

        @Override
        public void write(ByteWriter out) {
            out.u8(kind().code).varint(key.id()).varint(key.type());
        }
    }

    /** The objects of any declared type that have an id, answered by {@link Answer.Objects}. */
    record GetAny(AnyObjectKey key) implements Read {
        @Override
        public Kind kind() {
            return Kind.GET_ANY;
        }

        @Override
        public Read checked(Schema schema, int limitAtLeast) {
            return this;
        }

        @Override
        public void write(ByteWriter out) {
            out.u8(kind().code).varint(key.id());
        }
    }

    /** A list's length, answered by {@link Answer.Length}. */
    record Count(ListKey key) implements Read {
        @Override
        public Kind kind() {
            return Kind.COUNT;
        }

        @Override
        public Read checked(Schema schema, int limitAtLeast) {
            readableType(key, schema);
            return this;
        }

        @Override
        public void write(ByteWriter out) {
            writeList(kind(), key, out);
        }
    }

    /** One page of a list, and the list's length, answered by {@link Answer.Edges}. */
    record Range(ListKey key, Window window) implements Read {
        @Override
        public Kind kind() {
            return Kind.RANGE;
        }

        @Override
        public Read checked(Schema schema, int limitAtLeast) {
            int limit = Math.max(readableType(key, schema).limit(), limitAtLeast);
            return window.limit() <= limit ? this : new Range(key, window.withLimit(limit));
        }

        @Override
        public void write(ByteWriter out) {
            window.write(writeList(kind(), key, out));
        }
    }

    /** The edges of a list to some distinct ids, as a page, answered by {@link Answer.Edges}. */
    record Members(ListKey key, Window window, List<Long> id2s) implements Read {
        @Override
        public Kind kind() {
            return Kind.MEMBERS;
        }

        @Override
        public Read checked(Schema schema, int limitAtLeast) {
            if (key.type() == SystemTypes.SUMS) {
                for (long id2 : id2s) {
                    int number =
                            schema.type((int) Math.min(id2, Integer.MAX_VALUE)).number();
                    schema.requireFilled(number);
                    if (schema.indexes().get(number) instanceof SumIndex sum) {
                        schema.requireFilled(sum.source().number());
                    }
                }
            }
            int limit = Math.max(readableType(key, schema).limit(), limitAtLeast);
            return window.limit() <= limit ? this : new Members(key, window.withLimit(limit), id2s);
        }

        @Override
        public void write(ByteWriter out) {
            window.write(writeList(kind(), key, out));
            out.list(id2s, (id2, to) -> to.varint(id2));
        }
    }

    static Read read(ByteReader in) {
        int code = in.u8();
        for (Kind kind : Kind.ALL) {
            if (kind.code == code) {
                return kind.decoder.apply(in);
            }
        }
        throw new MalformedException("no read is numbered " + code);
    }

    private static AssocType readableType(ListKey list, Schema schema) {
        schema.requireReadable(list.type());
        return schema.assocType(list.type());
    }

    private static ByteWriter writeList(Kind kind, ListKey list, ByteWriter out) {
        return out.u8(kind.code).varint(list.id()).varint(list.type());
    }

    private static ListKey readList(ByteReader in) {
        return new ListKey(in.natural(), in.small());
    }

    private static List<Long> readIds(ByteReader in) {
        int count = in.small();
        if (count > Limits.ASSOC_GET_IDS) {
            throw new MalformedException("a read names more than " + Limits.ASSOC_GET_IDS + " ids");
        }
        if (count == 1) {
            return List.of(in.natural());
        }
        return List.copyOf(new LinkedHashSet<>(in.items(count, ByteReader::natural)));
    }
}
