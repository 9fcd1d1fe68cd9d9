package dev.tao.protocol.shard;

import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import org.jspecify.annotations.Nullable;

/** Names an object of a given type. */
public final class ObjectKey extends Key {
    public ObjectKey(long id, int type) {
        super(id, type);
    }

    @Override
    public ObjectType typeIn(Schema schema) {
        return schema.objectType(type());
    }

    @Override
    public @Nullable EdgeKey inverse(Schema schema) {
        return null;
    }

    @Override
    public String describe(Schema schema) {
        return schema.type(type()).name() + " " + id();
    }

    public static ObjectKey read(ByteReader in) {
        if (Key.read(in) instanceof ObjectKey object) {
            return object;
        }
        throw new MalformedException("expected a key with no id2");
    }
}
