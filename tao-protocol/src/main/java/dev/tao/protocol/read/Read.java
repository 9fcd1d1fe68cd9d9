package dev.tao.protocol.read;

import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A question that one shard answers at one stamp. */
public sealed interface Read {
    /** The object, or the list. */
    Key key();

    void write(ByteWriter out);

    /** One object, answered by {@link Answer.Objects}. The key's type may be {@link Key#ANY_TYPE}. */
    record Get(Key key) implements Read {
        @Override
        public void write(ByteWriter out) {
            out.u8(0).varint(key.id()).varint(key.type());
        }
    }

    /** A list's length and one page of it, answered by {@link Answer.Edges}. A limit of 0 asks for the length alone. */
    record Range(Key key, Window window) implements Read {
        @Override
        public void write(ByteWriter out) {
            window.write(out.u8(1).varint(key.id()).varint(key.type()));
        }
    }

    /** The edges of a list to some distinct ids, as a page, answered by {@link Answer.Edges}. */
    record Members(Key key, Window window, List<Long> id2s) implements Read {
        @Override
        public void write(ByteWriter out) {
            window.write(out.u8(2).varint(key.id()).varint(key.type()));
            out.list(id2s, (id2, to) -> to.varint(id2));
        }
    }

    static Read read(ByteReader in) {
        int kind = in.u8();
        Key key = Key.of(in.natural(), in.small());
        return switch (kind) {
            case 0 -> new Get(key);
            case 1 -> new Range(key, Window.read(in));
            case 2 -> new Members(key, Window.read(in), readIds(in));
            default -> throw new MalformedException("no read is numbered " + kind);
        };
    }

    private static List<Long> readIds(ByteReader in) {
        int count = in.small();
        if (count > Limits.ASSOC_GET_IDS) {
            throw new MalformedException("a read names more than " + Limits.ASSOC_GET_IDS + " ids");
        }
        if (count == 1) {
            return List.of(in.natural());
        }
        Set<Long> ids = new LinkedHashSet<>();
        for (int i = 0; i < count; i++) {
            ids.add(in.natural());
        }
        return List.copyOf(ids);
    }
}
