package dev.tao.protocol.shard;

import dev.tao.schema.Schema;

/** Names whichever objects have an id, for a read that gives no type. */
public final class AnyObjectKey extends GraphKey {
    public AnyObjectKey(long id) {
        super(id, 0);
    }

    @Override
    public String describe(Schema schema) {
        return "object " + id();
    }
}
