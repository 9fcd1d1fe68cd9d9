package dev.tao.protocol.shard;

import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import org.jspecify.annotations.Nullable;

/** Names one row: an object, or one direction of an edge. */
public abstract sealed class Key extends GraphKey permits ObjectKey, EdgeKey {
    Key(long id, int type) {
        super(id, type);
    }

    public final int type() {
        return typeIndex();
    }

    /** Returns the row's type. Fails with {@code unknown_type} unless the schema has it, and for this kind of row. */
    public abstract Type typeIn(Schema schema);

    /** Returns the edge in the other direction; null for an object, a one-way edge, or an edge that is its own inverse. */
    public abstract @Nullable EdgeKey inverse(Schema schema);

    public static Key read(ByteReader in) {
        long id = in.natural();
        int type = in.small();
        long id2PlusOne = in.varint();
        if (id2PlusOne == 0) {
            return new ObjectKey(id, type);
        }
        if (id2PlusOne - 1 < 0) {
            throw new MalformedException("an id is above 2^63-1");
        }
        return new EdgeKey(id, type, id2PlusOne - 1);
    }
}
