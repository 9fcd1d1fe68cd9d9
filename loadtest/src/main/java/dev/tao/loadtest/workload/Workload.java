package dev.tao.loadtest.workload;

import static dev.tao.loadtest.workload.Operation.ASSOC_ADD;
import static dev.tao.loadtest.workload.Operation.ASSOC_CHANGE_TYPE;
import static dev.tao.loadtest.workload.Operation.ASSOC_COUNT;
import static dev.tao.loadtest.workload.Operation.ASSOC_DELETE;
import static dev.tao.loadtest.workload.Operation.ASSOC_GET;
import static dev.tao.loadtest.workload.Operation.ASSOC_RANGE;
import static dev.tao.loadtest.workload.Operation.ASSOC_TIME_RANGE;
import static dev.tao.loadtest.workload.Operation.OBJ_ADD;
import static dev.tao.loadtest.workload.Operation.OBJ_DELETE;
import static dev.tao.loadtest.workload.Operation.OBJ_GET;
import static dev.tao.loadtest.workload.Operation.OBJ_UPDATE;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** A mix of operations. */
public enum Workload {
    /** Facebook's mix (Bronson et al., USENIX ATC 2013): 99.8% reads. */
    TAO,
    /** The default mix of Facebook's LinkBench: 31% writes. */
    LINKBENCH,
    /** Everyone follows one account, while others read its count and its newest followers. */
    HOT_LIST,
    /** The newest 10 edges of a random list. */
    RANGE,
    /** As {@link #RANGE} half of the time, and otherwise a random list's count. */
    RANGE_COUNT,
    /** Only writes: a new edge in a random list. */
    ADD;

    public static final int PAGE_EDGES = 10;

    /** The name on the command line, such as {@code hot-list}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The graph that this workload is meant for. Only uniform lists have a given length. */
    public SyntheticGraph graph(int nodes, int listLength, long seed) {
        return switch (this) {
            case TAO -> SyntheticGraph.tao(nodes, seed);
            case LINKBENCH -> SyntheticGraph.linkbench(nodes, seed);
            case HOT_LIST -> SyntheticGraph.hotList(nodes, seed);
            case RANGE, RANGE_COUNT -> SyntheticGraph.uniform(nodes, listLength, seed);
            case ADD -> SyntheticGraph.uniform(nodes, 0, seed);
        };
    }

    /** The most edges that one of its reads asks for. */
    public int longestPage() {
        return switch (this) {
            case TAO -> TaoRequests.USUAL_LIMIT;
            case LINKBENCH -> LinkBenchRequests.LIMIT;
            case HOT_LIST, RANGE, RANGE_COUNT, ADD -> PAGE_EDGES;
        };
    }

    /** As {@link #requests(Graph, long, long)}, starting now. */
    public Supplier<Request> requests(Graph graph, long seed) {
        return requests(graph, seed, System.currentTimeMillis());
    }

    /**
     * An endless stream for one thread, the same for the same arguments. Deletes and changes of type take only what the
     * stream itself added, so the graph never wears away. One may overtake that add and find nothing, which is no error.
     *
     * @param startMillis sets the times and ids of what is added, so that a later run does not just write them again
     */
    public Supplier<Request> requests(Graph graph, long seed, long startMillis) {
        var state = new StreamState(seed, startMillis);
        Map<Operation, Double> weights = new EnumMap<>(weights());
        if (graph instanceof ImportedGraph imported) {
            weights.keySet().removeIf(operation -> !imported.allows(operation));
            return new OperationMix(weights, state, new ImportedRequests(this, imported, state));
        }
        var synthetic = (SyntheticGraph) graph;
        return new OperationMix(
                weights,
                state,
                switch (this) {
                    case TAO -> new TaoRequests(synthetic, state);
                    case LINKBENCH -> new LinkBenchRequests(synthetic, state);
                    case HOT_LIST, RANGE, RANGE_COUNT, ADD -> new PageRequests(synthetic, state);
                });
    }

    private Map<Operation, Double> weights() {
        return switch (this) {
            case TAO -> {
                // The paper's shares of the writes add up to 100.9.
                double write = .2 / 100.9;
                double read = .998;
                yield Map.ofEntries(
                        Map.entry(ASSOC_RANGE, 40.9 * read),
                        Map.entry(OBJ_GET, 28.9 * read),
                        Map.entry(ASSOC_GET, 15.7 * read),
                        Map.entry(ASSOC_COUNT, 11.7 * read),
                        Map.entry(ASSOC_TIME_RANGE, 2.8 * read),
                        Map.entry(ASSOC_ADD, 52.5 * write),
                        Map.entry(OBJ_UPDATE, 20.7 * write),
                        Map.entry(OBJ_ADD, 16.5 * write),
                        Map.entry(ASSOC_DELETE, 8.3 * write),
                        Map.entry(OBJ_DELETE, 2.0 * write),
                        Map.entry(ASSOC_CHANGE_TYPE, .9 * write));
            }
            case LINKBENCH ->
                Map.of(
                        ASSOC_RANGE, 50.7,
                        OBJ_GET, 12.9,
                        ASSOC_ADD, LinkBenchRequests.ADD_LINK + LinkBenchRequests.UPDATE_LINK,
                        OBJ_UPDATE, 7.4,
                        ASSOC_COUNT, 4.9,
                        ASSOC_DELETE, 3.0,
                        OBJ_ADD, 2.6,
                        OBJ_DELETE, 1.0,
                        ASSOC_GET, .5);
            case HOT_LIST -> Map.of(ASSOC_ADD, 50.0, ASSOC_RANGE, 25.0, ASSOC_COUNT, 25.0);
            case ADD -> Map.of(ASSOC_ADD, 100.0);
            case RANGE -> Map.of(ASSOC_RANGE, 100.0);
            case RANGE_COUNT -> Map.of(ASSOC_RANGE, 50.0, ASSOC_COUNT, 50.0);
        };
    }
}
