package dev.tao.loadtest.history;

import dev.tao.loadtest.history.ReadEvent.Shown;
import dev.tao.loadtest.history.RowHistory.States;
import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.schema.Schema;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds one reply against the states that its rows can have had at its stamp. It uses none of the product's paging. */
final class ReadJudge {
    private final Ledger ledger;
    private final Report report;
    private final ReadEvent read;
    private final List<Shown> rows;
    private boolean exact = true;

    private ReadJudge(Ledger ledger, Report report, ReadEvent read) {
        this.ledger = ledger;
        this.report = report;
        this.read = read;
        this.rows = read.reply().rows();
    }

    /** Returns whether the history allowed only one answer. */
    static boolean judge(ReadEvent read, Schema schema, Ledger ledger, Report report) {
        var judge = new ReadJudge(ledger, report, read);
        if (read.question() instanceof Question.Count) {
            judge.count();
        } else if (read.question() instanceof Question.Span span) {
            judge.page(
                    span,
                    Math.min(span.limit(), schema.assocType(read.list().type()).limit()),
                    ledger.rowsOf(read.list()).keySet());
        } else {
            var among = (Question.Among) read.question();
            int limit = among.equals(Question.Among.OBJECT)
                    ? 1
                    : schema.assocType(read.list().type()).limit();
            judge.page(Question.Span.newest(limit), limit, among.id2s());
        }
        return judge.exact;
    }

    private void count() {
        long least = 0;
        long most = 0;
        Landing newest = null;
        for (long id2 : ledger.rowsOf(read.list()).keySet()) {
            States states = statesOf(id2);
            least += states.any(value -> value == null) ? 0 : 1;
            most += states.any(value -> value != null) ? 1 : 0;
            Landing base = states.base();
            newest = base != null && (newest == null || base.latest > newest.latest) ? base : newest;
        }
        exact = least == most;
        if (read.reply().count() < least || read.reply().count() > most) {
            report.add(
                    Rule.COUNT,
                    "the writes leave " + (exact ? "" + least : least + " to " + most) + " edges in " + read.list(),
                    new States(newest, List.of()).evidence(read));
        } else if (!exact && (read.reply().count() == least || read.reply().count() == most)) {
            // Every edge in doubt has gone the same way.
            boolean live = read.reply().count() == most;
            ledger.rowsOf(read.list())
                    .keySet()
                    .forEach(id2 ->
                            ledger.narrow(read.list().to(id2), statesOf(id2), value -> (value != null) == live, read));
        }
    }

    private void page(Question.Span span, int limit, Collection<Long> candidates) {
        if (!isWellFormed(span, limit, candidates)) {
            report.add(Rule.PAGE, "a page is out of order, out of its bounds, or cut short", read);
            return;
        }
        Map<Long, Value> shown = new HashMap<>();
        rows.forEach(row -> shown.put(row.id2(), row.value()));
        int skippedLeast = 0;
        int skippedMost = 0;
        boolean mayBeMore = false;
        for (long id2 : candidates) {
            States states = statesOf(id2);
            Value value = shown.get(id2);
            if (!states.any(value == null ? state -> placeOf(span, id2, state) != Place.MISSED : value::equals)) {
                report.add(
                        read.demand().settled() && isInverse(states, id2) ? Rule.INVERSE : Rule.STATE,
                        read.list().to(id2)
                                + (value == null
                                        ? " is missing from a read"
                                        : " had been replaced by the read's stamp"),
                        states.evidence(read));
                return;
            }
            if (value == null) {
                ledger.narrow(read.list().to(id2), states, state -> placeOf(span, id2, state) != Place.MISSED, read);
                boolean maySkip = states.any(state -> placeOf(span, id2, state) == Place.SKIPPED);
                skippedMost += maySkip ? 1 : 0;
                skippedLeast += maySkip && !states.any(state -> placeOf(span, id2, state) != Place.SKIPPED) ? 1 : 0;
                mayBeMore |= states.any(state -> placeOf(span, id2, state) == Place.BEYOND);
            }
        }
        if (span.pos() < skippedLeast || (!rows.isEmpty() && span.pos() > skippedMost)) {
            report.add(Rule.PAGE, "a page starts after " + skippedLeast + " to " + skippedMost + " edges", read);
        } else if (read.reply().more() && !mayBeMore) {
            report.add(Rule.PAGE, "a page says that there is more, and there is not", read);
        }
    }

    /** Where a row that the page does not show would lie. */
    private enum Place {
        NOWHERE,
        SKIPPED,
        MISSED,
        BEYOND
    }

    private Place placeOf(Question.Span span, long id2, @Nullable Value value) {
        Shown edge = value == null ? null : new Shown(id2, value);
        if (edge == null || !span.admits(edge)) {
            return Place.NOWHERE;
        }
        if (span.pos() > 0 && (rows.isEmpty() || span.precedes(edge, rows.get(0)))) {
            return Place.SKIPPED;
        }
        return read.reply().more() && span.precedes(rows.get(rows.size() - 1), edge) ? Place.BEYOND : Place.MISSED;
    }

    private boolean isWellFormed(Question.Span span, int limit, Collection<Long> candidates) {
        for (int i = 0; i < rows.size(); i++) {
            if (!span.admits(rows.get(i))
                    || !candidates.contains(rows.get(i).id2())
                    || (i > 0 && !span.precedes(rows.get(i - 1), rows.get(i)))) {
                return false;
            }
        }
        return rows.stream().mapToLong(Shown::id2).distinct().count() == rows.size()
                && (read.reply().more() ? rows.size() == limit : rows.size() <= limit);
    }

    private boolean isInverse(States states, long id2) {
        return states.base() != null
                && !states.base().fact.effect.slot().equals(read.list().to(id2));
    }

    private States statesOf(long id2) {
        States states =
                ledger.statesOf(read.list().to(id2), read.stamp(), read.demand().settled());
        exact &= states.rivals().isEmpty();
        return states;
    }
}
