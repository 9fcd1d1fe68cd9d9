package dev.tao.server.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.WriteEncoder;
import dev.tao.protocol.Limits;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;

/** A transaction's body as one operation, whose reply has a result for each step, as a batch's does. */
final class TransactionPlan {
    private TransactionPlan() {}

    static OperationPlan<Batch> of(Tao tao, RequestBody body) {
        List<OperationPlan<?>> steps = new ArrayList<>();
        JsonBody.operations(body, "a transaction", Limits.TRANSACTION_OPS)
                .forEachRemaining(element -> steps.add(planStep(tao, element, steps.size())));
        return new OperationPlan<>(
                Op.transaction(
                        steps.stream().map(step -> (WriteOp<?>) step.op()).toList()),
                Limits.TRANSACTION_BYTES,
                (schema, result) -> new Reply(200, null, result.stamp(), 0, result.ticket(), out -> {
                    out.json().writeArrayFieldStart("results");
                    for (OperationPlan<?> step : steps) {
                        replyTo(step, schema, result.value()).writeAsResult(out);
                    }
                    out.json().writeEndArray();
                    GraphJson.progress("derived", result.derived(), out.json());
                }));
    }

    /** An invalid step fails only when the client comes to it, since that may find fault with an earlier one. */
    private static OperationPlan<?> planStep(Tao tao, JsonNode element, int index) {
        try {
            Args args = Args.ofJson(element);
            return OperationTable.step(args)
                    .checkedAgainst(element)
                    .plan(tao, args)
                    .conditioned(args);
        } catch (TaoException refused) {
            WriteEncoder failing = (cluster, spread, condition) -> {
                throw new TaoException(refused.code(), "ops[" + index + "]: " + refused.getMessage());
            };
            return OperationPlan.exists(Internals.get().newWrite("invalid", failing, (schema, result) -> false));
        }
    }

    private static <T> Reply replyTo(OperationPlan<T> step, Schema schema, Batch results) {
        return step.reply().apply(schema, results.result(step.op()));
    }
}
