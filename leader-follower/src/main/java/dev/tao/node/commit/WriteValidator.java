package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.MalformedException;

/** Refuses a write that does not fit the schema, before it is queued. Inside a commit it could fail its whole batch. */
public final class WriteValidator {
    private WriteValidator() {}

    public static void check(PreparedWrite prepared) {
        Write write = prepared.change();
        Cluster cluster = prepared.cluster();
        Schema schema = cluster.schema();
        WriteHandler handler = prepared.handler();
        boolean namedByUser = write instanceof Write.ByUser && !handler.choosesItsRows();
        for (Key row : prepared.writeSet().rows()) {
            requireSameShard(row.id(), write, cluster);
            row.typeIn(schema);
            if (namedByUser) {
                if (SystemTypes.has(row.type())) {
                    throw new TaoException(
                            ErrorCode.FORBIDDEN, "only the cluster itself may write " + row.describe(schema));
                }
                // The outcome would depend on derived rows that may not have been backfilled yet.
                schema.requireFilled(row.type());
            }
        }
        try {
            handler.validate(cluster);
        } catch (MalformedException e) {
            throw TaoException.invalid("the encoded fields cannot be read: " + e.getMessage());
        }
    }

    static void requireSameShard(long id, Write write, Cluster cluster) {
        if (cluster.shardOf(id) != cluster.shardOf(write.routedBy())) {
            throw new TaoException(ErrorCode.CROSS_SHARD, "all that one write names must be on one shard");
        }
    }
}
