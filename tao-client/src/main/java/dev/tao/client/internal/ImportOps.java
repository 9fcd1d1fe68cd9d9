package dev.tao.client.internal;

import dev.tao.client.WriteOp;
import dev.tao.protocol.Ids;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * The writes of a backfill, which never replace what an application wrote. Each returns {@code CREATED}, {@code
 * REPLACED}, {@code UNCHANGED}, or {@code SUPERSEDED} by an ordinary write or by an imported edge of a later time.
 *
 * <p>{@code begunAt} is the cluster's highest stamp from before the source was read. With it, the write fails with
 * {@code condition_failed} once a purge of tombstones has begun since, because it could then revive a deleted row.
 */
public final class ImportOps {
    private ImportOps() {}

    public static WriteOp<Outcome> importObject(String type, long id, Fields fields) {
        return importObject(type, id, fields, OptionalLong.empty());
    }

    public static WriteOp<Outcome> importObject(String type, long id, Fields fields, OptionalLong begunAt) {
        return importRow(
                schema -> new ObjectKey(
                        Ids.check("id", id), schema.objectType(type).number()),
                0,
                fields,
                begunAt);
    }

    public static WriteOp<Outcome> importAssoc(long id1, String atype, long id2, long time, Fields fields) {
        return importAssoc(id1, atype, id2, time, fields, OptionalLong.empty());
    }

    public static WriteOp<Outcome> importAssoc(
            long id1, String atype, long id2, long time, Fields fields, OptionalLong begunAt) {
        return importRow(
                schema -> new EdgeKey(
                        Ids.check("id1", id1), schema.assocType(atype).number(), Ids.check("id2", id2)),
                time,
                fields,
                begunAt);
    }

    private static WriteOp<Outcome> importRow(
            Function<Schema, Key> keyIn, long time, Fields fields, OptionalLong begunAt) {
        WriteEncoder encoder = (cluster, spread, condition) -> {
            Key key = keyIn.apply(cluster.schema());
            var data = FieldCodec.encode(cluster.schema().type(key.type()), fields);
            return new Write.Import(key, time, data).begunAt(begunAt.orElse(0));
        };
        return Internals.get().newWrite("import", encoder, (schema, result) -> result.outcome());
    }
}
