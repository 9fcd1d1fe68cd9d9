package dev.tao.protocol.read;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/**
 * Iterates over a run of packed edges.
 *
 * <pre>
 * run  = count, edge...
 * edge = length, time, id2, version, fields
 * </pre>
 *
 * Time, id2 and version are signed varints, each the difference from the edge before (from 0 for the first). The
 * length covers the rest of the edge, so the first n edges can be found, and sent as a run, without decoding them.
 */
public final class EdgeRun {
    private static final Edge ORIGIN = new Edge(0, 0, 0, Blob.EMPTY);

    private final ByteReader in;
    private final int size;
    private int visited;
    private int unreadDataBytes;
    private long time;
    private long id2;
    private long version;

    public EdgeRun(ByteReader in) {
        this.in = in;
        this.size = in.small();
    }

    public static void write(List<Edge> edges, ByteWriter out) {
        out.varint(edges.size());
        Edge previous = ORIGIN;
        for (Edge edge : edges) {
            writeEdge(edge, previous, out);
            previous = edge;
        }
    }

    private static void writeEdge(Edge edge, Edge previous, ByteWriter out) {
        long time = ByteWriter.zigzag(previous.time() - edge.time());
        long id2 = ByteWriter.zigzag(previous.id2() - edge.id2());
        long version = ByteWriter.zigzag(previous.version() - edge.version());
        int length = ByteWriter.varintSize(time)
                + ByteWriter.varintSize(id2)
                + ByteWriter.varintSize(version)
                + edge.data().size();
        out.varint(length)
                .varint(time)
                .varint(id2)
                .varint(version)
                .raw(edge.data().array());
    }

    /** Writes the run that {@code packed} holds up to {@code end}, with an edge inserted in order. Only the edge after it is re-encoded. */
    public static void insert(byte[] packed, int end, Edge edge, ByteWriter out) {
        var in = new ByteReader(packed, 0, end);
        var run = new EdgeRun(in);
        int first = in.position();
        int cut = first;
        Edge before = ORIGIN;
        Edge behind = null;
        while (behind == null && run.next()) {
            if (EdgeCursor.newer(run.time, run.id2, edge.time(), edge.id2())) {
                before = new Edge(run.id2, run.time, run.version, Blob.EMPTY);
                cut = in.position() + run.unreadDataBytes;
            } else {
                behind = run.take();
            }
        }
        out.varint(run.size + 1L).raw(packed, first, cut - first);
        writeEdge(edge, before, out);
        if (behind != null) {
            writeEdge(behind, edge, out);
            out.raw(packed, in.position(), end - in.position());
        }
    }

    /** Copies up to {@code most} edges from the start of a packed run, as a run, and returns how many. */
    public static int copyFirst(byte[] run, int end, int most, ByteWriter out) {
        var in = new ByteReader(run, 0, end);
        int size = in.small();
        if (size <= most) {
            out.raw(run, 0, end);
            return size;
        }
        int start = in.position();
        int cut = start;
        for (int i = 0; i < most; i++) {
            // A length of one byte is read in place, since this walk is a good part of a hit.
            cut = run[cut] >= 0 ? cut + 1 + run[cut] : endOfEdge(run, cut, end);
        }
        out.varint(most).raw(run, start, cut - start);
        return most;
    }

    private static int endOfEdge(byte[] run, int start, int end) {
        var in = new ByteReader(run, start, end);
        int length = in.small();
        return in.position() + length;
    }

    public int size() {
        return size;
    }

    /** Moves to the next edge, or returns false after the last. */
    public boolean next() {
        in.skip(unreadDataBytes);
        unreadDataBytes = 0;
        if (visited == size) {
            return false;
        }
        visited++;
        int length = in.small();
        int start = in.position();
        time -= in.signed();
        id2 -= in.signed();
        version -= in.signed();
        unreadDataBytes = length - (in.position() - start);
        return true;
    }

    public long time() {
        return time;
    }

    public long id2() {
        return id2;
    }

    public long version() {
        return version;
    }

    /** Whether the current edge has stored fields. */
    public boolean hasData() {
        return unreadDataBytes > 0;
    }

    /** The current edge with its fields. Call it at most once for each edge. */
    public Edge take() {
        Blob data = in.raw(unreadDataBytes);
        unreadDataBytes = 0;
        return new Edge(id2, time, version, data);
    }

    public void drainTo(List<Edge> edges) {
        while (next()) {
            edges.add(take());
        }
    }
}
