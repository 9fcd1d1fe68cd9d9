package dev.tao.loadtest.compare.check;

import static dev.tao.loadtest.compare.check.RowHistory.ABSENT;
import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.compare.check.RowHistory.Fit;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.LoadTestTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Checks one store's replies while a workload writes to it. Thread-safe.
 *
 * <p>A workload keeps every loaded edge at its time, and adds only newer ones. So a row that was never written is known
 * exactly, and any other by its {@link RowHistory}. A read must show each write that was answered a second before it was
 * sent, or it is stale. A reply with something that was never written always ends the run.
 */
public final class Oracle {
    private static final int HEAD_EDGES = 20;

    /** What a stale reply does. */
    public enum OnStale {
        FAIL,
        /** For a look-aside cache, whose races are known. */
        COUNT
    }

    private final SyntheticGraph graph;
    private final OnStale onStale;
    private final LongSupplier clock;
    private final Map<Long, Node> nodes = new HashMap<>();
    private final Map<Long, RowHistory> objects = new ConcurrentHashMap<>();
    private final LongAdder staleReplies = new LongAdder();
    private final LongAdder unansweredWrites = new LongAdder();

    /** One node's object and list. The list is guarded by this. */
    private final class Node {
        final int number;

        /** The histories of its written edges, by id2. */
        final Map<Long, RowHistory> written = new HashMap<>();

        /** Those of them that were not loaded. */
        final Map<Long, RowHistory> added = new HashMap<>();

        /** The id2s of the edges that a change of type has surely moved to the other list. */
        final Set<Long> moved = new HashSet<>();

        private long @Nullable [] loaded;
        private volatile long loadedObject = ABSENT;

        Node(int number) {
            this.number = number;
        }

        /** Its loaded edges, as {@link FlatPages} has them. */
        long[] loaded() {
            if (loaded == null) {
                loaded = FlatPages.of(graph, number, 0, Integer.MAX_VALUE);
            }
            return loaded;
        }

        long loadedObject() {
            if (loadedObject == ABSENT) {
                loadedObject = hash(0, graph.objectPayload(number).array());
            }
            return loadedObject;
        }

        /** Where a loaded edge is in {@link #loaded}, or -1. */
        int find(long id2) {
            long[] edges = nodes.containsKey(id2) ? loaded() : new long[0];
            int at = edges.length - 2;
            while (at >= 0 && edges[at] != id2) {
                at -= 2;
            }
            return Math.max(-1, at);
        }

        RowHistory history(long id2) {
            return written.computeIfAbsent(id2, unwritten -> {
                int at = find(id2);
                if (at >= 0) {
                    return new RowHistory(hash(
                            loaded()[at + 1], graph.edgePayload(number, at / 2).array()));
                }
                var history = new RowHistory(ABSENT);
                added.put(id2, history);
                return history;
            });
        }
    }

    public Oracle(SyntheticGraph graph, OnStale onStale) {
        this(graph, onStale, System::nanoTime);
    }

    Oracle(SyntheticGraph graph, OnStale onStale, LongSupplier clock) {
        this.graph = graph;
        this.onStale = onStale;
        this.clock = clock;
        IntStream.range(0, graph.nodes()).forEach(node -> nodes.put(graph.id(node), new Node(node)));
    }

    /** Must be called just before each request is sent. */
    public Call sending(Request request) {
        return new Call(request);
    }

    public long staleReplies() {
        return staleReplies.sum();
    }

    /** Such a write may apply at any time, or never. */
    public long unansweredWrites() {
        return unansweredWrites.sum();
    }

    /**
     * Reads that cover what was written to up to this many objects, and as many edges, with their lists' counts and
     * heads. Sent a second after the last write, they show a write that the workload itself never read.
     */
    public List<Request> readsOfWrites(int most) {
        List<Request> reads = new ArrayList<>();
        for (Map.Entry<Long, Node> node : nodes.entrySet()) {
            long id = node.getKey();
            synchronized (node.getValue()) {
                Set<Long> id2s = node.getValue().written.keySet();
                if (!id2s.isEmpty() && reads.size() < most) {
                    reads.add(Request.of(Operation.ASSOC_COUNT, graph.atype(), id, 0));
                    reads.add(Request.range(graph.atype(), id, HEAD_EDGES));
                    id2s.forEach(id2 -> reads.add(Request.of(Operation.ASSOC_GET, graph.atype(), id, id2)));
                    node.getValue()
                            .moved
                            .forEach(id2 -> reads.add(Request.of(Operation.ASSOC_GET, Request.CHANGED_TYPE, id, id2)));
                }
            }
        }
        objects.keySet().stream()
                .limit(most)
                .forEach(id -> reads.add(Request.of(Operation.OBJ_GET, LoadTestTypes.NODE, id, 0)));
        return reads;
    }

    /** A request in flight, to be told its reply. */
    public final class Call {
        private final Request request;
        private final long sentNanos = clock.getAsLong();
        private final long dueNanos = sentNanos - TimeUnit.MILLISECONDS.toNanos(ReadResponse.FRESH_MS);
        private LongConsumer onAnswer = nanos -> {};

        private Call(Request request) {
            this.request = request;
            if (request.operation().writes()) {
                unansweredWrites.increment();
                recordWrite();
            }
        }

        public Request request() {
            return request;
        }

        public long elapsedNanos() {
            return clock.getAsLong() - sentNanos;
        }

        public void acknowledged() {
            onAnswer.accept(clock.getAsLong());
            unansweredWrites.decrement();
        }

        public void checkObject(byte @Nullable [] data) {
            long value = data == null ? ABSENT : hash(0, data);
            RowHistory history = objects.get(request.id1());
            if (history == null) {
                judge(value == loadedObject() ? Fit.CURRENT : Fit.NEVER_WRITTEN);
            } else {
                synchronized (history) {
                    judge(history.fit(value, dueNanos));
                }
            }
        }

        public void checkCount(long count) {
            Node node = node();
            synchronized (node) {
                long added = count - graph.degree(node.number);
                int least = 0;
                int most = 0;
                for (RowHistory edge : node.added.values()) {
                    least += edge.fit(ABSENT, dueNanos) == Fit.CURRENT ? 0 : 1;
                    most += edge.mayBePresent(dueNanos) ? 1 : 0;
                }
                judge(
                        added < 0 || added > node.added.size()
                                ? Fit.NEVER_WRITTEN
                                : added < least || added > most ? Fit.STALE : Fit.CURRENT);
            }
        }

        public void checkEdges(List<Edge> edges) {
            checkEdges(FlatPages.ofEdges(edges), i -> edges.get(i).data().array());
        }

        /**
         * Checks the reply to a range, a time range or an {@code assoc_get}.
         *
         * @param page as {@link FlatPages} has it
         * @param payloads by place in the page; asked only for edges that were written
         */
        public void checkEdges(long[] page, IntFunction<byte[]> payloads) {
            if (request.type().equals(Request.CHANGED_TYPE)) {
                // That list is read only for edges that were moved to it.
                judge(page.length == 2 && page[0] == request.id2() ? Fit.CURRENT : Fit.STALE);
                return;
            }
            Node node = node();
            synchronized (node) {
                int added = 0;
                while (2 * added < page.length && page[2 * added + 1] > SyntheticGraph.END_MILLIS) {
                    added++;
                }
                Fit fit = isInOrder(page, added) && hasLoadedEdges(node, page, added) ? Fit.CURRENT : Fit.NEVER_WRITTEN;
                for (int i = 0; 2 * i < page.length; i++) {
                    RowHistory history = node.written.isEmpty() ? null : node.written.get(page[2 * i]);
                    if (history != null) {
                        fit = fit.worse(history.fit(hash(page[2 * i + 1], payloads.apply(i)), dueNanos));
                    } else if (i < added) {
                        fit = Fit.NEVER_WRITTEN;
                    }
                }
                judge(fit.worse(fitOfEdgesLeftOut(node, page, added)));
            }
        }

        /** Whether a page's added edges are newest first, and each there once. */
        private static boolean isInOrder(long[] page, int added) {
            return added < 2
                    || (IntStream.range(1, added)
                                    .allMatch(i -> page[2 * i + 1] < page[2 * i - 1]
                                            || (page[2 * i + 1] == page[2 * i - 1] && page[2 * i] < page[2 * i - 2]))
                            && IntStream.range(0, added)
                                            .mapToLong(i -> page[2 * i])
                                            .distinct()
                                            .count()
                                    == added);
        }

        /** Whether what follows a page's added edges is exactly the loaded edges that belong there. */
        private boolean hasLoadedEdges(Node node, long[] page, int added) {
            long[] loaded = node.loaded();
            int from = 0;
            int to = (int) Math.min(loaded.length, 2L * (request.limit() - added));
            if (request.operation() == Operation.ASSOC_GET) {
                int at = node.find(request.id2());
                from = Math.max(0, at);
                to = at < 0 ? 0 : at + 2;
            } else if (request.operation() == Operation.ASSOC_TIME_RANGE) {
                int most = to;
                to = 0;
                while (to < most && loaded[to + 1] >= request.low()) {
                    to += 2;
                }
            }
            return to >= 0 && Arrays.equals(page, 2 * added, page.length, loaded, from, to);
        }

        /** An added edge that a reply had room for, and lacks, must be one that may be absent. */
        private Fit fitOfEdgesLeftOut(Node node, long[] page, int added) {
            Fit fit = Fit.CURRENT;
            if (request.operation() == Operation.ASSOC_GET && page.length == 0) {
                RowHistory asked = node.added.get(request.id2());
                fit = asked == null ? fit : asked.fit(ABSENT, dueNanos);
            } else if (request.operation() == Operation.ASSOC_RANGE && added < request.limit()) {
                for (Map.Entry<Long, RowHistory> edge : node.added.entrySet()) {
                    if (IntStream.range(0, added).noneMatch(i -> page[2 * i] == edge.getKey())) {
                        fit = fit.worse(edge.getValue().fit(ABSENT, dueNanos));
                    }
                }
            }
            return fit;
        }

        private void recordWrite() {
            long value = switch (request.operation()) {
                case ASSOC_ADD, OBJ_ADD, OBJ_UPDATE ->
                    hash(request.time(), request.payload().array());
                default -> ABSENT;
            };
            if (request.operation().onObject()) {
                RowHistory history = objects.computeIfAbsent(request.id1(), id -> new RowHistory(loadedObject()));
                recordWrite(history, () -> history, value);
            } else if (nodes.containsKey(request.id1())) {
                recordWrite(node(), () -> node().history(request.id2()), value);
            }
        }

        private void recordWrite(Object lock, Supplier<RowHistory> row, long value) {
            synchronized (lock) {
                RowHistory history = row.get();
                RowHistory.Write write = history.sending(value, sentNanos);
                onAnswer = nanos -> {
                    synchronized (lock) {
                        history.answered(write, nanos);
                        if (request.operation() == Operation.ASSOC_CHANGE_TYPE && history.surelyRemovedRow(write)) {
                            node().moved.add(request.id2());
                        }
                    }
                };
            }
        }

        private long loadedObject() {
            Node node = nodes.get(request.id1());
            return node == null ? ABSENT : node.loadedObject();
        }

        private Node node() {
            return requireNonNull(nodes.get(request.id1()));
        }

        private void judge(Fit fit) {
            if (fit == Fit.STALE && onStale == OnStale.COUNT) {
                staleReplies.increment();
            } else if (fit != Fit.CURRENT) {
                throw new WrongReply(request.operation().label() + " of " + request.id1()
                        + (fit == Fit.STALE
                                ? " lacks a write that was acknowledged over a second before"
                                : " is not what was loaded or written"));
            }
        }
    }

    private static long hash(long time, byte[] payload) {
        var checksum = new CRC32C();
        checksum.update(payload);
        return (time << Integer.SIZE ^ checksum.getValue()) & Long.MAX_VALUE;
    }
}
