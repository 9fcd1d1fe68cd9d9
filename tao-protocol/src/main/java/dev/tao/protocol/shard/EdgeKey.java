package dev.tao.protocol.shard;

import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import org.jspecify.annotations.Nullable;

/** Names the edge {@code (id, type, id2)}. Its inverse is another row, on the shard of {@code id2}. */
public final class EdgeKey extends Key {
    private final long id2;

    public EdgeKey(long id, int type, long id2) {
        super(id, type);
        this.id2 = id2;
    }

    public long id2() {
        return id2;
    }

    public ListKey list() {
        return new ListKey(id(), type());
    }

    @Override
    public AssocType typeIn(Schema schema) {
        return schema.assocType(type());
    }

    @Override
    public @Nullable EdgeKey inverse(Schema schema) {
        AssocType type = typeIn(schema);
        if (!type.hasInverse()) {
            return null;
        }
        var inverse = new EdgeKey(id2, type.inverse(), id());
        return inverse.equals(this) ? null : inverse;
    }

    @Override
    public String describe(Schema schema) {
        return "(" + id() + ", " + schema.type(type()).name() + ", " + id2 + ")";
    }

    public static EdgeKey read(ByteReader in) {
        if (Key.read(in) instanceof EdgeKey edge) {
            return edge;
        }
        throw new MalformedException("expected the key of an edge");
    }
}
