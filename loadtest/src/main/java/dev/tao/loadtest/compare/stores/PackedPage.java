package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.read.Edge;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The newest edges of a list as one value, for Redis and memcached. It holds what tao's reply does, as compactly: each
 * number of an edge is a varint of its difference from the edge before.
 *
 * @param count the whole list's length
 */
public record PackedPage(long count, List<Edge> edges) {
    private static final Edge ORIGIN = new Edge(0, 0, 0, Blob.EMPTY);

    public static PackedPage of(SyntheticGraph graph, int node, int limit) {
        return new PackedPage(
                graph.degree(node),
                IntStream.range(0, Math.min(limit, graph.degree(node)))
                        .mapToObj(edge -> new Edge(
                                graph.id2(node, edge),
                                graph.time(node, edge),
                                graph.version(node, edge),
                                graph.edgePayload(node, edge)))
                        .toList());
    }

    public static PackedPage read(ByteReader in) {
        long count = in.varint();
        List<Edge> edges = new ArrayList<>();
        for (Edge edge = ORIGIN; in.hasMore(); edges.add(edge)) {
            edge = new Edge(
                    edge.id2() - in.signed(), edge.time() - in.signed(), edge.version() - in.signed(), in.blob());
        }
        return new PackedPage(count, edges);
    }

    public byte[] toBytes() {
        var out = new ByteWriter().varint(count);
        Edge before = ORIGIN;
        for (Edge edge : edges) {
            out.signed(before.id2() - edge.id2())
                    .signed(before.time() - edge.time())
                    .signed(before.version() - edge.version())
                    .blob(edge.data());
            before = edge;
        }
        return out.toArray();
    }

    boolean isWholeList() {
        return edges.size() == count;
    }

    List<Edge> first(int limit) {
        return edges.subList(0, Math.min(limit, edges.size()));
    }
}
