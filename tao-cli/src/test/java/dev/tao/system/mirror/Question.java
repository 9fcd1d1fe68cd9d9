package dev.tao.system.mirror;

import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * A read, and how to judge its reply by the states that it may show. The mirror reads each row at a moment of its own, so each member
 * of a list may be from another of those states. With one state, only the exact answer passes.
 */
record Question<T>(Kind kind, ReadOp<T> read, BiPredicate<T, List<Map<Long, View.Entry>>> allows) {
    enum Kind {
        OBJECT,
        UNIQUE,
        ASSOCIATION,
        DECLARED_LIST,
        COUNT,
        SUM
    }

    static Question<?> about(History.Key key, Random random) {
        View view = key.view();
        return switch (view.shape) {
            case OBJECT ->
                new Question<>(
                        Kind.OBJECT, view.object(key.id()), (reply, states) -> states.contains(view.entriesOf(reply)));
            // A value that changes hands can be free for a moment.
            case UNIQUE ->
                new Question<>(
                        Kind.UNIQUE,
                        view.object(key.id()),
                        (reply, states) ->
                                states.contains(view.entriesOf(reply)) || (reply.isEmpty() && states.size() > 1));
            case ASSOCIATION, DECLARED_LIST -> aboutList(view, key.id(), random);
        };
    }

    /** Makes a latest read of some views, and gives those for which it failed. */
    static CompletableFuture<Set<View>> viewsBehind(Tao tao, Set<View> views) {
        Set<View> behind = ConcurrentHashMap.newKeySet();
        return CompletableFuture.allOf(views.stream()
                        .map(view -> tao.submit(about(new History.Key(view, 0), new Random(0))
                                        .read()
                                        .latest())
                                .handle((reply, failure) -> failure != null && behind.add(view)))
                        .toArray(CompletableFuture[]::new))
                .thenApply(done -> behind);
    }

    private static Question<?> aboutList(View view, long id, Random random) {
        if (random.nextInt(3) == 0) {
            return new Question<>(
                    Kind.COUNT, Op.assocCount(id, view.type()), (count, states) -> isTotal(count, states, entry -> 1));
        }
        if (view.hasSum() && random.nextBoolean()) {
            return new Question<>(
                    Kind.SUM,
                    Op.assocTotals(id, view.type()),
                    (totals, states) ->
                            isTotal(totals.sums().get("vote"), states, entry -> Long.parseLong(entry.fields())));
        }
        return new Question<>(
                view.shape == View.Shape.ASSOCIATION ? Kind.ASSOCIATION : Kind.DECLARED_LIST,
                Op.assocRange(id, view.type(), Range.ALL),
                (page, states) -> isList(view, view.entriesOf(page), states));
    }

    /** The time of an entry of {@link View#TOP} is a sum of rows from several states, so it is only compared at the end. */
    private static boolean isList(View view, Map<Long, View.Entry> reply, List<Map<Long, View.Entry>> states) {
        return Stream.concat(reply.keySet().stream(), membersOf(states))
                .allMatch(member -> states.stream()
                        .anyMatch(state -> view == View.TOP
                                ? state.containsKey(member) == reply.containsKey(member)
                                : Objects.equals(state.get(member), reply.get(member))));
    }

    private static boolean isTotal(long total, List<Map<Long, View.Entry>> states, ToLongFunction<View.Entry> amount) {
        long least = 0;
        long most = 0;
        for (long member : membersOf(states).toList()) {
            var amounts = states.stream()
                    .mapToLong(state -> state.containsKey(member) ? amount.applyAsLong(state.get(member)) : 0)
                    .summaryStatistics();
            least += amounts.getMin();
            most += amounts.getMax();
        }
        return least <= total && total <= most;
    }

    private static Stream<Long> membersOf(List<Map<Long, View.Entry>> states) {
        return states.stream().flatMap(state -> state.keySet().stream()).distinct();
    }
}
