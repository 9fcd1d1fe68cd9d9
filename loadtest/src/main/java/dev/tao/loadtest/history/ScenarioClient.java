package dev.tao.loadtest.history;

import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.loadtest.history.CheckedClient.Freshness;
import dev.tao.loadtest.history.CheckedClient.Row;
import dev.tao.protocol.async.Joins;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link Scenario}'s calls through random clients, and retries them as a careful application would. Its futures complete on the traffic's loop.
 */
final class ScenarioClient {
    private static final long RETRY_MS = 100;

    /** The 2 s in which a due row must go, and the time that a cluster has to recover. */
    private static final long EXPIRY_WAIT_MS = 2000 + TimeUnit.NANOSECONDS.toMillis(FaultLog.RECOVERY_NANOS);

    /** Refusals that depend on the stored rows, and so may follow from a restore. */
    private static final Set<ErrorCode> REFUSALS =
            Set.of(ErrorCode.NOT_FOUND, ErrorCode.CONDITION_FAILED, ErrorCode.NOT_UNIQUE);

    private final TrafficState traffic;
    private final Violation.Rule rule;
    private final int openMax;
    private int open;
    private long keys;

    ScenarioClient(TrafficState traffic, Violation.Rule rule, int openMax) {
        this.traffic = traffic;
        this.rule = rule;
        this.openMax = openMax;
    }

    /** Runs a round of calls, unless too many rounds are under way. It is a violation if the round fails. */
    void start(Supplier<CompletableFuture<?>> round) {
        if (open == openMax) {
            return;
        }
        open++;
        traffic.begin(rule.label());
        traffic.loop.when(round.get(), done -> end(), failure -> {
            end();
            traffic.checker.violated(
                    REFUSALS.contains(failure.code()) ? rule : Violation.Rule.ERROR,
                    "a call failed with " + failure.code().code() + ": " + failure.getMessage());
        });
    }

    /** Returns whether it holds, and reports a violation if it does not. */
    boolean expect(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            traffic.checker.violated(rule, otherwise.get());
        }
        return holds;
    }

    String newKey() {
        return rule.label() + "-" + traffic.shape.firstId() + "-" + keys++;
    }

    /**
     * Sends a write, and again while it may have applied. It gives up at the first failure if it has no key, or surely did not apply.
     */
    CompletableFuture<WriteReply> attempt(CheckedClient.Submission write) {
        var reply = new CompletableFuture<WriteReply>();
        attempt(write, traffic.loop.nanoTime(), false, reply);
        return reply;
    }

    /** The same, under a new key and with no ticket. */
    CompletableFuture<WriteReply> attempt(List<WriteStep> steps) {
        return attempt(new CheckedClient.Submission(steps, newKey(), Ticket.NONE));
    }

    /** Sends a write until it applies, or fails if it is refused. */
    CompletableFuture<Result<List<CheckedClient.StepReply>>> write(List<WriteStep> steps, Ticket ticket) {
        var write = new CheckedClient.Submission(steps, newKey(), ticket);
        return untilAnswered(
                steps.toString(), () -> traffic.anyCallerOf(steps).client.write(write));
    }

    /** Sends an operation through the Java client until it is answered. */
    <T> CompletableFuture<T> call(Op<T> op) {
        return untilAnswered(op.name(), () -> traffic.anyOf(traffic.clients).callAsync(op));
    }

    <T> CompletableFuture<T> read(Object what, Function<CheckedClient, CompletableFuture<T>> read) {
        return untilAnswered("a read of " + what, () -> read.apply(traffic.anyCaller().client));
    }

    CompletableFuture<Optional<RowValue>> get(RowKey rowKey, Freshness freshness) {
        var request = new ReadRequest.Among(List.of(rowKey.id2()));
        return read(rowKey, client -> client.rows(rowKey.list(), request, null, freshness))
                .thenApply(page -> page.value().items().stream()
                        .filter(row -> row.rowKey().equals(rowKey))
                        .findFirst()
                        .map(Row::value));
    }

    /** Reads every page of a list that does not change meanwhile. */
    CompletableFuture<List<Row>> list(RowKey list, Freshness freshness) {
        return pagesFrom(null, list, freshness);
    }

    /** Erases an object, and completes when its job is done. */
    CompletableFuture<Boolean> erase(RowKey object) {
        return call(Op.erase(object.type(), object.id()).requestId(newKey()))
                .thenCompose(job -> Joins.repeat(() -> pause(RETRY_MS)
                        .thenCompose(due -> call(Op.job(job.id())))
                        .thenApply(found -> !found.orElseThrow(
                                        () -> new TaoException(ErrorCode.NOT_FOUND, "the job is gone"))
                                .done())));
    }

    /** Waits for a row to expire. It is a violation if it stays. */
    CompletableFuture<Boolean> awaitExpiry(RowKey rowKey, long dueMs) {
        long lateMs = Math.max(dueMs, traffic.nowMs()) + EXPIRY_WAIT_MS;
        return Joins.repeat(() -> get(rowKey, Freshness.LATEST)
                .thenCompose(row -> row.isPresent()
                                && expect(
                                        traffic.nowMs() < lateMs,
                                        () -> rowKey + " is still there " + (traffic.nowMs() - dueMs)
                                                + " ms after it was due")
                        ? pause(RETRY_MS)
                        : CompletableFuture.completedFuture(false)));
    }

    /** Completes with true after a while. */
    CompletableFuture<Boolean> pause(long ms) {
        var over = new CompletableFuture<Boolean>();
        traffic.loop.schedule(Math.max(1, ms), () -> over.complete(true));
        return over;
    }

    /** Starts something for each item at once, and gives the results in order. */
    static <T, R> CompletableFuture<List<R>> forEach(Collection<T> items, Function<T, CompletableFuture<R>> action) {
        return Joins.all(items.stream().map(action).toList());
    }

    /** Does something for one item after another, so that a long history is not read back all at once. */
    static <T> CompletableFuture<Boolean> inTurn(Collection<T> items, Function<T, CompletableFuture<?>> action) {
        Iterator<T> rest = List.copyOf(items).iterator();
        return Joins.repeat(() -> rest.hasNext()
                ? action.apply(rest.next()).thenApply(done -> true)
                : CompletableFuture.completedFuture(false));
    }

    private void end() {
        open--;
        traffic.end(rule.label());
    }

    private CompletableFuture<List<Row>> pagesFrom(@Nullable String cursor, RowKey list, Freshness freshness) {
        return read(list, client -> client.rows(list, ReadRequest.Span.newest(Integer.MAX_VALUE), cursor, freshness))
                .thenApply(Result::value)
                .thenCompose(page -> page.next() == null
                        ? CompletableFuture.completedFuture(page.items())
                        : pagesFrom(page.next(), list, freshness)
                                .thenApply(rest -> Stream.concat(page.items().stream(), rest.stream())
                                        .toList()));
    }

    private void attempt(
            CheckedClient.Submission write, long startNanos, boolean wasOpen, CompletableFuture<WriteReply> reply) {
        long sentNanos = traffic.loop.nanoTime();
        traffic.loop.when(
                traffic.anyCallerOf(write.steps()).client.write(write),
                result -> reply.complete(new WriteReply(
                        write.steps(), startNanos, traffic.loop.nanoTime(), traffic.nowMs(), result, null)),
                failure -> {
                    if (!REFUSALS.contains(failure.code()) && !hadShortDeadline(failure, sentNanos)) {
                        traffic.failed(write.steps().toString(), failure, sentNanos, traffic.allShards);
                    }
                    boolean isOpen = (wasOpen || failure.code() == ErrorCode.OUTCOME_UNKNOWN)
                            && failure.code().retryable();
                    if (isOpen && write.key() != null) {
                        traffic.lastRetryReason = write.steps() + ": " + failure.getMessage();
                        traffic.loop.schedule(RETRY_MS, () -> attempt(write, startNanos, true, reply));
                    } else {
                        reply.complete(new WriteReply(
                                write.steps(), startNanos, traffic.loop.nanoTime(), traffic.nowMs(), null, failure));
                    }
                });
    }

    /** These writes take several commits and wait for each other's rows, so one can outlast a deadline of under a second. */
    private boolean hadShortDeadline(TaoException failure, long sentNanos) {
        return failure.code() == ErrorCode.OUTCOME_UNKNOWN
                && traffic.loop.nanoTime() - sentNanos < TimeUnit.SECONDS.toNanos(1);
    }

    private <T> CompletableFuture<T> untilAnswered(String what, Supplier<CompletableFuture<T>> call) {
        var outcome = new CompletableFuture<T>();
        untilAnswered(what, call, outcome);
        return outcome;
    }

    private <T> void untilAnswered(String what, Supplier<CompletableFuture<T>> call, CompletableFuture<T> outcome) {
        long sentNanos = traffic.loop.nanoTime();
        traffic.loop.when(call.get(), outcome::complete, failure -> {
            if (TrafficState.OUTAGES.contains(failure.code())) {
                traffic.failed(what, failure, sentNanos, traffic.allShards);
                traffic.lastRetryReason = what + ": " + failure.getMessage();
                traffic.loop.schedule(RETRY_MS, () -> untilAnswered(what, call, outcome));
            } else {
                outcome.completeExceptionally(failure);
            }
        });
    }
}
