package dev.tao.server.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.client.internal.Internals;
import dev.tao.protocol.Limits;
import dev.tao.schema.TaoException;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * One batch, confined to its request's event loop. Its results can come to gigabytes, so they are streamed in order:
 * only as many operations run ahead as fit a bound on memory, and none starts while the client is slow to read.
 *
 * <p>The ticket is a header. So nothing is sent while a write is still to come, unless the results held grow too
 * large; the ticket then says that any shard may have been written.
 */
final class BatchRun {
    private static final int AHEAD_BYTES_MAX = 64 << 20;
    private static final int HELD_BYTES_MAX = 32 << 20;
    /** What an operation in flight takes beside its result. */
    private static final int OPERATION_BYTES = 1024;

    /** An operation whose result is not yet written. */
    private record Started(CompletableFuture<Reply> reply, int bytesMax, boolean isWrite) {}

    private final Tao tao;
    private final InstantSource clock;
    private final Exchange exchange;
    private final Args shared;
    private final RequestOptions caller;
    private final RequestBody body;
    private final Iterator<JsonNode> unstarted;
    private final Queue<Started> unwritten = new ArrayDeque<>();
    private final JsonOut out = new JsonOut();

    private Ticket ticket = Ticket.NONE;
    private int writesFinished;
    /** Counted only if the reply turns out long. */
    private int writes = -1;

    private int nextIndex;
    private int failed;
    private int aheadBytes;

    /** With none, a batch still runs one operation at a time. */
    private final ResultMemory memory;

    BatchRun(Tao tao, InstantSource clock, Exchange exchange, Args shared, RequestBody body) {
        this.tao = Internals.get().newBatchLimiter(tao);
        this.clock = clock;
        this.exchange = exchange;
        this.shared = shared;
        this.caller = exchange.caller();
        this.body = body;
        this.unstarted = JsonBody.operations(body, "a batch", Limits.BATCH_OPS);
        out.write(to -> {
            to.json().writeStartObject();
            to.json().writeArrayFieldStart("results");
        });
        this.memory = new ResultMemory(exchange);
        exchange.whenOver(() -> unwritten.forEach(started -> started.reply().cancel(false)));
    }

    /** Does all that can be done without waiting, and arranges to be called again. */
    void advance() {
        while (!exchange.isOver()) {
            Started oldest = unwritten.peek();
            if (out.size() >= Exchange.PART_BYTES
                    && (exchange.hasSentHeaders() || !hasWritesToCome() || !mayHoldResults())) {
                setTicket(
                        hasWritesToCome()
                                ? caller.ticket()
                                        .and(Ticket.everythingAt(clock.instant()))
                                        .and(ticket)
                                : ticket);
                exchange.sendPart(out, this::advance);
                return;
            } else if (oldest != null && oldest.reply().isDone()) {
                finish(unwritten.remove());
            } else if (unstarted.hasNext() && (oldest == null || mayRunAhead())) {
                Started started = start(unstarted.next(), nextIndex++);

                aheadBytes += started.bytesMax();
                unwritten.add(started);
            } else if (oldest != null) {
                exchange.resumeAfter(oldest.reply(), this::advance);
                return;
            } else {
                out.write(to -> {
                    to.json().writeEndArray();
                    to.json().writeNumberField("failed", failed);
                    to.json().writeEndObject();
                });
                setTicket(ticket);
                exchange.sendLastPart(out);
            }
        }
    }

    private boolean mayRunAhead() {
        return aheadBytes < AHEAD_BYTES_MAX && reserveForResults();
    }

    private boolean mayHoldResults() {
        return out.size() < Math.min(HELD_BYTES_MAX, exchange.peer().account().pieceBytesMax()) && reserveForResults();
    }

    private boolean reserveForResults() {
        return memory.resize((long) aheadBytes + out.size());
    }

    private Started start(JsonNode element, int index) {
        boolean isWrite = OperationTable.isWrite(element);
        try {
            Args args = Args.ofJson(element);
            if (isWrite) {
                exchange.requireMayWrite();
            }
            OperationPlan<?> plan =
                    OperationTable.named(args).checkedAgainst(element).plan(tao, args);
            args.inherit(shared);
            return new Started(
                    plan.run(tao, args, caller.forOperation(index)), OPERATION_BYTES + plan.resultBytesMax(), isWrite);
        } catch (TaoException refused) {
            return new Started(CompletableFuture.completedFuture(ProblemDetails.of(refused)), 0, isWrite);
        }
    }

    private void finish(Started started) {
        Reply reply = started.reply().join();
        aheadBytes -= started.bytesMax();
        failed += reply.isProblem() ? 1 : 0;
        if (started.isWrite()) {
            writesFinished++;
            ticket = ticket.and(reply.ticket().isEmpty() ? caller.ticket() : reply.ticket());
        }
        out.write(reply::writeAsResult);
    }

    private boolean hasWritesToCome() {
        if (writes < 0) {
            writes = 0;
            JsonBody.operations(body, "a batch", Limits.BATCH_OPS)
                    .forEachRemaining(element -> writes += OperationTable.isWrite(element) ? 1 : 0);
        }
        return writesFinished < writes;
    }

    private void setTicket(Ticket all) {
        if (!exchange.hasSentHeaders()) {
            exchange.setTicket(all);
        }
    }
}
