package dev.tao.loadtest.history;

import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Fate;
import dev.tao.schema.Cluster;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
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
public final class Checker {
    private record At(Object what, long stamp) {}

    private final Cluster cluster;
    private final Report report = new Report();
    private final Ledger ledger;
    private final List<Timeline> timelines;
    private final Map<At, WriteEvent> writesByStamp = new HashMap<>();

    /** The start of each unanswered write, by its number. */
    private final NavigableMap<Long, Long> open = new TreeMap<>();

    private final Deque<Event> unjudged = new ArrayDeque<>();
    private final Map<Fate, Long> writes = new EnumMap<>(Fate.class);
    private long lastNumber;
    private long readsChecked;
    private long readsExact;
    private long readsStale;
    private long readsFailed;

    public Checker(Cluster cluster) {
        this.cluster = cluster;
        this.ledger = new Ledger(cluster, report);
        this.timelines = Stream.generate(() -> new Timeline(report))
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
        writes.merge(write.fate(), 1L, Long::sum);
        Timeline timeline = timelineOf(write.id());
        ledger.add(write, timeline.stampBefore(write.startNanos()) + 1);
        if (write.fate() != Fate.APPLIED) {
            return;
        }
        // An import that changes nothing takes no stamp.
        if (write.effects().stream().noneMatch(WriteEvent.Effect::imported)) {
            timeline.check(write);
            WriteEvent other = writesByStamp.put(new At(cluster.shardOf(write.id()), write.stamp()), write);
            if (other != null) {
                report.add(Rule.ONCE, "two writes have one stamp", other, write);
            }
        }
        timeline.note(write.stamp(), write);
        if (write.inverseStamp() != 0) {
            timelineOf(write.effects().get(0).slot().id2()).note(write.inverseStamp(), write);
        }
        unjudged.add(write);
    }

    public void record(ReadEvent read) {
        Timeline timeline = timelineOf(read.list().id());
        timeline.check(read);
        timeline.note(read.stamp(), read);
        unjudged.add(read);
    }

    void readFailed() {
        readsFailed++;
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
            readsChecked += event instanceof ReadEvent ? 1 : 0;
            if (!(event instanceof ReadEvent read) || ledger.learnFrom(read)) {
                due.add(event);
            }
        }
        Map<At, ReadEvent> lengths = new HashMap<>();
        for (Event event : due) {
            if (event instanceof ReadEvent read) {
                readsExact += ReadJudge.judge(read, cluster.schema(), ledger, report) ? 1 : 0;
                readsStale += read.staleMs() > 0 ? 1 : 0;
                compareLength(read, lengths);
            } else {
                checkPremises((WriteEvent) event);
            }
        }
    }

    public Verdict verdict() {
        advance();
        return new Verdict(
                readsChecked,
                readsExact,
                readsStale,
                readsFailed,
                writes.getOrDefault(Fate.APPLIED, 0L),
                writes.getOrDefault(Fate.REFUSED, 0L),
                writes.getOrDefault(Fate.UNKNOWN, 0L),
                report.count(),
                report.examples());
    }

    /** Even where the writes leave a list's length open, it has just one at each stamp. */
    private void compareLength(ReadEvent read, Map<At, ReadEvent> lengths) {
        if (lengthOf(read) >= 0) {
            ReadEvent other = lengths.putIfAbsent(new At(read.list(), read.stamp()), read);
            if (other != null && lengthOf(other) != lengthOf(read)) {
                report.add(Rule.COUNT, read.list() + " has two lengths at one stamp", other, read);
            }
        }
    }

    /** Negative if the read does not tell. */
    private static long lengthOf(ReadEvent read) {
        if (read.question() instanceof Question.Count) {
            return read.reply().count();
        }
        return read.question() instanceof Question.Span span
                        && span.coversList()
                        && !read.reply().more()
                ? read.reply().rows().size()
                : -1;
    }

    private void checkPremises(WriteEvent write) {
        for (WriteEvent.Premise premise : write.premises()) {
            RowHistory.States before = ledger.statesOf(premise.slot(), write.stamp() - 1, false);
            // A write that no read has shown may have had any version.
            if (!before.any(value -> premise.holdsFor(
                    value != null && value.version() == 0 && premise.version() != null
                            ? new Value(value.mark(), value.time(), premise.version())
                            : value))) {
                report.add(
                        Rule.OUTCOME,
                        "a write's outcome does not fit what " + premise.slot() + " was just before it",
                        before.evidence(write));
            }
        }
    }

    private Timeline timelineOf(long id) {
        return timelines.get(cluster.shardOf(id));
    }
}
