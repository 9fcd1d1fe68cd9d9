package dev.tao.loadtest.history;

import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.async.Callback;
import dev.tao.loadtest.history.ReadEvent.Shown;
import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.schema.ErrorCode;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Follows the change feed through any client. Each change is judged as a read at its stamp; no acknowledged write may
 * be missing from it, and replaying it must give what the cluster holds in the end.
 */
final class FeedFollower {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int CATCH_UP_CHANGES = 1000;

    private record Seen(Slot slot, long stamp) {}

    private final Scene scene;
    private final Map<Integer, Long> lastStamps = new HashMap<>();
    private final Map<Slot, Map<Long, Value>> replayed = new HashMap<>();
    private final Map<Seen, WriteEvent> awaited = new HashMap<>();

    /** Changes that came before their write's reply. */
    private final Set<Seen> early = new HashSet<>();

    private String cursor = ChangeFeed.NOW;

    /** Writes numbered above this began after the cursor was taken. */
    private long coveredAfter = Long.MAX_VALUE;

    private long dueNanos;
    private boolean busy;

    FeedFollower(Scene scene) {
        this.scene = scene;
        this.dueNanos = scene.loop.nanoTime();
    }

    /** Reads on, unless it has only just done so. Small pages put the cursor in the middle of commits. */
    void nudge() {
        if (!busy && scene.loop.nanoTime() - dueNanos >= 0) {
            read(
                    scene.oneIn(4) ? 1 + scene.random.nextInt(8) : CATCH_UP_CHANGES,
                    Callback.of(more -> {}, failure -> {}));
        }
    }

    void onAcknowledged(WriteEvent write) {
        for (WriteEvent.Effect effect : write.effects()) {
            var seen = new Seen(effect.slot(), write.stamp());
            if (write.number() > coveredAfter
                    && !effect.imported()
                    && scene.isInPlay(effect.slot())
                    && !early.remove(seen)) {
                awaited.put(seen, write);
            }
        }
    }

    /** For a cluster that has gone quiet. */
    void catchUp(Callback<Boolean> then) {
        read(CATCH_UP_CHANGES, then.after(more -> {
            if (more) {
                catchUp(then);
                return;
            }
            awaited.values().stream()
                    .min(Comparator.comparingLong(WriteEvent::number))
                    .ifPresent(write -> scene.checker.violated(
                            Rule.FEED, "the change feed has caught up, and left a write out", write));
            then.succeed(true);
        }));
    }

    /** Holds the replay against a page of the quiet cluster. */
    void compare(ReadEvent settled) {
        Map<Long, Value> rows = replayed.getOrDefault(settled.list(), Map.of());
        boolean differs = settled.question() instanceof Question.Count
                ? rows.size() > settled.reply().count()
                : settled.reply().rows().stream()
                        .anyMatch(row -> rows.containsKey(row.id2())
                                ? !row.value().equals(rows.get(row.id2()))
                                : row.value().mark() > coveredAfter);
        if (differs) {
            scene.checker.violated(Rule.FEED, "replaying the change feed gives " + rows, settled);
        }
    }

    private void read(int limit, Callback<Boolean> then) {
        Caller caller = scene.anyOf(scene.callers);
        busy = true;
        scene.begin("changes");
        scene.loop.when(
                caller.tao.callAsync(Op.changes(cursor, limit, Duration.ZERO)),
                page -> {
                    rest();
                    coveredAfter = Math.min(coveredAfter, scene.checker.writesBegun());
                    cursor = page.next();
                    Map<Integer, Long> pageStart = Map.copyOf(lastStamps);
                    page.changes().forEach(change -> take(caller, change, pageStart));
                    then.succeed(!page.changes().isEmpty());
                },
                failure -> {
                    rest();
                    if (failure.code() == ErrorCode.CURSOR_EXPIRED) {
                        startOver();
                        then.succeed(true);
                    } else {
                        scene.readFailed("the change feed", failure);
                        then.fail(failure);
                    }
                });
    }

    private void rest() {
        busy = false;
        scene.end("changes");
        dueNanos = scene.loop.nanoTime() + PAUSE_NANOS;
    }

    private void startOver() {
        scene.checker.cursorExpired();
        cursor = ChangeFeed.NOW;
        coveredAfter = Long.MAX_VALUE;
        Stream.of(lastStamps, replayed, awaited).forEach(Map::clear);
    }

    private void take(Caller caller, GraphChange change, Map<Integer, Long> pageStart) {
        GraphChange.Origin origin = change.origin();
        if (origin.stamp() <= pageStart.getOrDefault(origin.shard(), 0L)
                || origin.stamp() < lastStamps.getOrDefault(origin.shard(), 0L)) {
            scene.checker.violated(
                    Rule.FEED,
                    "the change feed repeats a change, goes back, or splits a stamp between two pages, at " + change);
        }
        lastStamps.put(origin.shard(), origin.stamp());
        Slot slot = slotOf(change);
        if (!scene.isInPlay(slot)) {
            return;
        }
        Value value = change instanceof GraphChange.ObjPut put
                ? Scene.valueOf(put.object())
                : change instanceof GraphChange.AssocAdd add ? Scene.valueOf(add.assoc()) : null;
        replayed.computeIfAbsent(slot.list(), list -> new HashMap<>()).compute(slot.id2(), (id2, old) -> value);
        if (awaited.remove(new Seen(slot, origin.stamp())) == null) {
            early.add(new Seen(slot, origin.stamp()));
        }
        long now = scene.loop.nanoTime();
        scene.checker.recordChange(new ReadEvent(
                caller.number,
                slot.list(),
                new Question.Among(List.of(slot.id2())),
                ReadEvent.Demand.NONE,
                now,
                now,
                origin.stamp(),
                0,
                new ReadEvent.Reply(value == null ? List.of() : List.of(new Shown(slot.id2(), value)), false, 0)));
    }

    private static Slot slotOf(GraphChange change) {
        if (change instanceof GraphChange.ObjPut put) {
            return Slot.of(put.object().id(), put.object().type());
        }
        if (change instanceof GraphChange.ObjDelete delete) {
            return Slot.of(delete.id(), delete.type());
        }
        if (change instanceof GraphChange.AssocAdd add) {
            return new Slot(add.assoc().id1(), add.assoc().atype(), add.assoc().id2());
        }
        var delete = (GraphChange.AssocDelete) change;
        return new Slot(delete.id1(), delete.atype(), delete.id2());
    }
}
