package dev.tao.loadtest.history;

import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Status;
import dev.tao.protocol.Cluster;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Checks a history as it happens, on one thread. Events are recorded in the order that they end.
 *
 * <p>Every read reports its stamp and every write its version, so no search for a valid order is needed: a reply either
 * is the state at its stamp or is not. Only two things are not reported exactly: when an inverse or a part of a transaction across shards was stored, and
 * whether an unanswered write was. Those are kept as ranges of stamps, which reads narrow and may not contradict.
 *
 * <p>A read is checked once every write that it can have seen has its reply, and is then forgotten. Memory grows only
 * with the writes.
 */
public final class HistoryChecker {
    private static final int LENGTHS_KEPT = 4096;
    private static final int LONG_LIST_EDGES = 64;

    private record At(RowKey list, long stamp) {}

    private final Cluster cluster;
    private final BiPredicate<Integer, Long> wasLost;
    private final ViolationCounter violations = new ViolationCounter();
    private final HistoryIndex history;
    private final List<ShardTimeline> timelines;
    private final Map<At, ReadEvent> lengths = new LinkedHashMap<>();

    /** The start of each unanswered write, by its number. */
    private final NavigableMap<Long, Long> open = new TreeMap<>();

    private final Deque<Event> unchecked = new ArrayDeque<>();
    private final Set<Event> changes = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<CoverageCounter, Long> counts = new EnumMap<>(CoverageCounter.class);
    private final FaultLog faults;
    private long lastNumber;

    public HistoryChecker(Cluster cluster, FaultLog faults) {
        this(cluster, faults, (shard, stamp) -> false);
    }

    /** For a history that begins after a restore. A read that names a stamp of a shard which {@code wasLost} is left out. */
    public HistoryChecker(Cluster cluster, FaultLog faults, BiPredicate<Integer, Long> wasLost) {
        this.faults = faults;
        this.wasLost = wasLost;
        this.cluster = cluster;
        this.history = new HistoryIndex(cluster, violations);
        this.timelines = Stream.generate(() -> new ShardTimeline(violations))
                .limit(cluster.shardCount())
                .toList();
    }

    /** Announces a write, and returns its number. */
    long begin(long startNanos) {
        open.put(++lastNumber, startNanos);
        return lastNumber;
    }

    void record(WriteEvent write) {
        open.remove(write.number());
        count(
                switch (write.status()) {
                    case APPLIED -> CoverageCounter.WRITES_ACKNOWLEDGED;
                    case REFUSED -> CoverageCounter.WRITES_REFUSED;
                    case UNKNOWN -> CoverageCounter.WRITES_UNKNOWN;
                });
        ShardTimeline timeline = timelineOf(write.id());
        history.add(write, timeline.stampBefore(write.startNanos()) + 1);
        unchecked.add(write);
        if (write.status() != Status.APPLIED) {
            return;
        }
        if (write.tookStamp()) {
            timeline.check(write);
        }
        write.partStamps().forEach((shard, stamp) -> {
            timelines.get(shard).check(write);
            timelines.get(shard).note(stamp, write);
        });
        timeline.note(write.stamp(), write);
        write.inverseStamps().forEach((shard, stamp) -> timelines.get(shard).note(stamp, write));
    }

    void record(QueryEvent query) {
        unchecked.add(query);
    }

    /** Records a change from the feed, as a read of its row at its stamp with no requirement of freshness. */
    void recordChange(ReadEvent change) {
        changes.add(change);
        unchecked.add(change);
    }

    void record(ReadEvent read) {
        if (wasLost.test(cluster.shardOf(read.list().id()), read.stamp())) {
            return;
        }
        ShardTimeline timeline = timelineOf(read.list().id());
        timeline.check(read);
        timeline.note(read.stamp(), read);
        unchecked.add(read);
    }

    long writesBegun() {
        return lastNumber;
    }

    FaultLog faults() {
        return faults;
    }

    void count(CoverageCounter counter) {
        counts.merge(counter, 1L, Long::sum);
    }

    /** Reports a violation that a client can see at once, without the history. */
    void violated(Rule rule, String what, Event... events) {
        violations.add(rule, what, events);
    }

    /** Checks every event that no unanswered write can affect. */
    void advance() {
        long horizon = open.isEmpty() ? Long.MAX_VALUE : open.firstEntry().getValue();
        List<Event> due = new ArrayList<>();
        while (!unchecked.isEmpty() && unchecked.element().endNanos() < horizon) {
            Event event = unchecked.remove();
            if (event instanceof ReadEvent && !changes.contains(event)) {
                count(CoverageCounter.READS_CHECKED);
            }
            if (!(event instanceof ReadEvent read) || history.learnFrom(read)) {
                due.add(event);
            }
        }
        for (Event event : due) {
            if (event instanceof QueryEvent query) {
                count(CoverageCounter.QUERIES_CHECKED);
                new QueryChecker(query, history, violations, rowKey -> statesDuring(query, rowKey)).check();
            } else if (changes.remove(event)) {
                count(CoverageCounter.CHANGES_CHECKED);
                ReadChecker.check((ReadEvent) event, cluster.schema(), history, violations);
            } else if (event instanceof ReadEvent read) {
                checkRead(read);
            } else {
                checkPreconditions((WriteEvent) event);
            }
        }
    }

    public Verdict verdict() {
        advance();
        return new Verdict(Map.copyOf(counts), violations.count(), violations.examples());
    }

    /** The first call that failed in a way that no fault explains, not even lost history. */
    public Optional<Violation> firstError() {
        return violations.firstError();
    }

    private void checkRead(ReadEvent read) {
        if (ReadChecker.check(read, cluster.schema(), history, violations)) {
            count(CoverageCounter.READS_EXACT);
        }
        if (read.staleMs() > 0) {
            count(CoverageCounter.READS_STALE);
        }
        if (history.rowsOf(read.list()).size() > LONG_LIST_EDGES) {
            count(CoverageCounter.READS_OF_LONG_LISTS);
        }
        compareLength(read);
    }

    private RowHistory.States statesDuring(QueryEvent query, RowKey rowKey) {
        ShardTimeline timeline = timelineOf(rowKey.id());
        RequiredStamp own = query.requiredStamps().get(cluster.shardOf(rowKey.id()));
        long least = query.latest()
                ? timeline.stampBefore(query.startNanos())
                : timeline.minStamp(query.startNanos(), query.staleMs());
        return history.statesBetween(rowKey, own == null ? least : Math.max(least, own.stamp()), query.endNanos());
    }

    private RowHistory.States statesDuring(WriteEvent write, RowKey rowKey) {
        return history.statesBetween(rowKey, timelineOf(rowKey.id()).stampBefore(write.startNanos()), write.endNanos());
    }

    /** Even if the writes allow a list several lengths, all reads at one stamp must agree on one. */
    private void compareLength(ReadEvent read) {
        if (lengthOf(read) >= 0) {
            if (lengths.size() == LENGTHS_KEPT) {
                lengths.remove(lengths.keySet().iterator().next());
            }
            ReadEvent other = lengths.putIfAbsent(new At(read.list(), read.stamp()), read);
            if (other != null && lengthOf(other) != lengthOf(read)) {
                violations.add(Rule.COUNT, read.list() + " has two lengths at one stamp", other, read);
            }
        }
    }

    /** Returns the list's length, or -1 if the read does not show it. */
    private static long lengthOf(ReadEvent read) {
        if (read.request() instanceof ReadRequest.Count) {
            return read.reply().count();
        }
        return read.request() instanceof ReadRequest.Span span
                        && span.coversList()
                        && !read.reply().more()
                ? read.reply().rows().size()
                : -1;
    }

    private void checkRefusal(WriteEvent write) {
        if (write.preconditions().stream()
                .noneMatch(need -> statesDuring(write, need.rowKey()).any(value -> !need.holdsFor(value)))) {
            violations.add(
                    Rule.OUTCOME,
                    "a write was refused, though its conditions held all along",
                    statesDuring(write, write.preconditions().get(0).rowKey()).evidence(write));
        }
    }

    private void checkPreconditions(WriteEvent write) {
        if (write.status() == Status.REFUSED && !write.preconditions().isEmpty()) {
            checkRefusal(write);
            return;
        }
        // A transaction across shards holds its rows from before its stamp, so this holds on each of its shards.
        long stampBefore = write.tookStamp() ? write.stamp() - 1 : write.stamp();
        for (Precondition precondition : write.preconditions()) {
            RowHistory.States before = history.statesOf(precondition.rowKey(), stampBefore, false);
            if (!before.any(precondition::mayHoldFor)) {
                violations.add(
                        Rule.OUTCOME,
                        "a write's outcome does not fit what " + precondition.rowKey() + " was just before it",
                        before.evidence(write));
            }
        }
    }

    private ShardTimeline timelineOf(long id) {
        return timelines.get(cluster.shardOf(id));
    }
}
