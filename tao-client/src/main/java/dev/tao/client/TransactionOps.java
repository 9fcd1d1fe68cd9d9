package dev.tao.client;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.stream.IntStream;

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
                                        .<Result<?>>mapToObj(i -> ops.get(i)
                                                .toResult(schema, result.steps().get(i), Ticket.NONE))
                                        .toList()))
                .ticket(ops.stream().map(WriteOp::ticket).reduce(Ticket.NONE, Ticket::and));
    }

    private static Write encode(List<WriteOp<?>> ops, Cluster cluster, long spread, Condition condition) {
        if (!condition.equals(Condition.NONE)) {
            throw TaoException.invalid("a transaction takes no if_version or if_exists; put it on one of the steps");
        }
        if (ops.stream().anyMatch(op -> op.ownDeadline() != null)) {
            throw TaoException.invalid("a step takes no deadline; put it on the transaction");
        }
        if (ops.isEmpty()) {
            throw TaoException.invalid("a transaction needs at least one operation");
        }
        if (ops.size() > Limits.TRANSACTION_OPS) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "a transaction takes at most " + Limits.TRANSACTION_OPS + " operations, not " + ops.size());
        }
        // A new object that is not asked to be near anything goes where the other steps are.
        long home = ops.stream()
                .map(op -> op.encode(cluster, spread))
                .filter(step -> !(step instanceof Write.Allocate && step.routedBy() == spread))
                .mapToLong(Write::routedBy)
                .findFirst()
                .orElse(spread);
        List<Write> steps = ops.stream().map(op -> op.encode(cluster, home)).toList();
        if (!steps.stream().allMatch(Write.Step.class::isInstance)
                || ops.stream().anyMatch(WriteOp::hasRequestId)) {
            throw TaoException.invalid(
                    "a transaction cannot hold an import, an erasure, another transaction, or a step with a request id of its own");
        }
        var transaction =
                new Write.Transaction(steps.stream().map(Write.Step.class::cast).toList());
        if (transaction.bytes() > Limits.TRANSACTION_BYTES) {
            throw ReplyDecoder.transactionTooLarge();
        }
        return transaction;
    }
}
