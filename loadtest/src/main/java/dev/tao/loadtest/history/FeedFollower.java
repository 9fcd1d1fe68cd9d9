package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.ChangeFeed;
import dev.tao.loadtest.history.ReadEvent.Shown;
import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.protocol.async.Callback;
import dev.tao.schema.ErrorCode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Follows the change feed through random clients. Each change is checked as a read at its stamp. No acknowledged write
 * may be missing from the feed, and replaying it must give what the cluster holds in the end.
 */
final class FeedFollower {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int CATCH_UP_CHANGES = 1000;

    private record Seen(RowKey rowKey, long version) {}

    private final TrafficState traffic;
    private final Map<Integer, Long> lastStamps = new HashMap<>();
    private final Map<RowKey, Map<Long, RowValue>> replayed = new HashMap<>();
    private final Map<Seen, WriteEvent> awaited = new HashMap<>();

    /** Changes that came before their write's reply. */
    private final Set<Seen> early = new HashSet<>();

    private String cursor = ChangeFeed.NOW;

    /** Writes numbered above this began after the cursor was taken. */
    private long coveredAfter = Long.MAX_VALUE;

    private long dueNanos;
    private boolean busy;

    FeedFollower(TrafficState traffic) {
        this.traffic = traffic;
        this.dueNanos = traffic.loop.nanoTime();
    }

    /** Reads the next page, unless one was read just now. Small pages put the cursor in the middle of commits. */
    void pollIfDue() {
        if (!busy && traffic.loop.nanoTime() - dueNanos >= 0) {
            read(
                    traffic.oneIn(4) ? 1 + traffic.random.nextInt(8) : CATCH_UP_CHANGES,
                    Callback.of(more -> {}, failure -> {}));
        }
    }

    void onAcknowledged(WriteEvent write) {
        for (WriteEvent.Effect effect : write.effects()) {
            var seen = new Seen(effect.rowKey(), write.stamp());
            if (write.number() > coveredAfter
                    && !effect.imported()
                    && traffic.isChecked(effect.rowKey())
                    && !early.remove(seen)) {
                awaited.put(seen, write);
            }
        }
    }

    /** Reads the feed to its end, and checks that no write is missing. The cluster must be idle. */
    void catchUp(Callback<Boolean> then) {
        read(CATCH_UP_CHANGES, then.after(more -> {
            if (more) {
                catchUp(then);
                return;
            }
            awaited.values().stream()
                    .min(Comparator.comparingLong(WriteEvent::number))
                    .ifPresent(write -> traffic.checker.violated(
                            Rule.FEED, "the change feed has caught up, and left a write out", write));
            then.succeed(true);
        }));
    }

    /** Compares the replayed feed with a page that was read from the idle cluster. */
    void compare(ReadEvent settled) {
        Map<Long, RowValue> rows = replayed.getOrDefault(settled.list(), Map.of());
        boolean differs = settled.request() instanceof ReadRequest.Count
                ? rows.size() > settled.reply().count()
                : settled.reply().rows().stream()
                        .anyMatch(row -> rows.containsKey(row.id2())
                                ? !row.value().equals(rows.get(row.id2()))
                                : row.value().mark() > coveredAfter);
        if (differs) {
            traffic.checker.violated(Rule.FEED, "replaying the change feed gives " + rows, settled);
        }
    }

    private void read(int limit, Callback<Boolean> then) {
        ClientState caller = traffic.anyCaller();
        long sentNanos = traffic.loop.nanoTime();
        busy = true;
        traffic.begin("changes");
        traffic.loop.when(
                caller.client.changes(cursor, limit),
                page -> {
                    endPoll();
                    coveredAfter = Math.min(coveredAfter, traffic.checker.writesBegun());
                    cursor = requireNonNull(page.next());
                    Map<Integer, Long> pageStart = Map.copyOf(lastStamps);
                    page.items().forEach(change -> take(caller, change, pageStart));
                    then.succeed(!page.items().isEmpty());
                },
                failure -> {
                    endPoll();
                    if (failure.code() == ErrorCode.CURSOR_EXPIRED) {
                        startOver();
                        then.succeed(true);
                    } else {
                        traffic.readFailed(caller + ": the change feed", failure, sentNanos, traffic.allShards);
                        then.fail(failure);
                    }
                });
    }

    private void endPoll() {
        busy = false;
        traffic.end("changes");
        dueNanos = traffic.loop.nanoTime() + PAUSE_NANOS;
    }

    private void startOver() {
        traffic.checker.count(CoverageCounter.CURSORS_EXPIRED);
        cursor = ChangeFeed.NOW;
        coveredAfter = Long.MAX_VALUE;
        Stream.of(lastStamps, replayed, awaited).forEach(Map::clear);
    }

    private void take(ClientState caller, CheckedClient.Change change, Map<Integer, Long> pageStart) {
        if (change.stamp() <= pageStart.getOrDefault(change.shard(), 0L)
                || change.stamp() < lastStamps.getOrDefault(change.shard(), 0L)) {
            traffic.checker.violated(
                    Rule.FEED,
                    "the change feed repeats a change, goes back, or splits a stamp between two pages, at " + change);
        }
        lastStamps.put(change.shard(), change.stamp());
        RowKey rowKey = change.rowKey();
        if (traffic.cluster.schema().lists().stream()
                .anyMatch(list -> list.name().equals(rowKey.type()))) {
            traffic.checker.violated(Rule.FEED, "the change feed shows an entry of a list: " + change);
        }
        if (!traffic.isChecked(rowKey)) {
            return;
        }
        // Only an inverse, or a part of a transaction across shards, is stored later than its version.
        if (change.shard() != traffic.cluster.shardOf(rowKey.id())
                || change.version() > change.stamp()
                || (change.version() < change.stamp()
                        && rowKey.isObject()
                        && !traffic.uses(Traffic.Feature.ACROSS_SHARDS))) {
            traffic.checker.violated(Rule.FEED, "a change has the wrong shard or version: " + change);
        }
        RowValue value = change.value();
        replayed.computeIfAbsent(rowKey.list(), list -> new HashMap<>()).compute(rowKey.id2(), (id2, old) -> value);
        var seen = new Seen(rowKey, change.version());
        if (awaited.remove(seen) == null) {
            early.add(seen);
        }
        long now = traffic.loop.nanoTime();
        traffic.checker.recordChange(new ReadEvent(
                caller.toString(),
                rowKey.list(),
                new ReadRequest.Among(List.of(rowKey.id2())),
                ReadEvent.Demand.NONE,
                now,
                now,
                change.stamp(),
                0,
                new ReadEvent.Reply(value == null ? List.of() : List.of(new Shown(rowKey.id2(), value)), false, 0)));
    }
}
