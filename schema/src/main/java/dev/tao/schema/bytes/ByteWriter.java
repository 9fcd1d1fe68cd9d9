package dev.tao.schema.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A growing byte array. Fixed-width numbers are big-endian; varints are LEB128, zigzagged when signed. */
public final class ByteWriter {
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int VARINT_BYTES_MAX = 10;

    private byte[] bytes;
    private int size;

    public ByteWriter() {
        this(64);
    }

    public ByteWriter(int capacity) {
        bytes = new byte[capacity];
    }

    public static Blob encode(Consumer<ByteWriter> content) {
        var out = new ByteWriter();
        content.accept(out);
        return Blob.wrap(out.toArray());
    }

    public static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }

    public static int varintSize(long value) {
        return (70 - Long.numberOfLeadingZeros(value | 1)) / 7;
    }

    public ByteWriter u8(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public ByteWriter bool(boolean value) {
        return u8(value ? 1 : 0);
    }

    public ByteWriter i32(int value) {
        reserve(Integer.BYTES);
        INT.set(bytes, size, value);
        size += Integer.BYTES;
        return this;
    }

    public ByteWriter i64(long value) {
        reserve(Long.BYTES);
        LONG.set(bytes, size, value);
        size += Long.BYTES;
        return this;
    }

    public ByteWriter varint(long value) {
        reserve(VARINT_BYTES_MAX);
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    public ByteWriter signed(long value) {
        return varint(zigzag(value));
    }

    public ByteWriter raw(byte[] source) {
        return raw(source, 0, source.length);
    }

    public ByteWriter raw(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
        return this;
    }

    public ByteWriter blob(Blob blob) {
        return varint(blob.size()).raw(blob.array());
    }

    public ByteWriter string(String text) {
        return blob(Blob.utf8(text));
    }

    public <T> ByteWriter list(Collection<T> items, BiConsumer<T, ByteWriter> each) {
        varint(items.size());
        items.forEach(item -> each.accept(item, this));
        return this;
    }

    public void setI32(int offset, int value) {
        INT.set(bytes, offset, value);
    }

    public void setI64(int offset, long value) {
        LONG.set(bytes, offset, value);
    }

    public int size() {
        return size;
    }

    /** Sets the size, within what was written or reserved. */
    public void truncate(int newSize) {
        size = newSize;
    }

    /** The backing array; its first {@link #size} bytes are the content until the next write. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    public ByteReader reader() {
        return new ByteReader(bytes, 0, size);
    }

    /** Makes room, for a caller that writes into {@link #array} itself. */
    public void reserve(int more) {
        if (bytes.length - size < more) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
        }
    }
}
