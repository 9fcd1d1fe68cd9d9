package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Fate;
import dev.tao.protocol.Cluster;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The history of every row: built from the writes' replies, and narrowed by each row that a read shows. */
final class HistoryIndex {
    private record At(int shard, long stamp) {}

    private final Cluster cluster;
    private final ViolationCounter report;
    private final Map<RowKey, Map<Long, RowHistory>> lists = new HashMap<>();
    private final Map<At, WriteEvent> writesByStamp = new HashMap<>();
    private final Map<Long, WriteEvent> refused = new HashMap<>();

    HistoryIndex(Cluster cluster, ViolationCounter report) {
        this.cluster = cluster;
        this.report = report;
    }

    /** {@code earliest} is the least stamp that the write can have, if its reply does not tell. */
    void add(WriteEvent write, long earliest) {
        if (write.fate() == Fate.REFUSED) {
            refused.put(write.number(), write);
            return;
        }
        int home = cluster.shardOf(write.id());
        Map<Integer, List<StampRange>> inverses = new HashMap<>();
        for (WriteEvent.Effect effect : write.effects()) {
            var fact = new WrittenRow(write, effect, home);
            long from = fact.version() == 0 ? earliest : fact.version();
            claim(fact.version(), write);
            row(effect.slot())
                    .add(new StampRange(fact, from, write.fate() == Fate.APPLIED ? write.stamp() : StampRange.OPEN));
            RowKey inverse = effect.slot().inverseIn(cluster.schema());
            if (inverse != null) {
                int shard = cluster.shardOf(inverse.id());
                long by = shard == home ? write.stamp() : write.inverseStamps().getOrDefault(shard, 0L);
                var landing = new StampRange(fact, from, by == 0 ? StampRange.OPEN : by);
                landing.companions = inverses.computeIfAbsent(shard, first -> new ArrayList<>(1));
                landing.companions.add(landing);
                row(inverse).add(landing);
            }
        }
    }

    /** By {@code id2}. */
    Map<Long, RowHistory> rowsOf(RowKey list) {
        return lists.getOrDefault(list, Map.of());
    }

    RowHistory.States statesOf(RowKey slot, long stamp, boolean settled) {
        RowHistory row = rowsOf(slot.list()).get(slot.id2());
        return row == null ? RowHistory.UNWRITTEN : row.at(stamp, settled);
    }

    RowHistory.States statesBetween(RowKey slot, long stamp, long endNanos) {
        RowHistory row = rowsOf(slot.list()).get(slot.id2());
        return row == null ? RowHistory.UNWRITTEN : row.between(stamp, endNanos);
    }

    /** Takes note that a read leaves a row only the states that {@code fit}, so that the lowest of those had landed. */
    void narrow(RowKey slot, RowHistory.States states, Predicate<@Nullable RowValue> fit, ReadEvent read) {
        if (states.rivals().isEmpty() || new RowHistory.States(states.base(), List.of()).any(fit)) {
            return;
        }
        List<StampRange> fitting = states.rivals().stream()
                .filter(rival -> fit.test(rival.fact.value()))
                .toList();
        if (fitting.stream().allMatch(rival -> rival.fact.hasRank())) {
            fitting.stream()
                    .min(Comparator.comparing(rival -> rival.fact, WrittenRow.RANK))
                    .ifPresent(lowest -> landed(slot, lowest, read));
        }
    }

    /** Takes note of where each row of a reply came from. Returns false if one came from nowhere. */
    boolean learnFrom(ReadEvent read) {
        return read.reply().rows().stream()
                .allMatch(shown -> learn(read, read.list().to(shown.id2()), shown.value()));
    }

    private boolean learn(ReadEvent read, RowKey slot, RowValue seen) {
        RowHistory row = row(slot);
        StampRange landing = row.sourceOf(seen);
        if (landing == null) {
            WriteEvent denied = refused.get(seen.mark());
            if (denied == null) {
                report.add(Rule.STATE, "no write made " + slot + " what a read shows", read);
            } else {
                report.add(Rule.REFUSED, "a read shows a write that was said not to have applied", denied, read);
            }
            return false;
        }
        WrittenRow fact = landing.fact;
        if (fact.version() == 0) {
            if (seen.version() < landing.earliest && slot.equals(fact.effect.slot())) {
                report.add(
                        Rule.LATEST,
                        "a write's version does not pass what was answered before it began",
                        fact.write,
                        read);
            }
            reveal(fact, seen.version());
        }
        if (fact.version() != seen.version()) {
            report.add(
                    Rule.ONCE,
                    "one write has two versions of " + slot,
                    fact.write,
                    landing.lastShown == null ? read : landing.lastShown,
                    read);
            return false;
        }
        if (read.stamp() < landing.earliest) {
            report.add(Rule.STATE, "a read shows " + slot + " as it was only after the read's stamp", fact.write, read);
            return false;
        }
        if (!landing.isShownAtOrAfter(read.stamp())) {
            landing.lastShown = read;
        }
        return landing.companions.stream()
                        .allMatch(other -> other == landing
                                || landed(
                                        requireNonNull(other.fact.effect.slot().inverseIn(cluster.schema())),
                                        other,
                                        read))
                && landed(slot, landing, read);
    }

    private boolean landed(RowKey slot, StampRange landing, ReadEvent read) {
        if (read.stamp() >= landing.latest) {
            return true;
        }
        landing.latest = read.stamp();
        landing.proof = read;
        // The other read may have been judged already, when this write could still have been on its way.
        StampRange replaced = row(slot).shownBelow(landing);
        if (replaced != null && replaced.isShownAtOrAfter(read.stamp())) {
            report.add(
                    Rule.STATE,
                    slot + " went back to an older value",
                    replaced.fact.write,
                    landing.fact.write,
                    read,
                    requireNonNull(replaced.lastShown));
            return false;
        }
        return true;
    }

    /** 0 is a stamp that is not known yet. */
    private void claim(long stamp, WriteEvent write) {
        WriteEvent other = stamp == 0 ? null : writesByStamp.put(new At(cluster.shardOf(write.id()), stamp), write);
        if (other != null && other.number() != write.number()) {
            report.add(Rule.ONCE, "two writes have one stamp", other, write);
        }
    }

    private void reveal(WrittenRow fact, long version) {
        fact.seenAt(version);
        claim(version, fact.write);
        row(fact.effect.slot()).place(fact, true);
        RowKey inverse = fact.effect.slot().inverseIn(cluster.schema());
        if (inverse != null) {
            row(inverse).place(fact, false);
        }
    }

    private RowHistory row(RowKey slot) {
        return lists.computeIfAbsent(slot.list(), list -> new HashMap<>())
                .computeIfAbsent(slot.id2(), id2 -> new RowHistory());
    }
}
