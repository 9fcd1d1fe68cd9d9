package dev.tao.schema.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Reads what {@link ByteWriter} wrote. It trusts no length, so it allocates in proportion to its input. */
public final class ByteReader {
    private final byte[] bytes;
    private final int end;
    private int position;

    public ByteReader(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public ByteReader(Blob blob) {
        this(blob.array());
    }

    public ByteReader(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    public int u8() {
        return bytes[skip(1)] & 0xff;
    }

    public boolean bool() {
        return u8() != 0;
    }

    public int i32() {
        return (int) ByteWriter.INT.get(bytes, skip(Integer.BYTES));
    }

    public long i64() {
        return (long) ByteWriter.LONG.get(bytes, skip(Long.BYTES));
    }

    public long varint() {
        if (position < end && bytes[position] >= 0) {
            return bytes[position++];
        }
        long value = 0;
        for (int at = position, shift = 0; at < end && shift < Long.SIZE; shift += 7) {
            byte next = bytes[at++];
            value |= (long) (next & 0x7f) << shift;
            // A tenth byte has room for one bit.
            if (next >= 0 && (shift < Long.SIZE - 1 || next <= 1)) {
                position = at;
                return value;
            }
        }
        throw new MalformedException("a varint runs past 64 bits or past the data");
    }

    public long signed() {
        long value = varint();
        return (value >>> 1) ^ -(value & 1);
    }

    /** A varint from 0 to 2^63-1. */
    public long natural() {
        long value = varint();
        if (value < 0) {
            throw new MalformedException("a number is above 2^63-1");
        }
        return value;
    }

    /** A varint from 0 to 2^31-1. */
    public int small() {
        long value = natural();
        if (value > Integer.MAX_VALUE) {
            throw new MalformedException("a number is above 2^31-1");
        }
        return (int) value;
    }

    public Blob raw(int length) {
        int start = skip(length);
        return length == 0 ? Blob.EMPTY : Blob.wrap(Arrays.copyOfRange(bytes, start, start + length));
    }

    public Blob blob() {
        return raw(small());
    }

    public String string() {
        int length = small();
        return new String(bytes, skip(length), length, UTF_8);
    }

    public <T> List<T> list(Function<ByteReader, T> each) {
        return items(small(), each);
    }

    /** Reads the rest of a list, for a caller that has read and checked its count. */
    public <T> List<T> items(int count, Function<ByteReader, T> each) {
        List<T> items = new ArrayList<>();
        for (int left = count; left > 0; left--) {
            items.add(each.apply(this));
        }
        return items;
    }

    /** Moves past some bytes and returns the offset of the first. */
    public int skip(int length) {
        if (length < 0 || length > end - position) {
            throw new MalformedException("the data ends early");
        }
        int start = position;
        position += length;
        return start;
    }

    /** Returns a copy of what has been read since an earlier {@link #position}. */
    public byte[] copySince(int start) {
        return Arrays.copyOfRange(bytes, start, position);
    }

    public int position() {
        return position;
    }

    public boolean hasMore() {
        return position < end;
    }
}
