package dev.tao.node.leader;

import dev.tao.node.commit.WriteSet;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;

/** Refuses a write from a peer unless it fits the schema. One that got through could fail its whole batch. */
final class WriteValidator {
    private WriteValidator() {}

    static void check(WriteRequest call, Cluster cluster) {
        Write write = call.change();
        Schema schema = cluster.schema();
        if (WriteSet.named(write).stream()
                        .anyMatch(key -> cluster.shardOf(key.id())
                                != cluster.shardOf(write.key().id()))
                || write.steps().stream()
                        .anyMatch(step -> cluster.shardOf(step.key().id())
                                != cluster.shardOf(write.key().id()))) {
            throw new TaoException(ErrorCode.CROSS_SHARD, "all that one write names must be on one shard");
        }
        if (write instanceof Write.Deliver delivery) {
            for (KeyedRow half : delivery.halves()) {
                refuseIf(half.key().inverse(schema) == null, half.key(), schema);
                FieldCodec.verify(schema.type(half.key().type()), half.row().data(), false);
            }
        } else if (write instanceof Write.Gate gate) {
            schema.requireVersion(gate.gates().schemaVersion());
        } else {
            write.steps().forEach(step -> checkStep(step, schema, call.requestId() == null));
        }
    }

    private static void checkStep(Write write, Schema schema, boolean repeatable) {
        Key key = write.key();
        boolean onList = write instanceof Write.Recount;
        Type type = key.isEdge() || onList ? schema.assocType(key.type()) : schema.objectType(key.type());
        refuseIf(
                key.isEdge()
                        ? write instanceof Write.Allocate || write instanceof Write.Update || onList
                        : write instanceof Write.ChangeType
                                || write instanceof Write.Resend
                                || (write instanceof Write.Import object && object.time() != 0),
                key,
                schema);
        // Its outcome would depend on a half that may not have been filled in yet. An erasure names one that it has
        // seen.
        boolean erasing =
                repeatable && write instanceof Write.Delete && write.condition().version() != null;
        if (!onList && !(write instanceof Write.Resend) && !erasing) {
            schema.requireFilled(key.type());
        }
        FieldCodec.verify(type, write.data(), write instanceof Write.Update);
        if (write instanceof Write.ChangeType change) {
            schema.requireFilled(change.toType());
            schema.assocType(key.type()).requireSameEnds(schema.assocType(change.toType()));
            FieldCodec.checkConvertible(type, schema.assocType(change.toType()));
        }
    }

    private static void refuseIf(boolean misplaced, Key key, Schema schema) {
        if (misplaced) {
            throw TaoException.invalid("this kind of write cannot be made to " + key.describe(schema));
        }
    }
}
