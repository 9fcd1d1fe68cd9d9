package dev.tao.loadtest.workload;

import dev.tao.schema.LoadTestTypes;
import java.util.SplittableRandom;
import java.util.function.Function;

/** What the two published workloads have in common: operations on objects, removals, and bands of lists. */
abstract class SkewedRequests implements Function<Operation, Request> {
    final SyntheticGraph graph;
    final StreamState state;
    final SplittableRandom random;
    final Zipf anyList;
    final Zipf filledList;

    private final SizeDistribution sizes;
    private final Zipf objects;

    SkewedRequests(SyntheticGraph graph, StreamState state, SizeDistribution sizes) {
        if (graph.objectCount() == 0) {
            throw new IllegalArgumentException("a published mix needs a graph with a published skew");
        }
        this.graph = graph;
        this.state = state;
        this.random = state.random();
        this.sizes = sizes;
        this.objects = new Zipf(0, graph.nodes(), Zipf.NODES);
        this.anyList = lists(0, Integer.MAX_VALUE);
        this.filledList = lists(1, Integer.MAX_VALUE);
    }

    /** A read of a list, or {@code assoc_add}. */
    abstract Request onList(Operation operation);

    @Override
    public final Request apply(Operation operation) {
        return switch (operation) {
            case OBJ_GET -> Request.of(operation, LoadTestTypes.NODE, graph.id(objects.next(random)), 0);
            case OBJ_UPDATE ->
                Request.objectWrite(
                        operation, LoadTestTypes.NODE, graph.id(objects.next(random)), sizes.objectPayload(random));
            case OBJ_ADD -> state.addObject(LoadTestTypes.NODE, sizes.objectPayload(random));
            case OBJ_DELETE -> state.remove(operation, LoadTestTypes.NODE);
            case ASSOC_DELETE, ASSOC_CHANGE_TYPE -> state.remove(operation, graph.atype());
            default -> onList(operation);
        };
    }

    /** The lists of these lengths; the longest list, where the graph is too small to have any. */
    final Zipf lists(int shortest, int longest) {
        int first = graph.listsLongerThan(longest);
        int size = graph.listsLongerThan(shortest - 1) - first;
        return size == 0 ? new Zipf(0, 1, Zipf.LINKS) : new Zipf(first, size, Zipf.LINKS);
    }

    final Request getPresentEdge() {
        int node = filledList.next(random);
        return Request.of(
                Operation.ASSOC_GET,
                graph.atype(),
                graph.id(node),
                graph.id2(node, random.nextInt(graph.degree(node))));
    }

    /** Adds one of a list's few spare edges, so that no number of runs makes it much longer. */
    final Request addSpareEdge(int node) {
        int spares = 16;
        long id2 = graph.id((long) graph.nodes() + 2 + random.nextInt(spares));
        return state.addEdge(graph.atype(), graph.id(node), id2, sizes.edgePayload(random));
    }
}
