package dev.tao.schema.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of one record that a {@link TaggedWriter} wrote, by number. A missing field reads as zero or empty. */
public final class TaggedReader {
    private final long[] varints;
    private final @Nullable Blob[] blobs;
    private final UnknownFields unknown;

    /** Reads a record to its end. Fields numbered past {@code lastKnown} are set aside in {@link #unknown}. */
    public TaggedReader(ByteReader in, int lastKnown) {
        varints = new long[lastKnown + 1];
        blobs = new Blob[lastKnown + 1];
        ByteWriter rest = null;
        boolean anyRequired = false;
        for (int tag = in.small(); tag != TaggedWriter.END; tag = in.small()) {
            int number = tag >>> TaggedWriter.FLAG_BITS;
            boolean isBlob = (tag & TaggedWriter.BLOB) != 0;
            if (number > lastKnown) {
                rest = (rest == null ? new ByteWriter() : rest).varint(tag);
                rest = isBlob ? rest.blob(in.blob()) : rest.varint(in.varint());
                anyRequired |= (tag & TaggedWriter.REQUIRED) != 0;
            } else if (isBlob) {
                blobs[number] = in.blob();
            } else {
                varints[number] = in.varint();
            }
        }
        unknown = rest == null ? UnknownFields.NONE : new UnknownFields(Blob.wrap(rest.toArray()), anyRequired);
    }

    public long varint(int number) {
        return varints[number];
    }

    /** Returns a varint from 0 to 2^63-1. */
    public long natural(int number) {
        return atMost(Long.MAX_VALUE, number);
    }

    /** Returns a varint from 0 to 2^31-1. */
    public int small(int number) {
        return (int) atMost(Integer.MAX_VALUE, number);
    }

    public boolean bool(int number) {
        return varints[number] != 0;
    }

    public Blob blob(int number) {
        Blob value = blobs[number];
        return value == null ? Blob.EMPTY : value;
    }

    public String string(int number) {
        return new String(blob(number).array(), UTF_8);
    }

    /** Decodes a field that {@link TaggedWriter#nested} wrote, or returns null if it is missing. */
    public <T> @Nullable T nested(int number, Function<ByteReader, T> content) {
        Blob value = blobs[number];
        return value == null ? null : content.apply(new ByteReader(value));
    }

    /** Decodes a nested {@link ByteWriter#list}. */
    public <T> List<T> list(int number, Function<ByteReader, T> each) {
        Blob value = blobs[number];
        return value == null ? List.of() : List.copyOf(new ByteReader(value).list(each));
    }

    /** The caller decides what an unknown field that is required rules out. */
    public UnknownFields unknown() {
        return unknown;
    }

    private long atMost(long max, int number) {
        if (varints[number] < 0 || varints[number] > max) {
            throw new MalformedException("field " + number + " is above " + max);
        }
        return varints[number];
    }
}
