package dev.tao.loadtest.workload;

import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.time.Duration;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A seeded graph in the load test's types, computed on demand. Nodes are numbered from 0, longest list first, and a
 * list's edges from 0, newest first. Every shape, size and seed has ids of its own, so graphs can share a cluster.
 */
public final class SyntheticGraph implements Graph {
    /** Every edge is older than this: the start of 2026, in milliseconds. */
    public static final long END_MILLIS = 1_767_225_600_000L;

    private static final long HISTORY_MILLIS = Duration.ofDays(3 * 365).toMillis();
    /** The list behind the published 1% of counts that pass half a million. */
    private static final int CELEBRITY_EDGES = 600_000;

    /** One edge, for loading. */
    public record Link(long id1, long id2, long time, Blob payload) {}

    /** One object, for loading. */
    public record Item(long id, Blob payload) {}

    private final String shape;
    private final String atype;
    private final @Nullable SizeDistribution sizes;
    private final int nodes;
    private final int length;
    private final long seed;
    private final long salt;

    private SyntheticGraph(
            String shape, String atype, @Nullable SizeDistribution sizes, int nodes, int length, long seed) {
        if (nodes < 1 || length < 0) {
            throw TaoException.invalid("a synthetic graph needs at least 1 node, and lists of at least 0 edges");
        }
        this.shape = shape;
        this.atype = atype;
        this.sizes = sizes;
        this.nodes = nodes;
        this.length = length;
        this.seed = seed;
        this.salt = HashMixer.hash(
                HashMixer.hash(HashMixer.hash(HashMixer.hash(0, seed), shape.hashCode()), nodes), length);
    }

    /** Facebook's published skew: about 5 edges a node, and an object for each. No list is longer than {@code nodes}. */
    public static SyntheticGraph tao(int nodes, long seed) {
        return new SyntheticGraph("tao", LoadTestTypes.LINK, SizeDistribution.TAO, nodes, 0, seed);
    }

    /** LinkBench's skew, with an object for each node. No list is longer than {@code nodes}. */
    public static SyntheticGraph linkbench(int nodes, long seed) {
        return new SyntheticGraph("linkbench", LoadTestTypes.LINK, SizeDistribution.LINKBENCH, nodes, 0, seed);
    }

    /** One-way lists of one length, with no payloads and no objects. */
    public static SyntheticGraph uniform(int lists, int length, long seed) {
        return new SyntheticGraph("uniform", LoadTestTypes.LINK, null, lists, length, seed);
    }

    /** One account's followers, who each have the inverse edge. */
    public static SyntheticGraph hotList(int followers, long seed) {
        return new SyntheticGraph("hot-list", LoadTestTypes.FOLLOWED_BY, null, 1, followers, seed);
    }

    @Override
    public String atype() {
        return atype;
    }

    @Override
    public String describe() {
        return String.format(
                Locale.ROOT,
                "synthetic %s, %,d lists, %,d edges, %,d objects, seed %d",
                shape,
                nodes,
                edgeCount(),
                objectCount(),
                seed);
    }

    public int nodes() {
        return nodes;
    }

    public int objectCount() {
        return sizes == null ? 0 : nodes;
    }

    public long edgeCount() {
        return IntStream.range(0, nodes).mapToLong(this::degree).sum();
    }

    /** A node's id. Numbers outside the graph give ids that no node has. */
    public long id(long node) {
        return HashMixer.id(salt + node);
    }

    public int degree(int node) {
        if (sizes == null) {
            return length;
        }
        return Math.min(
                nodes,
                sizes == SizeDistribution.TAO && node == 0 ? CELEBRITY_EDGES : sizes.length((node + .5) / nodes));
    }

    public long id2(int node, int edge) {
        long targets = Math.max(nodes, length + 1L);
        long first = nodes == 1 ? 1 : Math.floorMod(hash(node, -1), targets);
        return id((first + edge) % targets);
    }

    /** In milliseconds, spread over three years, and falling strictly along a list. */
    public long time(int node, int edge) {
        long gap = HISTORY_MILLIS / degree(node);
        return END_MILLIS - 1 - edge * gap - Math.floorMod(hash(node, edge), gap);
    }

    /** A version as an import would give it, for stores that are loaded directly: consecutive along a list, and past. */
    public long version(int node, int edge) {
        return (END_MILLIS - HISTORY_MILLIS + node) * 1000 + edge;
    }

    public Blob edgePayload(int node, int edge) {
        return sizes == null ? Blob.EMPTY : sizes.edgePayload(new SplittableRandom(hash(node, edge)));
    }

    public Blob objectPayload(int node) {
        return sizes == null ? Blob.EMPTY : sizes.objectPayload(new SplittableRandom(hash(node, -2)));
    }

    /** One list, newest first. */
    public Stream<Link> edges(int node) {
        return IntStream.range(0, degree(node))
                .mapToObj(edge -> new Link(id(node), id2(node, edge), time(node, edge), edgePayload(node, edge)));
    }

    /** Every edge, list by list. Take it with {@code forEach}: a stream's iterator would hold a whole list at a time. */
    public Stream<Link> edges() {
        return IntStream.range(0, nodes).boxed().flatMap(this::edges);
    }

    /** Every object. Their type is {@link LoadTestTypes#NODE}. */
    public Stream<Item> objects() {
        return IntStream.range(0, objectCount()).mapToObj(node -> new Item(id(node), objectPayload(node)));
    }

    /** How many lists are longer than this, which is also the first node whose list is not. */
    int listsLongerThan(int edges) {
        int low = 0;
        int high = nodes;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (degree(middle) > edges) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private long hash(int node, int part) {
        return HashMixer.hash(HashMixer.hash(salt, node), part);
    }
}
