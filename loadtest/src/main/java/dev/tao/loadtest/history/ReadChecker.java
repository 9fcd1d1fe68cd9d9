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

/**
 * Checks one reply against the states that its rows can have had at its stamp. It uses none of the product's paging
 * code.
 */
final class ReadChecker {
    private final HistoryIndex history;
    private final ViolationCounter violations;
    private final ReadEvent read;
    private final List<Shown> rows;
    private boolean exact = true;

    private ReadChecker(HistoryIndex history, ViolationCounter violations, ReadEvent read) {
        this.history = history;
        this.violations = violations;
        this.read = read;
        this.rows = read.reply().rows();
    }

    /** Returns whether the history allowed only one answer. */
    static boolean check(ReadEvent read, Schema schema, HistoryIndex history, ViolationCounter violations) {
        var checker = new ReadChecker(history, violations, read);
        if (read.request() instanceof ReadRequest.Count) {
            checker.count();
        } else if (read.request() instanceof ReadRequest.Span span) {
            checker.page(
                    span,
                    Math.min(span.limit(), schema.assocType(read.list().type()).limit()),
                    history.rowsOf(read.list()).keySet());
        } else {
            var among = (ReadRequest.Among) read.request();
            int limit = among.equals(ReadRequest.Among.OBJECT)
                    ? 1
                    : schema.assocType(read.list().type()).limit();
            checker.page(ReadRequest.Span.newest(limit), limit, among.id2s());
        }
        return checker.exact;
    }

    private void count() {
        long least = 0;
        long most = 0;
        StampRange newest = null;
        for (long id2 : history.rowsOf(read.list()).keySet()) {
            States states = statesOf(id2);
            least += states.any(value -> value == null) ? 0 : 1;
            most += states.any(value -> value != null) ? 1 : 0;
            StampRange base = states.base();
            newest = base != null && (newest == null || base.latest > newest.latest) ? base : newest;
        }
        exact = least == most;
        if (read.reply().count() < least || read.reply().count() > most) {
            violations.add(
                    Rule.COUNT,
                    "the writes leave " + (exact ? "" + least : least + " to " + most) + " edges in " + read.list(),
                    new States(newest, List.of()).evidence(read));
        } else if (!exact && (read.reply().count() == least || read.reply().count() == most)) {
            // The count is at one extreme, so every uncertain edge is present, or every one is absent.
            boolean live = read.reply().count() == most;
            history.rowsOf(read.list())
                    .keySet()
                    .forEach(id2 -> history.narrow(statesOf(id2), value -> (value != null) == live, read));
        }
    }

    private void page(ReadRequest.Span span, int limit, Collection<Long> candidates) {
        if (!isWellFormed(span, limit, candidates)) {
            violations.add(Rule.PAGE, "a page is out of order, out of its bounds, or cut short", read);
            return;
        }
        Map<Long, RowValue> shown = new HashMap<>();
        rows.forEach(row -> shown.put(row.id2(), row.value()));
        int skippedLeast = 0;
        int skippedMost = 0;
        boolean mayBeMore = false;
        for (long id2 : candidates) {
            States states = statesOf(id2);
            RowValue value = shown.get(id2);
            if (!states.any(
                    value == null ? state -> positionOf(span, id2, state) != PagePosition.MISSED : value::equals)) {
                violations.add(
                        read.demand().settled() && isInverse(states, id2) ? Rule.INVERSE : Rule.STATE,
                        read.list().to(id2)
                                + (value == null
                                        ? " is missing from a read"
                                        : " had been replaced by the read's stamp"),
                        states.evidence(read));
                return;
            }
            if (value == null) {
                history.narrow(states, state -> positionOf(span, id2, state) != PagePosition.MISSED, read);
                boolean maySkip = states.any(state -> positionOf(span, id2, state) == PagePosition.SKIPPED);
                skippedMost += maySkip ? 1 : 0;
                skippedLeast +=
                        maySkip && !states.any(state -> positionOf(span, id2, state) != PagePosition.SKIPPED) ? 1 : 0;
                mayBeMore |= states.any(state -> positionOf(span, id2, state) == PagePosition.BEYOND);
            }
        }
        if (span.pos() < skippedLeast || (!rows.isEmpty() && span.pos() > skippedMost)) {
            violations.add(Rule.PAGE, "a page starts after " + skippedLeast + " to " + skippedMost + " edges", read);
        } else if (read.reply().more() && !mayBeMore) {
            violations.add(Rule.PAGE, "a page says that there is more, and there is not", read);
        }
    }

    /** Where a row that the page does not show would lie. */
    private enum PagePosition {
        NOWHERE,
        SKIPPED,
        MISSED,
        BEYOND
    }

    private PagePosition positionOf(ReadRequest.Span span, long id2, @Nullable RowValue value) {
        Shown edge = value == null ? null : new Shown(id2, value);
        if (edge == null || !span.admits(edge)) {
            return PagePosition.NOWHERE;
        }
        if (span.pos() > 0 && (rows.isEmpty() || span.precedes(edge, rows.get(0)))) {
            return PagePosition.SKIPPED;
        }
        return read.reply().more() && span.precedes(rows.get(rows.size() - 1), edge)
                ? PagePosition.BEYOND
                : PagePosition.MISSED;
    }

    private boolean isWellFormed(ReadRequest.Span span, int limit, Collection<Long> candidates) {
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
                && !states.base().written.effect.rowKey().equals(read.list().to(id2));
    }

    private States statesOf(long id2) {
        States states = history.statesOf(
                read.list().to(id2), read.stamp(), read.demand().settled());
        exact &= states.alternatives().isEmpty();
        return states;
    }
}
