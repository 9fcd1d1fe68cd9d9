package dev.tao.node.net;

import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The frames that other threads have made for one connection and its socket has not taken yet, in order. */
final class OutgoingFrames {
    private static final int PIECE_BYTES = 64 << 10;

    private final Deque<ByteWriter> pieces = new ArrayDeque<>();
    private long bytes;
    private long lastTakenNanos;

    /** If the queue was empty, the caller must schedule its draining. */
    record Added(int bytes, boolean wasEmpty) {}

    synchronized Added add(Consumer<ByteWriter> frame) {
        boolean wasEmpty = pieces.isEmpty();
        if (wasEmpty) {
            lastTakenNanos = System.nanoTime();
        }
        if (wasEmpty || pieces.getLast().size() >= PIECE_BYTES) {
            pieces.add(new ByteWriter(512));
        }
        ByteWriter piece = pieces.getLast();
        int before = piece.size();
        frame.accept(piece);
        bytes += piece.size() - before;
        return new Added(piece.size() - before, wasEmpty);
    }

    synchronized @Nullable ByteWriter take() {
        ByteWriter piece = pieces.poll();
        if (piece == null) {
            return null;
        }
        bytes -= piece.size();
        lastTakenNanos = System.nanoTime();
        return piece;
    }

    synchronized long bytes() {
        return bytes;
    }

    synchronized long stalledNanos() {
        return pieces.isEmpty() ? 0 : System.nanoTime() - lastTakenNanos;
    }

    synchronized void clear() {
        pieces.clear();
        bytes = 0;
    }
}
