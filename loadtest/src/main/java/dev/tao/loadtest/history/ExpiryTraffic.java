package dev.tao.loadtest.history;

import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.loadtest.history.CheckedClient.Freshness;
import dev.tao.loadtest.history.CheckedClient.StepReply;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Makes objects and edges that soon expire, and refreshes each a few times at about the moment when it is due, an edge from either end. A refresh must find its row
 * unless that was due. Half of them end with a refresh that keeps the row for an hour or more, and in the end exactly those must be there, with both halves.
 */
final class ExpiryTraffic implements Scenario {
    private static final String SESSION = "session";
    private static final String MUTES = "mutes";
    private static final String UNTIL = "until";
    private static final long NEVER = Long.MAX_VALUE;
    private static final int OPEN_MAX = 16;
    private static final int LIFE_MS_MIN = 100;
    private static final int LIFE_MS_MAX = 600;

    /** A refresh begins up to this long before or after its row is due. */
    private static final int RACE_MS = 250;

    /** Longer than a history, and shorter than many jumps of a clock. */
    private static final long KEPT_MS = TimeUnit.HOURS.toMillis(1);

    /** A row, whose writes follow one another. */
    private static final class Lease {
        final RowKey rowKey;

        /** For each half, the due time of the last write that it surely has. */
        final Map<RowKey, Long> knownDueMs = new HashMap<>();

        Ticket ticket = Ticket.NONE;
        long dueMs;

        Lease(RowKey rowKey) {
            this.rowKey = rowKey;
        }
    }

    private final TrafficState traffic;
    private final ScenarioClient client;
    private final List<Lease> leases = new ArrayList<>();

    ExpiryTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.client = new ScenarioClient(traffic, Violation.Rule.EXPIRY, OPEN_MAX);
    }

    @Override
    public void start() {
        client.start(this::round);
    }

    @Override
    public CompletableFuture<?> verify() {
        return ScenarioClient.inTurn(
                leases, lease -> ScenarioClient.forEach(halvesOf(lease), half -> verify(half, lease.dueMs)));
    }

    private CompletableFuture<Boolean> verify(RowKey half, long dueMs) {
        if (dueMs < traffic.nowMs() + KEPT_MS / 2) {
            traffic.checker.count(CoverageCounter.EXPIRIES);
            return client.awaitExpiry(half, dueMs);
        }
        return client.get(half, Freshness.LATEST)
                .thenApply(row ->
                        client.expect(row.isPresent(), () -> half + " is gone, though it was refreshed in time"));
    }

    private CompletableFuture<Boolean> round() {
        long id = traffic.freshId();
        // Edges point at earlier objects, so that an expiry moves an entry of the list that counts them.
        var lease = new Lease(
                leases.isEmpty() || traffic.oneIn(2)
                        ? RowKey.of(id, SESSION)
                        : new RowKey(id, MUTES, traffic.anyOf(leases).rowKey.id()));
        leases.add(lease);
        CompletableFuture<Boolean> last = write(lease, traffic.oneIn(5) ? Kind.IMPORT : Kind.PUT, soon(lease));
        if (traffic.oneIn(2)) {
            last = last.thenCompose(done -> refresh(lease, () -> soon(lease)));
        }
        return traffic.oneIn(2)
                ? last
                : last.thenCompose(done -> refresh(lease, () -> traffic.oneIn(2) ? NEVER : traffic.nowMs() + KEPT_MS));
    }

    private CompletableFuture<Boolean> refresh(Lease lease, LongSupplier dueMs) {
        return client.pause(lease.dueMs - traffic.nowMs() + traffic.random.nextInt(-RACE_MS, RACE_MS))
                .thenCompose(due -> write(lease, traffic.oneIn(3) ? Kind.PUT : Kind.PATCH, dueMs.getAsLong()));
    }

    /** It carries the last write's ticket, and so outranks that even if its inverse has not arrived. */
    private CompletableFuture<Boolean> write(Lease lease, Kind kind, long dueMs) {
        RowKey half = traffic.anyOf(halvesOf(lease));
        WriteStep step = WriteStep.of(
                kind,
                half,
                half.isObject() ? OptionalLong.empty() : OptionalLong.of(1),
                Fields.of(UNTIL, dueMs == NEVER ? null : Instant.ofEpochMilli(dueMs)));
        return client.write(List.of(step), lease.ticket)
                .thenApply(result -> onWritten(lease, half, dueMs, result))
                .exceptionallyCompose(failure -> TaoException.from(failure).code() == ErrorCode.NOT_FOUND
                        ? CompletableFuture.completedFuture(checkWasDue(lease, half))
                        : CompletableFuture.failedFuture(failure));
    }

    private boolean onWritten(Lease lease, RowKey half, long dueMs, Result<List<StepReply>> result) {
        if (result.value().get(0).outcome() == Outcome.CREATED) {
            checkWasDue(lease, half);
        } else {
            traffic.checker.count(CoverageCounter.REFRESHES);
        }
        (result.inverse() == Inverse.DONE ? halvesOf(lease) : List.of(half))
                .forEach(each -> lease.knownDueMs.put(each, dueMs));
        lease.ticket = result.ticket();
        lease.dueMs = dueMs;
        return true;
    }

    private boolean checkWasDue(Lease lease, RowKey half) {
        long dueMs = lease.knownDueMs.getOrDefault(half, 0L);
        return client.expect(
                traffic.checker.faults().mayHaveExpired(dueMs, traffic.nowMs()),
                () -> half + " was gone " + (dueMs - traffic.nowMs()) + " ms before it was due");
    }

    private long soon(Lease lease) {
        return Math.max(lease.dueMs, traffic.nowMs()) + traffic.random.nextInt(LIFE_MS_MIN, LIFE_MS_MAX);
    }

    private List<RowKey> halvesOf(Lease lease) {
        return lease.rowKey.withInverseIn(traffic.cluster.schema());
    }
}
