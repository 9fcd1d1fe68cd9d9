package dev.tao.loadtest.compare;

import dev.tao.client.Assoc;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.schema.Fields;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** The calls whose cost should not grow with the data, each on a random list of a uniform graph, and checked. */
enum CostProbe {
    COUNT,
    FIRST_PAGE,
    CURSOR_PAGE,
    MEMBERSHIP,
    /** An add and its delete, so that the list keeps its length. */
    WRITE;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** A page by cursor, or a member, is anywhere along its list. */
    CompletableFuture<?> start(Tao tao, SyntheticGraph graph) {
        var random = ThreadLocalRandom.current();
        int node = random.nextInt(graph.nodes());
        int edge = random.nextInt(graph.degree(node));
        long id = graph.id(node);
        String atype = graph.atype();
        Range newest = Range.newest(Workload.PAGE_EDGES);
        return switch (this) {
            case COUNT ->
                tao.assocCountAsync(id, atype).thenAccept(count -> {
                    if (count != graph.degree(node)) {
                        throw new WrongReply("list " + id + " has " + graph.degree(node) + " edges, not " + count);
                    }
                });
            case FIRST_PAGE ->
                tao.assocRangeAsync(id, atype, newest)
                        .thenAccept(page ->
                                FlatPages.check(graph, node, 0, Workload.PAGE_EDGES, FlatPages.of(page.items())));
            case CURSOR_PAGE -> {
                String cursor = newest.cursorAfter(
                        new Assoc(id, atype, graph.id2(node, edge), graph.time(node, edge), 0, Fields.NONE));
                yield tao.assocRangeAsync(id, atype, newest.after(cursor))
                        .thenAccept(page -> FlatPages.check(
                                graph, node, edge + 1, Workload.PAGE_EDGES, FlatPages.of(page.items())));
            }
            case MEMBERSHIP ->
                tao.assocGetAsync(id, atype, graph.id2(node, edge))
                        .thenAccept(found -> FlatPages.check(
                                graph,
                                node,
                                edge,
                                1,
                                FlatPages.of(found.stream().toList())));
            case WRITE -> {
                long id2 = random.nextLong(Long.MAX_VALUE);
                yield tao.assocAddAsync(id, atype, id2, SyntheticGraph.END_MILLIS, Fields.NONE)
                        .thenCompose(added -> tao.assocDeleteAsync(id, atype, id2))
                        .thenAccept(deleted -> {
                            if (!deleted) {
                                throw new WrongReply("an edge just added to list " + id + " was not there to delete");
                            }
                        });
            }
        };
    }
}
