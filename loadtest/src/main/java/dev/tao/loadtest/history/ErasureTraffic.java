package dev.tao.loadtest.history;

import dev.tao.client.ChangeFeed;
import dev.tao.client.ChangePage;
import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.client.internal.ImportOps;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Erases objects of its own, one at a time, with imports racing each erasure. In the end, the writes acknowledged
 * before an erasure and all imports must be gone. Writes made after its job, and the rows of another type's object with
 * the same id, must remain.
 */
final class ErasureTraffic implements Scenario {
    private static final String OTHER = "other";
    private static final String LIKES = "likes";
    private static final int FEED_CHANGES = 2000;

    private record Expected(RowKey rowKey, boolean exists, String why) {}

    private final TrafficState traffic;
    private final ScenarioClient client;
    private final List<Expected> expected = new ArrayList<>();

    ErasureTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.client = new ScenarioClient(traffic, Violation.Rule.ERASURE, 1);
    }

    @Override
    public void start() {
        client.start(this::round);
    }

    @Override
    public CompletableFuture<?> verify() {
        return ScenarioClient.inTurn(
                expected,
                row -> ScenarioClient.forEach(
                        row.rowKey().withInverseIn(traffic.cluster.schema()), key -> verify(key, row)));
    }

    private CompletableFuture<Boolean> verify(RowKey key, Expected row) {
        return client.get(key, CheckedClient.Freshness.LATEST)
                .thenApply(found -> client.expect(
                        found.isPresent() == row.exists(),
                        () -> key + (found.isPresent() ? " is still there, though " : " is gone, though ")
                                + row.rowKey() + " " + row.why()));
    }

    private CompletableFuture<?> round() {
        long id = traffic.freshId();
        RowKey item = RowKey.of(id, Traffic.ITEM);
        List<RowKey> before =
                Stream.concat(Stream.of(item), edgesAt(id).stream()).toList();
        List<RowKey> namesake = List.of(RowKey.of(id, OTHER), new RowKey(traffic.freshId(), LIKES, id));
        CompletableFuture<ChangePage> start = client.call(Op.changes(ChangeFeed.NOW, 1, Duration.ZERO));
        return start.handle((page, expired) -> true)
                .thenCompose(taken -> writeAll(before, false, "was written before the erasure", this::put))
                .thenCombine(
                        writeAll(namesake, true, "belongs to another object with the erased id", this::put),
                        Boolean::logicalAnd)
                .thenCompose(written -> writeAll(edgesAt(id), false, "was imported during the erasure", this::importRow)
                        .thenCombine(client.erase(item), Boolean::logicalAnd))
                .thenCompose(done -> checkFeed(start, before))
                .thenCompose(done -> writeAll(edgesAt(id), false, "was imported after the erasure", this::importRow)
                        .thenCombine(
                                writeAll(edgesAt(id), true, "was written after the erasure was done", this::put),
                                Boolean::logicalAnd))
                .thenRun(() -> traffic.checker.count(CoverageCounter.ERASURES));
    }

    /** Once an erasure is done, the change feed no longer shows what was put in its rows. */
    private CompletableFuture<Boolean> checkFeed(CompletableFuture<ChangePage> start, List<RowKey> erased) {
        List<RowKey> hidden = erased.stream()
                .flatMap(row -> row.withInverseIn(traffic.cluster.schema()).stream())
                .toList();
        return start.thenCompose(first -> checkFeedAfter(first.next(), hidden))
                .exceptionallyCompose(failure -> TaoException.from(failure).code() == ErrorCode.CURSOR_EXPIRED
                        ? CompletableFuture.completedFuture(true)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Boolean> checkFeedAfter(String cursor, List<RowKey> hidden) {
        return client.call(Op.changes(cursor, FEED_CHANGES, Duration.ZERO)).thenCompose(page -> {
            boolean clean = page.changes().stream()
                    .map(JavaClient::changeOf)
                    .allMatch(change -> client.expect(
                            change.value() == null || !hidden.contains(change.rowKey()),
                            () -> "after an erasure, the change feed still shows " + change));
            return clean && !page.caughtUp()
                    ? checkFeedAfter(page.next(), hidden)
                    : CompletableFuture.completedFuture(clean);
        });
    }

    /** Returns one-way and two-way edges from and to an id, each with a new id at its other end. */
    private List<RowKey> edgesAt(long id) {
        return Stream.of("link", "follows", "friend")
                .flatMap(type ->
                        Stream.of(new RowKey(id, type, traffic.freshId()), new RowKey(traffic.freshId(), type, id)))
                .filter(edge -> !traffic.oneIn(3))
                .toList();
    }

    /** Writes the rows, and notes whether each must be there in the end. */
    private CompletableFuture<Boolean> writeAll(
            List<RowKey> rowKeys, boolean survive, String why, Function<RowKey, WriteOp<?>> write) {
        rowKeys.forEach(rowKey -> expected.add(new Expected(rowKey, survive, why)));
        return ScenarioClient.forEach(
                        rowKeys, rowKey -> client.call(write.apply(rowKey)).thenApply(value -> true))
                .thenApply(values -> true);
    }

    private WriteOp<?> put(RowKey rowKey) {
        WriteOp<?> put = rowKey.isObject()
                ? Op.objPut(rowKey.type(), rowKey.id(), Fields.NONE)
                : Op.assocAdd(rowKey.id(), rowKey.type(), rowKey.id2(), Fields.NONE);
        return put.requestId(client.newKey());
    }

    private WriteOp<?> importRow(RowKey edge) {
        return ImportOps.importAssoc(edge.id(), edge.type(), edge.id2(), 1, Fields.NONE);
    }
}
