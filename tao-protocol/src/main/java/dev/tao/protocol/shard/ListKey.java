package dev.tao.protocol.shard;

import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;

/** Names the list of the edges of one type that start at an id. */
public final class ListKey extends GraphKey {
    public ListKey(long id, int type) {
        super(id, type);
    }

    public int type() {
        return typeIndex();
    }

    public EdgeKey edgeTo(long id2) {
        return new EdgeKey(id(), type(), id2);
    }

    @Override
    public String describe(Schema schema) {
        return "(" + id() + ", " + schema.type(type()).name() + ")";
    }

    /** A list's key is encoded like an object's. */
    public static ListKey read(ByteReader in) {
        ObjectKey encoded = ObjectKey.read(in);
        return new ListKey(encoded.id(), encoded.type());
    }
}
