package dev.tao.loadtest.history;

import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Fate;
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
 * Judges a history as it happens, on one thread. Events are recorded in the order they end.
 *
 * <p>Every read names its stamp and every write its version, so nothing has to be searched for: a reply either is the
 * state at its stamp or is not. Only two things are not told exactly, when an inverse landed and whether an unanswered
 * write did. Those are kept as ranges, which reads narrow and may not contradict.
 *
 * <p>A read is judged once every write that it can have seen has its reply, and is then forgotten. Memory grows with
 * the writes alone.
 */
public final class HistoryChecker {
    private static final int LENGTHS_KEPT = 4096;
    private static final int LONG_LIST_EDGES = 64;

    private record At(RowKey list, long stamp) {}

    private final Cluster cluster;
    private final BiPredicate<Integer, Long> wasLost;
    private final ViolationCounter report = new ViolationCounter();
    private final HistoryIndex history;
    private final List<ShardTimeline> timelines;
    private final Map<At, ReadEvent> lengths = new LinkedHashMap<>();

    /** The start of each unanswered write, by its number. */
    private final NavigableMap<Long, Long> open = new TreeMap<>();

    private final Deque<Event> unjudged = new ArrayDeque<>();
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
        this.history = new HistoryIndex(cluster, report);
        this.timelines = Stream.generate(() -> new ShardTimeline(report))
                .limit(cluster.shardCount())
                .toList();
    }

    /** Announces a write, and returns its number. */
    public long begin(long startNanos) {
        open.put(++lastNumber, startNanos);
        return lastNumber;
    }

    public void record(WriteEvent write) {
        open.remove(write.number());
        count(
                switch (write.fate()) {
                    case APPLIED -> CoverageCounter.WRITES_ACKNOWLEDGED;
                    case REFUSED -> CoverageCounter.WRITES_REFUSED;
                    case UNKNOWN -> CoverageCounter.WRITES_UNKNOWN;
                });
        ShardTimeline timeline = timelineOf(write.id());
        history.add(write, timeline.stampBefore(write.startNanos()) + 1);
        unjudged.add(write);
        if (write.fate() != Fate.APPLIED) {
            return;
        }
        if (write.tookStamp()) {
            timeline.check(write);
        }
        timeline.note(write.stamp(), write);
        write.inverseStamps().forEach((shard, stamp) -> timelines.get(shard).note(stamp, write));
    }

    public void record(QueryEvent query) {
        unjudged.add(query);
    }

    /** A change of the change feed, as a read of its row at its stamp that owes no freshness. */
    public void recordChange(ReadEvent change) {
        changes.add(change);
        unjudged.add(change);
    }

    public void record(ReadEvent read) {
        if (wasLost.test(cluster.shardOf(read.list().id()), read.stamp())) {
            return;
        }
        ShardTimeline timeline = timelineOf(read.list().id());
        timeline.check(read);
        timeline.note(read.stamp(), read);
        unjudged.add(read);
    }

    long writesBegun() {
        return lastNumber;
    }

    FaultLog faults() {
        return faults;
    }

    void count(CoverageCounter measure) {
        counts.merge(measure, 1L, Long::sum);
    }

    /** For what a client can tell at once, with no need of the history. */
    void violated(Rule rule, String what, Event... events) {
        report.add(rule, what, events);
    }

    /** Judges all that no unanswered write can bear on. */
    public void advance() {
        long horizon = open.isEmpty() ? Long.MAX_VALUE : open.firstEntry().getValue();
        List<Event> due = new ArrayList<>();
        while (!unjudged.isEmpty() && unjudged.element().endNanos() < horizon) {
            Event event = unjudged.remove();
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
                new QueryChecker(query, history, report, slot -> statesDuring(query, slot)).judge();
            } else if (changes.remove(event)) {
                count(CoverageCounter.CHANGES_CHECKED);
                ReadChecker.judge((ReadEvent) event, cluster.schema(), history, report);
            } else if (event instanceof ReadEvent read) {
                judge(read);
            } else {
                checkPremises((WriteEvent) event);
            }
        }
    }

    public Verdict verdict() {
        advance();
        return new Verdict(Map.copyOf(counts), report.count(), report.examples());
    }

    /** The first call that failed in a way that no fault explains, not even lost history. */
    public Optional<Violation> firstError() {
        return report.firstError();
    }

    private void judge(ReadEvent read) {
        if (ReadChecker.judge(read, cluster.schema(), history, report)) {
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

    private RowHistory.States statesDuring(QueryEvent query, RowKey slot) {
        ShardTimeline timeline = timelineOf(slot.id());
        RequiredStamp own = query.owed().get(cluster.shardOf(slot.id()));
        long least = query.latest()
                ? timeline.stampBefore(query.startNanos())
                : timeline.stampOwed(query.startNanos(), query.staleMs());
        return history.statesBetween(slot, own == null ? least : Math.max(least, own.stamp()), query.endNanos());
    }

    /** Even where the writes leave a list's length open, it has just one at each stamp. */
    private void compareLength(ReadEvent read) {
        if (lengthOf(read) >= 0) {
            if (lengths.size() == LENGTHS_KEPT) {
                lengths.remove(lengths.keySet().iterator().next());
            }
            ReadEvent other = lengths.putIfAbsent(new At(read.list(), read.stamp()), read);
            if (other != null && lengthOf(other) != lengthOf(read)) {
                report.add(Rule.COUNT, read.list() + " has two lengths at one stamp", other, read);
            }
        }
    }

    /** Negative if the read does not tell. */
    private static long lengthOf(ReadEvent read) {
        if (read.question() instanceof ReadRequest.Count) {
            return read.reply().count();
        }
        return read.question() instanceof ReadRequest.Span span
                        && span.coversList()
                        && !read.reply().more()
                ? read.reply().rows().size()
                : -1;
    }

    private void checkRefusal(WriteEvent write) {
        long least = timelineOf(write.id()).stampBefore(write.startNanos());
        if (write.premises().stream()
                .noneMatch(need -> history.statesBetween(need.slot(), least, write.endNanos())
                        .any(value -> !need.holdsFor(value)))) {
            report.add(
                    Rule.OUTCOME,
                    "a write was refused, though its conditions held all along",
                    history.statesBetween(write.premises().get(0).slot(), least, write.endNanos())
                            .evidence(write));
        }
    }

    private void checkPremises(WriteEvent write) {
        if (write.fate() == Fate.REFUSED && !write.premises().isEmpty()) {
            checkRefusal(write);
            return;
        }
        long stampBefore = write.tookStamp() ? write.stamp() - 1 : write.stamp();
        for (Precondition premise : write.premises()) {
            RowHistory.States before = history.statesOf(premise.slot(), stampBefore, false);
            if (!before.any(premise::mayHoldFor)) {
                report.add(
                        Rule.OUTCOME,
                        "a write's outcome does not fit what " + premise.slot() + " was just before it",
                        before.evidence(write));
            }
        }
    }

    private ShardTimeline timelineOf(long id) {
        return timelines.get(cluster.shardOf(id));
    }
}
