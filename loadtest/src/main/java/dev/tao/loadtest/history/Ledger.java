package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Fate;
import dev.tao.schema.AssocType;
import dev.tao.schema.Cluster;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The history of every row: built from the writes' replies, and narrowed by each row that a read shows. */
final class Ledger {
    private final Cluster cluster;
    private final Report report;
    private final Map<Slot, Map<Long, RowHistory>> lists = new HashMap<>();
    private final Map<Long, WriteEvent> refused = new HashMap<>();

    Ledger(Cluster cluster, Report report) {
        this.cluster = cluster;
        this.report = report;
    }

    /** {@code earliest} is the least stamp that the write can have, if its reply does not tell. */
    void add(WriteEvent write, long earliest) {
        if (write.fate() == Fate.REFUSED) {
            refused.put(write.number(), write);
            return;
        }
        for (WriteEvent.Effect effect : write.effects()) {
            var fact = new Fact(write, effect, cluster.shardOf(write.id()));
            long from = fact.version() == 0 ? earliest : fact.version();
            row(effect.slot())
                    .add(new Landing(fact, from, write.fate() == Fate.APPLIED ? write.stamp() : Landing.OPEN));
            Slot inverse = inverseOf(effect.slot());
            if (inverse != null) {
                long by = cluster.shardOf(inverse.id()) == cluster.shardOf(write.id())
                        ? write.stamp()
                        : write.inverseStamp();
                row(inverse).add(new Landing(fact, from, by == 0 ? Landing.OPEN : by));
            }
        }
    }

    /** By {@code id2}. */
    Map<Long, RowHistory> rowsOf(Slot list) {
        return lists.getOrDefault(list, Map.of());
    }

    RowHistory.States statesOf(Slot slot, long stamp, boolean settled) {
        RowHistory row = rowsOf(slot.list()).get(slot.id2());
        return row == null ? RowHistory.UNWRITTEN : row.at(stamp, settled);
    }

    /** Takes note of where each row of a reply came from. Returns false if one came from nowhere. */
    boolean learnFrom(ReadEvent read) {
        return read.reply().rows().stream()
                .allMatch(shown -> learn(read, read.list().to(shown.id2()), shown.value()));
    }

    private boolean learn(ReadEvent read, Slot slot, Value seen) {
        RowHistory row = row(slot);
        Landing landing = row.sourceOf(seen);
        if (landing == null) {
            WriteEvent denied = refused.get(seen.mark());
            if (denied == null) {
                report.add(Rule.STATE, "no write made " + slot + " what a read shows", read);
            } else {
                report.add(Rule.REFUSED, "a read shows a write that was said not to have applied", denied, read);
            }
            return false;
        }
        Fact fact = landing.fact;
        if (fact.version() == 0) {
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
        if (read.stamp() < landing.latest) {
            landing.latest = read.stamp();
            landing.proof = read;
            // The other read may have been judged already, when this write could still have been on its way.
            Landing replaced = row.shownBelow(landing);
            if (replaced != null && replaced.isShownAtOrAfter(read.stamp())) {
                report.add(
                        Rule.STATE,
                        slot + " went back to an older value",
                        replaced.fact.write,
                        fact.write,
                        read,
                        requireNonNull(replaced.lastShown));
                return false;
            }
        }
        return true;
    }

    private void reveal(Fact fact, long version) {
        fact.seenAt(version);
        row(fact.effect.slot()).place(fact, true);
        Slot inverse = inverseOf(fact.effect.slot());
        if (inverse != null) {
            row(inverse).place(fact, false);
        }
    }

    private @Nullable Slot inverseOf(Slot slot) {
        if (slot.id2() == Slot.NO_ID2) {
            return null;
        }
        AssocType type = cluster.schema().assocType(slot.type());
        Slot inverse = type.hasInverse()
                ? new Slot(slot.id2(), cluster.schema().type(type.inverse()).name(), slot.id())
                : null;
        return slot.equals(inverse) ? null : inverse;
    }

    private RowHistory row(Slot slot) {
        return lists.computeIfAbsent(slot.list(), list -> new HashMap<>())
                .computeIfAbsent(slot.id2(), id2 -> new RowHistory());
    }
}
