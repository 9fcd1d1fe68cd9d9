package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.history.QueryEvent.Found;
import dev.tao.loadtest.history.RowHistory.States;
import dev.tao.loadtest.history.Violation.Rule;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a query across shards: it shows only rows that existed at some moment while it ran, in order, and it shows
 * exactly once each edge that did not change meanwhile.
 *
 * @param statesOf the states that a row can have had while the query ran
 */
record QueryChecker(
        QueryEvent query, HistoryIndex history, ViolationCounter violations, Function<RowKey, States> statesOf) {
    private static final Comparator<Found> OLDEST_FIRST = Comparator.comparingLong(
                    (Found row) -> requireNonNull(row.value()).time())
            .thenComparingLong(row -> row.rowKey().id2())
            .thenComparingLong(row -> row.rowKey().id());

    void check() {
        List<Found> rows = query.rows();
        for (int i = 0; i < rows.size(); i++) {
            if (i > 0
                    && query.kind() != QueryEvent.Kind.INTERSECT
                    && OLDEST_FIRST.compare(rows.get(i - 1), rows.get(i)) <= 0) {
                violations.add(Rule.PAGE, "a query's edges are out of order", query);
            }
            checkShown(rows.get(i));
        }
        for (RowKey edge : candidates()) {
            long times = rows.stream().filter(row -> row.rowKey().equals(edge)).count();
            if (times != 1 && isUnchanged(edge) && isAlwaysWanted(edge) && isCovered(edge)) {
                violations.add(
                        Rule.PAGE,
                        edge + " stayed put, and a query shows it " + times + " times",
                        statesOf.apply(edge).evidence(query));
            }
        }
    }

    /** Returns whether an unchanged edge lies within the pages that were read. */
    private boolean isCovered(RowKey edge) {
        return query.reachedEnd()
                || statesOf.apply(edge)
                        .any(state -> state != null
                                && OLDEST_FIRST.compare(
                                                new Found(edge, state, null),
                                                query.rows().get(query.rows().size() - 1))
                                        >= 0);
    }

    private void checkShown(Found row) {
        require(row.rowKey(), state -> state != null && (row.value() == null || same(state, row.value())));
        require(reasonFor(row.rowKey()), this::letsIn);
        RowKey list = query.kind() == QueryEvent.Kind.FEED
                ? RowKey.of(row.rowKey().id(), query.other().type())
                : query.list();
        RowKey target = RowKey.of(row.rowKey().id2(), Traffic.ITEM);
        CheckedClient.Row object = row.object();
        if (!row.rowKey().list().equals(list)
                || (object != null && !object.rowKey().equals(target))) {
            violations.add(Rule.STATE, "a query shows a row that it did not ask for", query);
        } else if (query.kind() == QueryEvent.Kind.EXPAND) {
            require(target, state -> state == null ? object == null : object != null && same(state, object.value()));
        }
    }

    private boolean isAlwaysWanted(RowKey edge) {
        States states = statesOf.apply(reasonFor(edge));
        return states.alternatives().isEmpty() && states.any(this::letsIn);
    }

    private boolean letsIn(@Nullable RowValue reason) {
        return (reason == null) == (query.kind() == QueryEvent.Kind.EXCEPT);
    }

    /** The other edge that decides whether this one is shown. */
    private RowKey reasonFor(RowKey edge) {
        return switch (query.kind()) {
            case EXPAND -> edge;
            case EXCEPT, INTERSECT -> query.other().to(edge.id2());
            case FEED -> query.list().to(edge.id());
        };
    }

    private List<RowKey> candidates() {
        Stream<RowKey> lists = query.kind() == QueryEvent.Kind.FEED
                ? edgesOf(query.list())
                        .map(via -> RowKey.of(via.id2(), query.other().type()))
                : Stream.of(query.list());
        return lists.flatMap(this::edgesOf).toList();
    }

    private Stream<RowKey> edgesOf(RowKey list) {
        return history.rowsOf(list).keySet().stream().map(list::to);
    }

    private boolean isUnchanged(RowKey rowKey) {
        States states = statesOf.apply(rowKey);
        return states.alternatives().isEmpty() && states.any(state -> state != null);
    }

    private void require(RowKey rowKey, Predicate<@Nullable RowValue> test) {
        States states = statesOf.apply(rowKey);
        if (!states.any(test)) {
            violations.add(
                    Rule.STATE, "a query shows what " + rowKey + " was not while it ran", states.evidence(query));
        }
    }

    private static boolean same(RowValue state, RowValue shown) {
        return state.hasContentOf(shown) && (state.version() == 0 || state.version() == shown.version());
    }
}
