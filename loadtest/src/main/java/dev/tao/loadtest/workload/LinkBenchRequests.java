package dev.tao.loadtest.workload;

import dev.tao.schema.AssocType;

/** LinkBench's requests on links. Both adding a link and updating one are {@code assoc_add}. */
final class LinkBenchRequests extends SkewedRequests {
    static final double ADD_LINK = 9.0;
    static final double UPDATE_LINK = 8.0;

    /** LinkBench asks for 10,000, and this is the most that one reply holds. */
    static final int LIMIT = AssocType.DEFAULT_LIMIT;

    LinkBenchRequests(SyntheticGraph graph, StreamState state) {
        super(graph, state, SizeDistribution.LINKBENCH);
    }

    @Override
    Request onList(Operation operation) {
        return switch (operation) {
            case ASSOC_RANGE -> Request.range(graph.atype(), graph.id(anyList.next(random)), LIMIT);
            case ASSOC_COUNT -> Request.of(operation, graph.atype(), graph.id(anyList.next(random)), 0);
            case ASSOC_GET -> getPresentEdge();
            default ->
                state.chance(ADD_LINK / (ADD_LINK + UPDATE_LINK))
                        ? addSpareEdge(filledList.next(random))
                        : updateLink(filledList.next(random));
        };
    }

    private Request updateLink(int node) {
        int edge = random.nextInt(graph.degree(node));
        return Request.assocAdd(
                graph.atype(),
                graph.id(node),
                graph.id2(node, edge),
                graph.time(node, edge),
                SizeDistribution.LINKBENCH.edgePayload(random));
    }
}
