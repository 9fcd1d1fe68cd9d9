package dev.tao.loadtest.workload;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.bytes.Blob;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A workload's requests on a user's graph. Writes add rows under new ids and never change a field that is there. */
final class ImportedRequests implements Function<Operation, Request> {
    private static final long RECENT_MILLIS = Duration.ofDays(1).toMillis();

    private final Workload workload;
    private final ImportedGraph graph;
    private final StreamState state;
    private final @Nullable Zipf lists;
    private final @Nullable Zipf objects;
    private final long recentMillis = System.currentTimeMillis() - RECENT_MILLIS;

    ImportedRequests(Workload workload, ImportedGraph graph, StreamState state) {
        this.workload = workload;
        this.graph = graph;
        this.state = state;
        boolean skewed = (workload == Workload.TAO || workload == Workload.LINKBENCH)
                && graph.maxId() - graph.minId() < Integer.MAX_VALUE;
        int size = (int) (graph.maxId() - graph.minId() + 1);
        this.lists = skewed ? new Zipf(0, size, Zipf.LINKS) : null;
        this.objects = skewed ? new Zipf(0, size, Zipf.NODES) : null;
    }

    @Override
    public Request apply(Operation operation) {
        String type = operation.onObject() ? requireNonNull(graph.type()) : graph.atype();
        long id = workload == Workload.HOT_LIST ? graph.minId() : id(operation.onObject() ? objects : lists);
        return switch (operation) {
            case ASSOC_RANGE -> Request.range(type, id, limit());
            case ASSOC_TIME_RANGE -> Request.timeRange(type, id, Long.MAX_VALUE, recentMillis, limit());
            case ASSOC_GET -> Request.of(operation, type, id, id(objects));
            case OBJ_GET, OBJ_UPDATE, ASSOC_COUNT -> Request.of(operation, type, id, 0);
            case ASSOC_ADD -> state.addEdge(type, id, state.newId(), Blob.EMPTY);
            case OBJ_ADD -> state.addObject(type, Blob.EMPTY);
            case ASSOC_DELETE, OBJ_DELETE, ASSOC_CHANGE_TYPE -> state.remove(operation, type);
        };
    }

    private int limit() {
        return switch (workload) {
            case TAO -> TaoRequests.limit(state);
            case LINKBENCH -> LinkBenchRequests.LIMIT;
            case HOT_LIST, RANGE, RANGE_COUNT, ADD -> Workload.PAGE_EDGES;
        };
    }

    private long id(@Nullable Zipf popularity) {
        // Shifted by one so that the greatest id may be 2^63-1.
        return popularity == null
                ? state.random().nextLong(graph.minId() - 1, graph.maxId()) + 1
                : graph.minId() + popularity.next(state.random());
    }
}
