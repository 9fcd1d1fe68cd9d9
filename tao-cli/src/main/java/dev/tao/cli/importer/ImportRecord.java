package dev.tao.cli.importer;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.Fields;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;

/**
 * One object or edge, checked and ready to write. An object's {@code id2} and time are 0.
 *
 * @param data its fields, encoded
 */
record ImportRecord(long line, Ends ends, long time, Fields fields, Blob data) {
    /** The ids that identify an object or edge within its type. */
    record Ends(long id, long id2) {}

    int bytes() {
        return data.size();
    }

    Key key(Type type) {
        return type instanceof AssocType
                ? new EdgeKey(ends.id, type.number(), ends.id2)
                : new ObjectKey(ends.id, type.number());
    }
}
