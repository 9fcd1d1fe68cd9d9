package dev.tao.loadtest.workload;

import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.Blob;
import java.util.function.Function;

/** The first page or the count of any list, each as likely as the next, and new followers for it. */
record PageRequests(SyntheticGraph graph, StreamState state) implements Function<Operation, Request> {
    @Override
    public Request apply(Operation operation) {
        long id = graph.id(state.random().nextInt(graph.nodes()));
        return switch (operation) {
            case ASSOC_RANGE -> Request.range(graph.atype(), id, Workload.PAGE_EDGES);
            case ASSOC_COUNT -> Request.of(operation, graph.atype(), id, 0);
            default ->
                graph.atype().equals(LoadTestTypes.FOLLOWED_BY)
                        ? state.addEdge(LoadTestTypes.FOLLOWS, state.newId(), id, Blob.EMPTY)
                        : state.addEdge(graph.atype(), id, state.newId(), Blob.EMPTY);
        };
    }
}
