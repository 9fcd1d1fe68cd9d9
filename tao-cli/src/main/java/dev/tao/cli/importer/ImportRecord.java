package dev.tao.cli.importer;

import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.Fields;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import java.util.OptionalLong;

/**
 * One object or edge, checked and ready to write. An object's {@code id2} and time are 0.
 *
 * @param data its fields, encoded. In a merge they are a patch.
 * @param keepsTime whether it is a merge that leaves the stored time as it is
 * @param ifVersion the version that the stored row must have
 */
record ImportRecord(
        long line, Ends ends, long time, Fields fields, Blob data, boolean keepsTime, OptionalLong ifVersion) {
    /** The ids that identify an object or edge within its type. */
    record Ends(long id, long id2) {}

    ImportRecord(long line, Ends ends, long time, Fields fields, Blob data) {
        this(line, ends, time, fields, data, false, OptionalLong.empty());
    }

    int bytes() {
        return data.size();
    }

    Key key(Type type) {
        return type instanceof AssocType
                ? new EdgeKey(ends.id, type.number(), ends.id2)
                : new ObjectKey(ends.id, type.number());
    }
}
