package dev.tao.client;

import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * The lists whose ids a query leaves out. The head of each is read at once, beside the query's own first read. That is nearly always the whole list,
 * so leaving it out adds no round trip. A longer one is probed for the ids that come up.
 */
final class Exclusions {
    private static final int HEAD_EDGES = 256;

    private static final class Head {
        private final long[] sortedIds;
        private final boolean isWholeList;

        Head(Answer answer) {
            var page = (Answer.Edges) answer;
            sortedIds = new long[page.edges().size()];
            Arrays.setAll(sortedIds, i -> page.edges().get(i).id2());
            Arrays.sort(sortedIds);
            isWholeList = !page.more();
        }
    }

    private record Excluded(ListKey key, AssocType type, CompletableFuture<Head> head) {}

    private final QueryReader reader;
    private final List<Excluded> lists = new ArrayList<>();

    /** Each list applies to those of the {@code filtered} types that lead where it does, and is refused if none does. */
    Exclusions(QueryReader reader, List<ListName> names, List<AssocType> filtered) {
        this.reader = reader;
        for (ListName name : names) {
            ListKey key = name.keyIn(reader.schema());
            AssocType type = reader.schema().assocType(key.type());
            if (filtered.stream().noneMatch(type::hasSameTargets)) {
                filtered.get(0).requireSameTargets(type);
            }
            lists.add(new Excluded(key, type, reader.ask(new Read.Range(key, Window.newest(HEAD_EDGES)), Head::new)));
        }
    }

    boolean isEmpty() {
        return lists.isEmpty();
    }

    /** Completes with those of the edges that are not left out, in order. */
    CompletableFuture<List<ListedEdge>> filter(List<ListedEdge> edges) {
        List<CompletableFuture<Predicate<ListedEdge>>> tests = new ArrayList<>(lists.size());
        lists.forEach(list -> tests.add(list.head().thenCompose(head -> testOf(list, head, edges))));
        return Joins.all(tests).thenApply(drops -> {
            List<ListedEdge> kept = new ArrayList<>(edges);
            drops.forEach(kept::removeIf);
            return kept;
        });
    }

    private CompletableFuture<Predicate<ListedEdge>> testOf(Excluded list, Head head, List<ListedEdge> edges) {
        Predicate<ListedEdge> applies = each -> list.type().hasSameTargets(each.type());
        Predicate<ListedEdge> isInHead =
                each -> Arrays.binarySearch(head.sortedIds, each.edge().id2()) >= 0;
        if (head.isWholeList) {
            return CompletableFuture.completedFuture(isInHead.and(applies));
        }
        List<Long> unknown = edges.stream()
                .filter(applies.and(isInHead.negate()))
                .map(each -> each.edge().id2())
                .distinct()
                .toList();
        return MemberProbe.find(reader, list.key(), unknown)
                .thenApply(present ->
                        isInHead.or(each -> present.contains(each.edge().id2())).and(applies));
    }
}
