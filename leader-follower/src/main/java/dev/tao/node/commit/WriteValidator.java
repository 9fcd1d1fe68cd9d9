package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.NewIdUse;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldType;
import dev.tao.schema.Index;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.stream.IntStream;

/** Refuses a write that does not fit the schema, before it is queued. Inside a commit it could fail its whole batch. */
public final class WriteValidator {
    private WriteValidator() {}

    public static void check(ParsedWrite parsed) {
        if (parsed.change() instanceof Write.OfSteps) {
            check(parsed.change(), parsed.handler(), parsed.writeSet(), parsed.cluster());
        } else {
            checkOnOneShard(parsed.change(), parsed.handler(), parsed.writeSet(), parsed.cluster());
        }
    }

    static void checkOnOneShard(Write write, WriteHandler handler, WriteSet set, Cluster cluster) {
        if (set.rows().stream().anyMatch(row -> cluster.shardOf(row.id()) != cluster.shardOf(write.routedBy()))) {
            throw TaoException.invalid("all that " + write.operation() + " names must be on one shard");
        }
        check(write, handler, set, cluster);
    }

    private static void check(Write write, WriteHandler handler, WriteSet set, Cluster cluster) {
        Schema schema = cluster.schema();
        boolean namedByUser = write instanceof Write.ByUser && !handler.choosesItsRows();
        for (Key row : set.rows()) {
            try {
                row.typeIn(schema);
                if (namedByUser) {
                    requireWritable(row, schema);
                }
            } catch (TaoException refusal) {
                throw write instanceof Write.OfSteps transaction
                        ? atFirstStepOn(row, transaction.steps(), refusal)
                        : refusal;
            }
        }
        if (write instanceof Write.TransactionWithNewIds transaction) {
            transaction.uses().forEach(use -> check(use, transaction.steps(), cluster));
        }
        try {
            handler.validate(cluster);
        } catch (MalformedException e) {
            throw TaoException.invalid("the encoded fields cannot be read: " + e.getMessage());
        }
    }

    /** No step names a row whose id the transaction has made. */
    private static TaoException atFirstStepOn(Key row, List<Write.Step> steps, TaoException refusal) {
        return IntStream.range(0, steps.size())
                .filter(i -> WriteHandlers.ofStep(steps.get(i)).rows().contains(row))
                .mapToObj(refusal::atStep)
                .findFirst()
                .orElse(refusal);
    }

    private static void requireWritable(Key row, Schema schema) {
        if (SystemTypes.has(row.type())) {
            throw new TaoException(ErrorCode.FORBIDDEN, "only the cluster itself may write " + row.describe(schema));
        }
        Index index = schema.indexes().get(row.type());
        if (index != null) {
            throw TaoException.invalid(index.name() + " is kept by tao from the rows of "
                    + index.source().name() + ", and cannot be written");
        }
        schema.tables().requireWritable(row.typeIn(schema));
        // The outcome would depend on derived rows that may not have been backfilled yet.
        schema.requireFilled(row.type());
    }

    private static void check(NewIdUse use, List<Write.Step> steps, Cluster cluster) {
        if (use.step() >= steps.size()
                || use.madeBy() >= use.step()
                || !(steps.get(use.madeBy()) instanceof Write.Allocate maker)) {
            throw TaoException.invalid("$" + use.madeBy() + " must be an earlier step that is an obj_add")
                    .atStep(Math.min(use.step(), steps.size() - 1));
        }
        Write.Step step = steps.get(use.step());
        Key key = step.row();
        boolean takesFields =
                !(step instanceof Write.Delete || step instanceof Write.Require || step instanceof Write.ChangeType);
        boolean fits = switch (use.place()) {
            case NewIdUse.ID -> cluster.shardOf(key.id()) == cluster.shardOf(maker.near());
            case NewIdUse.ID2 -> key instanceof EdgeKey;
            default ->
                takesFields
                        && key.typeIn(cluster.schema())
                                .findField(use.place())
                                .filter(field -> field.type() == FieldType.ID)
                                .isPresent();
        };
        if (!fits) {
            throw TaoException.invalid("$" + use.madeBy() + " can stand only for an id, for near, or in an id field")
                    .atStep(use.step());
        }
    }
}
