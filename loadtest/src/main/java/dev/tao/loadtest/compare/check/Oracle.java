package dev.tao.loadtest.compare.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.LoadTestTypes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks one store's answers while a workload writes to it. Thread-safe. A workload keeps every loaded edge and its
 * time, and adds only newer ones, so the loaded part of an answer is known exactly and the added part is bounded. A
 * store that ignored the writes would pass that check, so the writes are read back afterwards.
 */
public final class Oracle {
    private static final int HEAD_EDGES = 20;

    /** Sends reads to the store, has this oracle check each, and returns when all are answered. */
    public interface Reader {
        void read(Stream<Request> requests) throws InterruptedException;
    }

    private final SyntheticGraph graph;
    private final Map<Long, Integer> nodes = new HashMap<>();
    private final AtomicLongArray adds;
    private final Set<Long> updatedObjects = ConcurrentHashMap.newKeySet();
    private volatile boolean addsAreNewAndDone;

    /** Null where writes are too many to remember without slowing the load. */
    private final @Nullable LastWrites writes;

    /** While rows are being read back, the added edges that were found in each node's list. */
    private volatile @Nullable AtomicLongArray found;

    /** For a workload that only adds new edges. {@link #expectEveryAdd} then checks the counts. */
    public static Oracle ofAdds(SyntheticGraph graph) {
        return new Oracle(graph, null);
    }

    /** For any workload, which {@link #readBack} then checks. */
    public static Oracle ofMix(SyntheticGraph graph) {
        return new Oracle(graph, new LastWrites());
    }

    private Oracle(SyntheticGraph graph, @Nullable LastWrites writes) {
        this.writes = writes;
        this.graph = graph;
        adds = new AtomicLongArray(graph.nodes());
        IntStream.range(0, graph.nodes()).forEach(node -> nodes.put(graph.id(node), node));
    }

    /** Must be called before each request is sent. */
    public void sending(Request request) {
        if (request.operation() == Operation.OBJ_UPDATE) {
            updatedObjects.add(request.id1());
        } else if (request.operation() == Operation.ASSOC_ADD) {
            adds.incrementAndGet(node(request));
        }
        if (writes != null && request.operation().writes()) {
            writes.sending(request);
        }
    }

    /** Must be called when each request has been answered. */
    public void answered(Request request) {
        if (writes != null && request.operation().writes()) {
            writes.answered(request);
        }
    }

    /**
     * Has {@code reader} read every row that was written, and then the count and the head of each list that was added to.
     * Each must show the last writes exactly, so call it when those are answered and no cache may lack them any more.
     */
    public void readBack(Reader reader) throws InterruptedException {
        List<LastWrites.Row> rows = requireNonNull(writes).rows().stream()
                .filter(row -> !row.edge() || nodes.containsKey(row.id1()))
                .toList();
        found = new AtomicLongArray(graph.nodes());
        reader.read(rows.stream()
                .map(row -> row.edge()
                        ? Request.of(Operation.ASSOC_GET, graph.atype(), row.id1(), row.id2())
                        : Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, row.id1(), 0)));
        reader.read(rows.stream()
                .filter(LastWrites.Row::edge)
                .map(LastWrites.Row::id1)
                .distinct()
                .flatMap(id -> Stream.of(
                        Request.of(Operation.ASSOC_COUNT, graph.atype(), id, 0),
                        Request.range(graph.atype(), id, HEAD_EDGES))));
        found = null;
    }

    /** From now on a count must include every add, each having been acknowledged and of a new edge. */
    public void expectEveryAdd() {
        addsAreNewAndDone = true;
    }

    public void checkObject(Request request, byte @Nullable [] data) {
        if (found != null) {
            requireLastWrite(request, data == null ? null : LastWrites.hash(data));
        } else if (data == null
                || !(updatedObjects.contains(request.id1())
                        || Arrays.equals(
                                data, graph.objectPayload(node(request)).array()))) {
            throw wrong(request, data == null ? "nothing" : "other bytes than were loaded");
        }
    }

    public void checkCount(Request request, long count) {
        int node = node(request);
        long added = count - graph.degree(node);
        if (added > mostAdded(node) || added < leastAdded(node)) {
            throw wrong(
                    request,
                    count + ", after " + graph.degree(node) + " edges were loaded and " + mostAdded(node) + " added");
        }
    }

    /** Checks the answer to a range, a time range or an {@code assoc_get}, given as by {@link FlatPages}. */
    public void checkEdges(Request request, long[] page) {
        int node = node(request);
        switch (request.operation()) {
            case ASSOC_GET -> {
                AtomicLongArray foundEdges = found;
                if (foundEdges != null) {
                    requireLastWrite(request, page.length == 0 ? null : page[1]);
                    foundEdges.addAndGet(node, page.length > 0 && page[1] > SyntheticGraph.END_MILLIS ? 1 : 0);
                    return;
                }
                int edge = nodes.containsKey(request.id2()) ? find(node, request.id2()) : -1;
                FlatPages.check(graph, node, Math.max(0, edge), edge < 0 ? 0 : 1, page);
            }
            case ASSOC_TIME_RANGE -> {
                int most = Math.min(request.limit(), graph.degree(node));
                int within = 0;
                while (within < most && graph.time(node, within) >= request.low()) {
                    within++;
                }
                FlatPages.check(graph, node, 0, within, page);
            }
            default -> {
                int added = 0;
                while (2 * added < page.length && page[2 * added + 1] > SyntheticGraph.END_MILLIS) {
                    added++;
                }
                if (added > Math.min(request.limit(), mostAdded(node))) {
                    throw wrong(request, "edges that were never added");
                }
                if (added < Math.min(request.limit(), leastAdded(node))) {
                    throw wrong(request, "a page that lacks added edges");
                }
                FlatPages.check(
                        graph, node, 0, request.limit() - added, Arrays.copyOfRange(page, 2 * added, page.length));
            }
        }
    }

    private long leastAdded(int node) {
        return found != null || addsAreNewAndDone ? mostAdded(node) : 0;
    }

    private long mostAdded(int node) {
        return requireNonNullElse(found, adds).get(node);
    }

    private void requireLastWrite(Request read, @Nullable Long seen) {
        if (!requireNonNull(writes).mayBe(read, seen)) {
            throw wrong(read, "something other than its last write left");
        }
    }

    private int find(int node, long id2) {
        int edge = graph.degree(node) - 1;
        while (edge >= 0 && graph.id2(node, edge) != id2) {
            edge--;
        }
        return edge;
    }

    private int node(Request request) {
        return requireNonNull(nodes.get(request.id1()));
    }

    private static WrongReply wrong(Request request, String answer) {
        return new WrongReply(request.operation().label() + " of " + request.id1() + " gave " + answer);
    }
}
