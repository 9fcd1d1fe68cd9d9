package dev.tao.server.gateway;

import dev.tao.client.Assoc;
import dev.tao.client.ChangePage;
import dev.tao.client.GraphChange;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.ReadOp;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.Totals;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.Internals;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * An operation with its arguments read, and how to answer it. There is a factory for each shape of reply.
 *
 * @param resultBytesMax about the most memory that its result can hold, which tells a batch how many to run at once
 */
record OperationPlan<T>(Op<T> op, int resultBytesMax, BiFunction<Schema, Result<T>, Reply> reply) {

    static OperationPlan<TaoObject> object(Op<TaoObject> op) {
        return new OperationPlan<>(
                op,
                ObjectType.BYTES_MAX,
                (schema, result) -> Reply.of(result, out -> GraphJson.object(schema, result.value(), out.json())));
    }

    static OperationPlan<Optional<TaoObject>> objectIfAny(Op<Optional<TaoObject>> op, Supplier<String> whyAbsent) {
        return new OperationPlan<>(
                op,
                ObjectType.BYTES_MAX,
                (schema, result) -> result.value()
                        .map(object -> Reply.of(result, out -> GraphJson.object(schema, object, out.json())))
                        .orElseGet(() -> absent(result, whyAbsent.get())));
    }

    static OperationPlan<Assoc> assoc(Op<Assoc> op) {
        return new OperationPlan<>(
                op,
                AssocType.BYTES_MAX,
                (schema, result) -> Reply.of(result, out -> GraphJson.assoc(schema, result.value(), out.json())));
    }

    static OperationPlan<Optional<Assoc>> assocIfAny(Op<Optional<Assoc>> op, Supplier<String> whyAbsent) {
        return new OperationPlan<>(
                op,
                AssocType.BYTES_MAX,
                (schema, result) -> result.value()
                        .map(assoc -> Reply.of(result, out -> GraphJson.assoc(schema, assoc, out.json())))
                        .orElseGet(() -> absent(result, whyAbsent.get())));
    }

    static OperationPlan<?> page(ReadOp<Page<Assoc>> op, Args args) {
        var writer = new PageJson(op::cursorAfter, args.isSet("cursors"));
        if (args.isSet("expand")) {
            return new OperationPlan<>(
                    args.project(Op.expand(op)),
                    2 * Limits.PAGE_BYTES,
                    (schema, result) -> Reply.of(result, out -> writer.writeExpanded(schema, result.value(), out)));
        }
        return new OperationPlan<>(
                args.project(op),
                Limits.PAGE_BYTES,
                (schema, result) -> Reply.of(result, out -> writer.write(schema, result.value(), out)));
    }

    static OperationPlan<Page<TaoObject>> objects(ReadOp<Page<TaoObject>> op, boolean withCursors) {
        return new OperationPlan<>(
                op,
                Limits.PAGE_BYTES,
                (schema, result) -> Reply.of(result, out -> {
                    out.json().writeArrayFieldStart("objects");
                    for (TaoObject object : result.value()) {
                        out.json().writeStartObject();
                        GraphJson.object(schema, object, out.json());
                        if (withCursors) {
                            out.json().writeStringField("cursor", op.cursorAfter(object));
                        }
                        out.json().writeEndObject();
                    }
                    out.json().writeEndArray();
                    out.json().writeStringField("next", result.value().next());
                }));
    }

    static OperationPlan<Page<Long>> ids(Op<Page<Long>> op) {
        return new OperationPlan<>(
                op,
                Limits.PAGE_BYTES,
                (schema, result) -> Reply.of(result, out -> {
                    out.json()
                            .writeObjectField(
                                    "ids",
                                    result.value().items().stream()
                                            .map(String::valueOf)
                                            .toList());
                    out.json().writeStringField("next", result.value().next());
                }));
    }

    static OperationPlan<ChangePage> changes(Op<ChangePage> op) {
        return new OperationPlan<>(
                op,
                Limits.PAGE_BYTES,
                (schema, result) -> Reply.of(result, out -> {
                    out.json().writeArrayFieldStart("changes");
                    for (GraphChange change : result.value().changes()) {
                        out.json().writeStartObject();
                        GraphJson.change(schema, change, out.json());
                        out.json().writeEndObject();
                    }
                    out.json().writeEndArray();
                    out.json().writeStringField("next", result.value().next());
                    out.json().writeBooleanField("caught_up", result.value().caughtUp());
                }));
    }

    static OperationPlan<Job> started(Op<Job> op) {
        return new OperationPlan<>(
                op, 0, (schema, result) -> jobReply(result, result.value()).withStatus(202));
    }

    static OperationPlan<Optional<Job>> jobIfAny(String id) {
        return new OperationPlan<>(
                Op.job(id),
                0,
                (schema, result) -> result.value()
                        .map(job -> jobReply(result, job))
                        .orElseGet(() -> absent(result, "there is no job " + TaoException.quote(id))));
    }

    static OperationPlan<Boolean> exists(Op<Boolean> op) {
        return new OperationPlan<>(
                op,
                0,
                (schema, result) -> Reply.of(result, out -> out.json().writeBooleanField("exists", result.value())));
    }

    static OperationPlan<Long> count(Op<Long> op) {
        return new OperationPlan<>(
                op,
                0,
                (schema, result) -> Reply.of(result, out -> out.json().writeNumberField("count", result.value())));
    }

    static OperationPlan<Totals> totals(Op<Totals> op) {
        return new OperationPlan<>(
                op, 0, (schema, result) -> Reply.of(result, out -> GraphJson.totals(result.value(), out.json())));
    }

    static OperationPlan<Boolean> deleted(Op<Boolean> op) {
        return new OperationPlan<>(
                op,
                0,
                (schema, result) -> Reply.of(result, out -> out.json().writeBooleanField("deleted", result.value())));
    }

    /** A step of a transaction, with its own conditions. */
    OperationPlan<T> conditioned(Args args) {
        return new OperationPlan<>(conditioned((WriteOp<T>) op, args), resultBytesMax, reply);
    }

    /** Runs the operation. A failure completes the future with a problem reply. After a cache hit it is already complete. */
    CompletableFuture<Reply> run(Tao tao, Args args, RequestOptions caller) {
        CompletableFuture<Result<T>> running = tao.submit(
                op instanceof WriteOp<T> write
                        ? qualified(write, args, caller)
                        : ReadFreshness.of(args, caller).applyTo((ReadOp<T>) op));
        CompletableFuture<Reply> answer = running.handle((result, failure) -> failure == null
                ? reply.apply(tao.schema(), result)
                : ProblemDetails.of(failure).with(op instanceof WriteOp<T> ? caller.ticket() : Ticket.NONE));
        return !answer.isDone() && isLongRunning() ? Joins.cancelling(running, answer) : answer;
    }

    /** Returns whether it may poll or take many reads, and so is worth cancelling when its caller leaves. */
    boolean isLongRunning() {
        return op instanceof ReadOp<T> read && Internals.get().takesSeveralReads(read);
    }

    private static <T> WriteOp<T> qualified(WriteOp<T> plain, Args args, RequestOptions caller) {
        return conditioned(
                (caller.requestId() == null ? plain : plain.requestId(caller.requestId())).ticket(caller.ticket()),
                args);
    }

    /** A null condition is refused, not skipped: the caller meant the write to be guarded. */
    private static <T> WriteOp<T> conditioned(WriteOp<T> plain, Args args) {
        WriteOp<T> write = args.mentions("if_version") ? plain.ifVersion(args.id("if_version")) : plain;
        return args.mentions("if_exists") ? write.ifExists(args.bool("if_exists")) : write;
    }

    private static Reply jobReply(Result<?> result, Job job) {
        return Reply.of(result, out -> {
            out.json().writeStringField("job", job.id());
            out.json().writeBooleanField("done", job.done());
            out.json().writeNumberField("rows", job.rows());
        });
    }

    /** Builds the 404 without an exception, since many reads find nothing. It carries a stamp like any other answer. */
    private static Reply absent(Result<?> result, String detail) {
        return ProblemDetails.of(ErrorCode.NOT_FOUND, detail).asOf(result);
    }
}
