package dev.tao.loadtest.history;

import dev.tao.client.ChangeFeed;
import dev.tao.client.ChangePage;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.protocol.async.Joins;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Erases objects of its own, one at a time, with imports racing each erasure. In the end, the writes acknowledged
 * before an erasure and all imports must be gone. Writes made after its job, and the rows of another type's object with
 * the same id, must remain.
 */
final class ErasureTraffic {
    /** Far from the ids of any {@link Traffic.Shape}, and below those that are allocated. */
    private static final long FIRST_ID = 1L << 44;

    private static final long IDS_PER_SHAPE_ID = 1L << 20;
    private static final long RETRY_MS = 100;
    private static final int FEED_CHANGES = 2000;

    private record Expected(RowKey rowKey, boolean exists, String why) {}

    private final TrafficState traffic;
    private final List<Expected> expected = new ArrayList<>();
    private long lastId;
    private long requests;
    private boolean running;

    ErasureTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.lastId = FIRST_ID + traffic.shape.firstId() * IDS_PER_SHAPE_ID;
    }

    void startUnlessRunning() {
        if (running) {
            return;
        }
        running = true;
        traffic.begin("erasures");
        long id = ++lastId;
        List<RowKey> before = Stream.concat(Stream.of(RowKey.of(id, TrafficState.ITEM)), edgesAt(id).stream())
                .toList();
        List<RowKey> namesake =
                List.of(RowKey.of(id, TrafficState.OTHER), new RowKey(++lastId, TrafficState.LIKES, id));
        CompletableFuture<ChangePage> start = callUntilAnswered(Op.changes(ChangeFeed.NOW, 1, Duration.ZERO));
        CompletableFuture<Boolean> round = start.handle((page, expired) -> true)
                .thenCompose(taken -> all(before, false, "was written before the erasure", this::put))
                .thenCombine(
                        all(namesake, true, "belongs to another object with the erased id", this::put),
                        Boolean::logicalAnd)
                .thenCompose(written -> all(edgesAt(id), false, "was imported during the erasure", this::importRow)
                        .thenCombine(
                                callUntilAnswered(keyed(Op.erase(TrafficState.ITEM, id)))
                                        .thenCompose(this::awaitDone),
                                (imported, done) -> done))
                .thenCompose(done -> checkFeed(start, before))
                .thenCompose(done -> all(edgesAt(id), false, "was imported after the erasure", this::importRow)
                        .thenCombine(
                                all(edgesAt(id), true, "was written after the erasure was done", this::put),
                                (imported, written) -> done));
        traffic.loop.when(
                round,
                done -> {
                    end();
                    traffic.checker.count(CoverageCounter.ERASURES);
                },
                failure -> {
                    end();
                    // Only a restore makes a job vanish, and then the erasure guarantees nothing.
                    if (failure.code() != ErrorCode.NOT_FOUND
                            || !traffic.checker.faults().historyLost()) {
                        traffic.checker.violated(Violation.Rule.ERROR, "an erasure failed: " + failure.getMessage());
                    }
                });
    }

    /** Checks every erased and surviving row. The cluster must be idle. */
    CompletableFuture<Boolean> verify() {
        Iterator<Expected> rest = expected.iterator();
        return Joins.repeat(() -> {
            if (!rest.hasNext()) {
                return CompletableFuture.completedFuture(false);
            }
            Expected row = rest.next();
            RowKey inverse = row.rowKey().inverseIn(traffic.cluster.schema());
            return Joins.all(Stream.concat(Stream.of(row.rowKey()), Stream.ofNullable(inverse))
                            .map(key -> verify(key, row))
                            .toList())
                    .thenApply(checked -> true);
        });
    }

    private CompletableFuture<Boolean> verify(RowKey key, Expected row) {
        return exists(key).thenApply(found -> {
            if (found != row.exists()) {
                String state = found ? " is still there, though " : " is gone, though ";
                traffic.checker.violated(Violation.Rule.ERASURE, key + state + row.rowKey() + " " + row.why());
            }
            return found;
        });
    }

    /** Once an erasure is done, the change feed no longer shows what was put in its rows. */
    private CompletableFuture<Boolean> checkFeed(CompletableFuture<ChangePage> start, List<RowKey> erased) {
        return start.thenCompose(first -> callUntilAnswered(Op.changes(first.next(), FEED_CHANGES, Duration.ZERO)))
                .thenApply(page -> {
                    page.changes().stream()
                            .map(JavaClient::changeOf)
                            .filter(change -> change.value() != null)
                            .filter(put -> erased.stream()
                                    .anyMatch(row -> put.rowKey().equals(row)
                                            || put.rowKey().equals(row.inverseIn(traffic.cluster.schema()))))
                            .forEach(put -> traffic.checker.violated(
                                    Violation.Rule.ERASURE, "after an erasure, the change feed still shows " + put));
                    return true;
                })
                .exceptionallyCompose(failure -> TaoException.from(failure).code() == ErrorCode.CURSOR_EXPIRED
                        ? CompletableFuture.completedFuture(true)
                        : CompletableFuture.failedFuture(failure));
    }

    private void end() {
        running = false;
        traffic.end("erasures");
    }

    /** Returns one-way and two-way edges from and to an id, each with a new id at its other end. */
    private List<RowKey> edgesAt(long id) {
        return Stream.of("link", "follows", "friend")
                .flatMap(type -> Stream.of(new RowKey(id, type, ++lastId), new RowKey(++lastId, type, id)))
                .filter(edge -> !traffic.oneIn(3))
                .toList();
    }

    private CompletableFuture<Boolean> all(
            List<RowKey> rowKeys, boolean survive, String why, Function<RowKey, WriteOp<?>> write) {
        rowKeys.forEach(rowKey -> expected.add(new Expected(rowKey, survive, why)));
        return Joins.all(rowKeys.stream()
                        .map(rowKey -> callUntilAnswered(write.apply(rowKey)).thenApply(value -> true))
                        .toList())
                .thenApply(values -> true);
    }

    private WriteOp<?> put(RowKey rowKey) {
        return rowKey.isObject()
                ? keyed(Op.objPut(rowKey.type(), rowKey.id(), Fields.NONE))
                : keyed(Op.assocAdd(rowKey.id(), rowKey.type(), rowKey.id2(), Fields.NONE));
    }

    private WriteOp<?> importRow(RowKey edge) {
        return ImportOps.importAssoc(edge.id(), edge.type(), edge.id2(), 1, Fields.NONE);
    }

    private <T> WriteOp<T> keyed(WriteOp<T> op) {
        return op.requestId("erasure-" + traffic.shape.firstId() + "-" + requests++);
    }

    private CompletableFuture<Boolean> exists(RowKey rowKey) {
        ReadOp<? extends Optional<?>> get = rowKey.isObject()
                ? Op.objGet(rowKey.type(), rowKey.id())
                : Op.assocGet(rowKey.id(), rowKey.type(), rowKey.id2());
        return callUntilAnswered(get.latest()).thenApply(Optional::isPresent);
    }

    private CompletableFuture<Boolean> awaitDone(Job job) {
        return Joins.repeat(() -> {
            var polled = new CompletableFuture<Optional<Job>>();
            traffic.loop.schedule(RETRY_MS, () -> callUntilAnswered(Op.job(job.id()), polled));
            return polled.thenApply(
                    found -> !found.orElseThrow(() -> new TaoException(ErrorCode.NOT_FOUND, "the job is gone"))
                            .done());
        });
    }

    /** Sends an operation until it is answered. The future completes on the loop. */
    private <T> CompletableFuture<T> callUntilAnswered(Op<T> op) {
        var outcome = new CompletableFuture<T>();
        callUntilAnswered(op, outcome);
        return outcome;
    }

    private <T> void callUntilAnswered(Op<T> op, CompletableFuture<T> outcome) {
        long sentNanos = traffic.loop.nanoTime();
        traffic.loop.when(traffic.anyOf(traffic.clients).callAsync(op), outcome::complete, failure -> {
            if (failure.code().retryable()) {
                traffic.failed("a step of an erasure", failure, sentNanos, traffic.allShards);
                traffic.loop.schedule(RETRY_MS, () -> callUntilAnswered(op, outcome));
            } else {
                outcome.completeExceptionally(failure);
            }
        });
    }
}
