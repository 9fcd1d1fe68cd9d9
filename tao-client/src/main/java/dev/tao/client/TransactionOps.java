package dev.tao.client;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.NewIdUse;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Combines write operations into one transaction, and splits its result into one for each step. */
final class TransactionOps {
    private TransactionOps() {}

    static WriteOp<Batch> of(List<? extends WriteOp<?>> given) {
        List<WriteOp<?>> ops = List.copyOf(given);
        return new WriteOp<>(
                        "transaction",
                        (cluster, spread, condition) -> encode(ops, cluster, spread, condition),
                        (schema, result) -> Batch.of(
                                ops,
                                IntStream.range(0, ops.size())
                                        .<Result<?>>mapToObj(i -> resultOf(
                                                ops.get(i),
                                                schema,
                                                result.steps().get(i),
                                                result.entries()))
                                        .toList()))
                .ticket(ops.stream().map(WriteOp::ticket).reduce(Ticket.NONE, Ticket::and));
    }

    private static Write encode(List<WriteOp<?>> ops, Cluster cluster, long spread, Condition condition) {
        if (!condition.equals(Condition.NONE)) {
            throw TaoException.invalid("a transaction takes no if_version or if_exists; put it on one of the steps");
        }

        if (ops.isEmpty()) {
            throw TaoException.invalid("a transaction needs at least one operation");
        }
        if (ops.size() > Limits.TRANSACTION_OPS) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "a transaction takes at most " + Limits.TRANSACTION_OPS + " operations, not " + ops.size());
        }
        // A new object that is not asked to be near anything goes where the first step with a shard of its own is.
        long home = encodeSteps(ops, cluster, spread).steps().stream()
                .mapToLong(Write::routedBy)
                .filter(id -> id != spread)
                .findFirst()
                .orElse(spread);
        Write transaction = encodeSteps(ops, cluster, home);
        if (transaction.bytes() > Limits.TRANSACTION_BYTES) {
            throw ReplyDecoder.transactionTooLarge();
        }
        return transaction;
    }

    private static Write.OfSteps encodeSteps(List<WriteOp<?>> ops, Cluster cluster, long home) {
        List<Write.Step> steps = new ArrayList<>();
        List<NewIdUse> uses = new ArrayList<>();
        for (WriteOp<?> op : ops) {
            try {
                steps.add(encodeStep(op, cluster, home, StepIds.after(steps, uses)));
            } catch (TaoException refusal) {
                throw refusal.atStep(steps.size());
            }
        }
        // A stored idempotency key has the hash of the plain form.
        return uses.isEmpty() ? new Write.Transaction(steps) : new Write.TransactionWithNewIds(steps, uses);
    }

    private static Write.Step encodeStep(WriteOp<?> op, Cluster cluster, long home, StepIds ids) {
        if (op.ownDeadline() != null) {
            throw TaoException.invalid("a step takes no deadline; put it on the transaction");
        }
        if (!(op.encode(cluster, home, ids) instanceof Write.Step step) || op.hasRequestId()) {
            throw TaoException.invalid(
                    "a transaction cannot hold an import, an erasure, another transaction, or a step with a request id of its own");
        }
        return step;
    }

    /** Entries are derived from what all the steps leave, so each step that can move one reports on them all. */
    private static Result<?> resultOf(WriteOp<?> op, Schema schema, WriteResult step, Inverse derived) {
        boolean movesEntries = switch (op.name()) {
            case "require" -> false;
            // Its result does not name the type that it left.
            case "assoc_change_type" -> true;
            default ->
                feedsAList(schema, step.key()) || feedsAList(schema, step.key().inverse(schema));
        };
        return op.toResult(schema, step, movesEntries ? derived : Inverse.NONE, Ticket.NONE);
    }

    private static boolean feedsAList(Schema schema, @Nullable Key row) {
        return row != null && !schema.indexes().listsFedBy(row.type()).isEmpty();
    }
}
