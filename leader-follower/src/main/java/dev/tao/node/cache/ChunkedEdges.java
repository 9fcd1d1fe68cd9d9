package dev.tao.node.cache;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.EdgeRun;
import dev.tao.protocol.read.PackedEdges;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Edges in list order, cut into short {@link EdgeRun}s, none of them empty. A change repacks one chunk and shares the
 * rest, so its cost does not grow with the list.
 *
 * <p>All but the shortest runs are followed by a 16-bit fingerprint of each {@code id2}, in no order. Finding an id
 * then decodes about one chunk of a long list, not all of them.
 */
final class ChunkedEdges {
    static final byte[][] NONE = {};
    private static final int EDGES_MAX = PackedEdges.RUN_EDGES_MAX;
    private static final int FINGERPRINTED_EDGES_MIN = 24;
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());

    interface EdgeTest {
        boolean test(long time, long id2);
    }

    private ChunkedEdges() {}

    static byte[][] pack(List<Edge> edges) {
        List<byte[]> runs = PackedEdges.of(edges).runs();
        byte[][] chunks = runs.isEmpty() ? NONE : new byte[runs.size()][];
        Arrays.setAll(chunks, i -> withFingerprints(runs.get(i)));
        return chunks;
    }

    private static byte[] withFingerprints(byte[] run) {
        if (size(run) < FINGERPRINTED_EDGES_MIN) {
            return run;
        }
        var out = new ByteWriter(run.length + Short.BYTES * size(run)).raw(run);
        for (EdgeRun edges = open(run); edges.next(); ) {
            writeFingerprint(edges.id2(), out);
        }
        return out.toArray();
    }

    static EdgeRun open(byte[] chunk) {
        return new EdgeRun(new ByteReader(chunk));
    }

    static List<Edge> unpack(byte[] chunk) {
        List<Edge> edges = new ArrayList<>(EDGES_MAX + 1);
        open(chunk).drainTo(edges);
        return edges;
    }

    /** Returns the last chunk whose first edge passes a test, or -1. The test must hold for a prefix of the list. */
    static int lastStartingWith(byte[][] chunks, EdgeTest test) {
        int passed = -1;
        int failed = chunks.length;
        while (failed - passed > 1) {
            int middle = (passed + failed) / 2;
            EdgeRun run = open(chunks[middle]);
            run.next();
            if (test.test(run.time(), run.id2())) {
                passed = middle;
            } else {
                failed = middle;
            }
        }
        return passed;
    }

    /** Whether there is a last edge and it passes the test. */
    static boolean endsWith(byte[][] chunks, EdgeTest test) {
        if (chunks.length == 0) {
            return false;
        }
        EdgeRun run = open(chunks[chunks.length - 1]);
        for (int i = 0; i < run.size(); i++) {
            run.next();
        }
        return test.test(run.time(), run.id2());
    }

    static byte[][] without(byte[][] chunks, long time, long id2) {
        if (chunks.length == 0) {
            return chunks;
        }
        int at = holderOf(chunks, time, id2);
        List<Edge> edges = unpack(chunks[at]);
        return edges.removeIf(edge -> edge.id2() == id2) ? replace(chunks, at, pack(edges)) : chunks;
    }

    static byte[][] with(byte[][] chunks, Edge edge) {
        if (chunks.length == 0) {
            return pack(List.of(edge));
        }
        int at = holderOf(chunks, edge.time(), edge.id2());
        byte[] chunk = chunks[at];
        int size = size(chunk) + 1;
        int end = runEnd(chunk);
        var out = new ByteWriter(chunk.length + 2 * edge.pageBytes());
        EdgeRun.insert(chunk, end, edge, out);
        if (size > EDGES_MAX || size == FINGERPRINTED_EDGES_MIN || out.size() > PackedEdges.RUN_BYTES_WANTED) {
            return replace(chunks, at, pack(unpack(out.array())));
        }
        if (size > FINGERPRINTED_EDGES_MIN) {
            writeFingerprint(edge.id2(), out.raw(chunk, end, chunk.length - end));
        }
        return replace(chunks, at, new byte[][] {out.toArray()});
    }

    /** Copies up to {@code most} edges from a chunk's start, as a run, and returns how many. */
    static int copyFirst(byte[] chunk, int most, ByteWriter out) {
        return EdgeRun.copyFirst(chunk, runEnd(chunk), most, out);
    }

    static @Nullable Edge find(byte[][] chunks, long id2) {
        short fingerprint = fingerprint(id2);
        for (byte[] chunk : chunks) {
            if (mayHold(chunk, fingerprint)) {
                for (EdgeRun run = open(chunk); run.next(); ) {
                    if (run.id2() == id2) {
                        return run.take();
                    }
                }
            }
        }
        return null;
    }

    /** A run's size is a varint, and at most {@link #EDGES_MAX} takes one byte. */
    static int size(byte[] chunk) {
        return chunk[0];
    }

    private static int runEnd(byte[] chunk) {
        return chunk.length - (size(chunk) < FINGERPRINTED_EDGES_MIN ? 0 : Short.BYTES * size(chunk));
    }

    private static boolean mayHold(byte[] chunk, short fingerprint) {
        for (int at = runEnd(chunk); at < chunk.length; at += Short.BYTES) {
            if ((short) SHORT.get(chunk, at) == fingerprint) {
                return true;
            }
        }
        return size(chunk) < FINGERPRINTED_EDGES_MIN;
    }

    private static short fingerprint(long id2) {
        return (short) ((id2 * 0x9E3779B97F4A7C15L) >>> 48);
    }

    private static void writeFingerprint(long id2, ByteWriter out) {
        out.u8(0).u8(0);
        SHORT.set(out.array(), out.size() - Short.BYTES, fingerprint(id2));
    }

    /** Returns the chunk in which an edge belongs. */
    private static int holderOf(byte[][] chunks, long time, long id2) {
        return Math.max(
                0,
                lastStartingWith(chunks, (firstTime, firstId2) -> !EdgeCursor.newer(time, id2, firstTime, firstId2)));
    }

    private static byte[][] replace(byte[][] chunks, int at, byte[][] pieces) {
        byte[][] edited = Arrays.copyOf(chunks, chunks.length - 1 + pieces.length);
        System.arraycopy(pieces, 0, edited, at, pieces.length);
        System.arraycopy(chunks, at + 1, edited, at + pieces.length, chunks.length - at - 1);
        return edited;
    }
}
