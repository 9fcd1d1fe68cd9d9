package dev.tao.protocol.read;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page's edges as short {@link EdgeRun}s, which is how both frames and caches hold them. A fill is packed once, by the store,
 * and then only copied. The edges are decoded only if someone asks for one. Immutable.
 */
public final class PackedEdges extends AbstractList<Edge> {
    public static final int RUN_EDGES_MAX = 64;
    public static final int RUN_BYTES_WANTED = 8 << 10;

    private final List<byte[]> runs;
    private final int size;
    private volatile @Nullable List<Edge> decoded;

    private PackedEdges(List<byte[]> runs, int size) {
        this.runs = runs;
        this.size = size;
    }

    /** Cuts edges into runs of about equal length, none of them empty. */
    public static PackedEdges of(List<Edge> edges) {
        if (edges instanceof PackedEdges packed) {
            return packed;
        }
        int size = edges.size();
        int bytes = 0;
        for (Edge edge : edges) {
            bytes += edge.pageBytes();
        }
        int pieces = Math.min(size, 1 + Math.max((size - 1) / RUN_EDGES_MAX, bytes / RUN_BYTES_WANTED));
        List<byte[]> runs = new ArrayList<>(pieces);
        var out = new ByteWriter(bytes / Math.max(1, pieces));
        for (int i = 0; i < pieces; i++) {
            out.truncate(0);
            EdgeRun.write(edges.subList((int) ((long) size * i / pieces), (int) ((long) size * (i + 1) / pieces)), out);
            runs.add(out.toArray());
        }
        return new PackedEdges(runs, size);
    }

    /** Reads runs up to the empty one that ends them. */
    static PackedEdges read(ByteReader in) {
        List<byte[]> runs = new ArrayList<>(1);
        int size = 0;
        while (true) {
            int start = in.position();
            var run = new EdgeRun(in);
            if (run.size() == 0) {
                return new PackedEdges(runs, size);
            }
            boolean hasPlainSize = in.position() == start + 1;
            while (run.next()) {
                size++;
            }
            byte[] bytes = in.copySince(start);
            if (hasPlainSize
                    && run.size() <= RUN_EDGES_MAX
                    && (run.size() == 1 || bytes.length <= 2 * RUN_BYTES_WANTED)) {
                runs.add(bytes);
            } else {
                runs.addAll(of(decode(List.of(bytes))).runs);
            }
        }
    }

    /** Returns the runs themselves, which the caller must not change. Each starts with its number of edges, in one byte. */
    public List<byte[]> runs() {
        return runs;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Edge get(int index) {
        List<Edge> edges = decoded;
        if (edges == null) {
            edges = decode(runs);
            decoded = edges;
        }
        return edges.get(index);
    }

    private static List<Edge> decode(List<byte[]> runs) {
        List<Edge> edges = new ArrayList<>();
        runs.forEach(run -> new EdgeRun(new ByteReader(run)).drainTo(edges));
        return edges;
    }
}
