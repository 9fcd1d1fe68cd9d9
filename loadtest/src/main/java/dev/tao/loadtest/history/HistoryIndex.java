package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Status;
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

    private record Route(int fromShard, int toShard) {}

    private final Cluster cluster;
    private final ViolationCounter violations;
    private final Map<RowKey, Map<Long, RowHistory>> lists = new HashMap<>();
    private final Map<At, WriteEvent> writesByStamp = new HashMap<>();
    private final Map<Long, WriteEvent> refused = new HashMap<>();

    HistoryIndex(Cluster cluster, ViolationCounter violations) {
        this.cluster = cluster;
        this.violations = violations;
    }

    /** {@code earliest} is the least stamp that the write can have, for when its reply gives none. */
    void add(WriteEvent write, long earliest) {
        if (write.status() == Status.REFUSED) {
            refused.put(write.number(), write);
            return;
        }
        int home = cluster.shardOf(write.id());
        Map<Route, List<StampRange>> together = new HashMap<>();
        for (WriteEvent.Effect effect : write.effects()) {
            var written = new WrittenRow(write, effect, home);
            long from = written.version() == 0 ? earliest : written.version();
            checkStampIsUnique(written.version(), write);
            int source = cluster.shardOf(effect.rowKey().id());
            for (RowKey rowKey : effect.rowKey().withInverseIn(cluster.schema())) {
                int shard = cluster.shardOf(rowKey.id());
                long by = shard == source
                        ? write.storedBy(shard)
                        : write.inverseStamps().getOrDefault(shard, 0L);
                var range = new StampRange(rowKey, written, from, by == 0 ? StampRange.OPEN : by);
                if (shard != source || !write.partStamps().isEmpty()) {
                    range.companions = together.computeIfAbsent(new Route(source, shard), first -> new ArrayList<>(1));
                    range.companions.add(range);
                }
                row(rowKey).add(range);
            }
        }
    }

    /** Returns the histories of a list's rows, by {@code id2}. */
    Map<Long, RowHistory> rowsOf(RowKey list) {
        return lists.getOrDefault(list, Map.of());
    }

    RowHistory.States statesOf(RowKey rowKey, long stamp, boolean settled) {
        RowHistory row = rowsOf(rowKey.list()).get(rowKey.id2());
        return row == null ? RowHistory.UNWRITTEN : row.at(stamp, settled);
    }

    RowHistory.States statesBetween(RowKey rowKey, long stamp, long endNanos) {
        RowHistory row = rowsOf(rowKey.list()).get(rowKey.id2());
        return row == null ? RowHistory.UNWRITTEN : row.between(stamp, endNanos);
    }

    /**
     * Records that a read rules out every state of a row but those that {@code fit}, so the lowest ranked of those was
     * stored by then.
     */
    void narrow(RowHistory.States states, Predicate<@Nullable RowValue> fit, ReadEvent read) {
        if (states.alternatives().isEmpty() || new RowHistory.States(states.base(), List.of()).any(fit)) {
            return;
        }
        List<StampRange> fitting = states.alternatives().stream()
                .filter(alternative -> fit.test(alternative.written.value()))
                .toList();
        if (fitting.stream().allMatch(alternative -> alternative.written.hasRank())) {
            fitting.stream()
                    .min(Comparator.comparing(alternative -> alternative.written, WrittenRow.RANK))
                    .ifPresent(lowest -> markStored(lowest, read));
        }
    }

    /** Finds the write behind each row of a reply, and narrows its range. Returns false if that shows a violation. */
    boolean learnFrom(ReadEvent read) {
        return read.reply().rows().stream()
                .allMatch(shown -> learn(read, read.list().to(shown.id2()), shown.value()));
    }

    private boolean learn(ReadEvent read, RowKey rowKey, RowValue seen) {
        RowHistory row = row(rowKey);
        StampRange range = row.sourceOf(seen);
        if (range == null) {
            WriteEvent denied = refused.get(seen.mark());
            if (denied == null) {
                violations.add(Rule.STATE, "no write made " + rowKey + " what a read shows", read);
            } else {
                violations.add(Rule.REFUSED, "a read shows a write that was said not to have applied", denied, read);
            }
            return false;
        }
        WrittenRow written = range.written;
        if (written.version() == 0) {
            if (seen.version() < range.earliest && rowKey.equals(written.effect.rowKey())) {
                violations.add(
                        Rule.LATEST,
                        "a write's version does not pass what was answered before it began",
                        written.write,
                        read);
            }
            learnVersion(written, seen.version());
        }
        if (written.version() != seen.version()) {
            violations.add(
                    Rule.ONCE,
                    "one write has two versions of " + rowKey,
                    written.write,
                    range.lastShown == null ? read : range.lastShown,
                    read);
            return false;
        }
        if (read.stamp() < range.earliest) {
            violations.add(
                    Rule.STATE,
                    "a read shows " + rowKey + " as it was only after the read's stamp",
                    written.write,
                    read);
            return false;
        }
        if (!range.isShownAtOrAfter(read.stamp())) {
            range.lastShown = read;
        }
        return range.companions.stream().allMatch(other -> other == range || markStored(other, read))
                && markStored(range, read);
    }

    private boolean markStored(StampRange range, ReadEvent read) {
        if (read.stamp() >= range.latest) {
            return true;
        }
        range.latest = read.stamp();
        range.proof = read;
        // The other read may have been checked already, at a time when this write could still have been in flight.
        StampRange replaced = row(range.rowKey).shownBelow(range);
        if (replaced != null && replaced.isShownAtOrAfter(read.stamp())) {
            violations.add(
                    Rule.STATE,
                    range.rowKey + " went back to an older value",
                    replaced.written.write,
                    range.written.write,
                    read,
                    requireNonNull(replaced.lastShown));
            return false;
        }
        return true;
    }

    /** A stamp of 0 is not known yet, and is not checked. */
    private void checkStampIsUnique(long stamp, WriteEvent write) {
        WriteEvent other = stamp == 0 ? null : writesByStamp.put(new At(cluster.shardOf(write.id()), stamp), write);
        if (other != null && other.number() != write.number()) {
            violations.add(Rule.ONCE, "two writes have one stamp", other, write);
        }
    }

    private void learnVersion(WrittenRow written, long version) {
        written.seenAt(version);
        checkStampIsUnique(version, written.write);
        row(written.effect.rowKey()).place(written, true);
        RowKey inverse = written.effect.rowKey().inverseIn(cluster.schema());
        if (inverse != null) {
            row(inverse).place(written, false);
        }
    }

    private RowHistory row(RowKey rowKey) {
        return lists.computeIfAbsent(rowKey.list(), list -> new HashMap<>())
                .computeIfAbsent(rowKey.id2(), id2 -> new RowHistory());
    }
}
