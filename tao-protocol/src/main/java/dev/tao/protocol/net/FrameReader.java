package dev.tao.protocol.net;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a stream of bytes into frames. It grows with the bytes that arrive, never with a length that a peer claims. */
public final class FrameReader {
    /** Copies bytes out of a socket library's buffer, as {@code ByteBuffer::get} does. */
    public interface Copier<B> {
        void copy(B buffer, byte[] target, int offset, int length);
    }

    private static final byte[] NOTHING = {};
    private static final int KEPT_BYTES_MAX = 128 << 10;

    private final int frameBytesMax;
    private byte[] bytes = NOTHING;
    private int start;
    private int end;

    public FrameReader(int frameBytesMax) {
        this.frameBytesMax = frameBytesMax;
    }

    /** Adds bytes, which invalidates every frame returned so far. */
    public <B> void append(B buffer, int length, Copier<B> copier) {
        if (bytes.length - end < length) {
            int held = end - start;
            byte[] target = bytes.length - held < length ? new byte[Math.max(held + length, 2 * held)] : bytes;
            System.arraycopy(bytes, start, target, 0, held);
            bytes = target;
            start = 0;
            end = held;
        }
        copier.copy(buffer, bytes, end, length);
        end += length;
    }

    /** Returns the next whole frame, from its type byte on, or null until more arrives. */
    public @Nullable ByteReader next() {
        if (start == end) {
            start = 0;
            end = 0;
            bytes = bytes.length > KEPT_BYTES_MAX ? NOTHING : bytes;
        }
        if (end - start < Integer.BYTES) {
            return null;
        }
        int length = new ByteReader(bytes, start, end).i32();
        if (length < 0 || length > frameBytesMax) {
            throw new MalformedException("a frame of " + Integer.toUnsignedString(length)
                    + " bytes is over the limit of " + frameBytesMax + ", or this is not tao's binary protocol");
        }
        int first = start + Integer.BYTES;
        if (end - first < length) {
            return null;
        }
        start = first + length;
        return new ByteReader(bytes, first, start);
    }

    /** Frees the memory that the unread bytes do not need, and returns how much it still holds. */
    public int trim() {
        if (bytes.length > 2 * (end - start)) {
            bytes = start == end ? NOTHING : Arrays.copyOfRange(bytes, start, end);
            start = 0;
            end = bytes.length;
        }
        return bytes.length;
    }

    public void clear() {
        bytes = NOTHING;
        start = 0;
        end = 0;
    }
}
