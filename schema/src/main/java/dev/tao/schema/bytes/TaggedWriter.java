package dev.tao.schema.bytes;

import java.util.Collection;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Writes a record to which later releases can add fields; {@link TaggedReader} reads it.
 *
 * <pre>
 * record = field*, varint 0
 * field  = varint (number &lt;&lt; 2 | 2 if required | 1 if a blob), varint or blob
 * </pre>
 *
 * <p>Fields are numbered from 1, a new one takes the next number, and no number is reused. A field that is zero or empty
 * is left out, so a record that does not use a new field looks as it did before.
 */
public final class TaggedWriter {
    static final int END = 0;
    static final int BLOB = 1;
    static final int REQUIRED = 2;
    static final int FLAG_BITS = 2;

    private final ByteWriter out;
    private final int flags;

    public TaggedWriter(ByteWriter out) {
        this(out, 0);
    }

    private TaggedWriter(ByteWriter out, int flags) {
        this.out = out;
        this.flags = flags;
    }

    /** Returns a writer of the same record, for fields that a reader must not ignore if it does not know them. */
    public TaggedWriter required() {
        return new TaggedWriter(out, REQUIRED);
    }

    public TaggedWriter varint(int number, long value) {
        if (value != 0) {
            out.varint((long) number << FLAG_BITS | flags).varint(value);
        }
        return this;
    }

    public TaggedWriter bool(int number, boolean value) {
        return varint(number, value ? 1 : 0);
    }

    public TaggedWriter blob(int number, Blob value) {
        if (value.size() > 0) {
            out.varint((long) number << FLAG_BITS | flags | BLOB).blob(value);
        }
        return this;
    }

    public TaggedWriter string(int number, String value) {
        return blob(number, Blob.utf8(value));
    }

    /** Writes a blob field that holds whatever {@code content} writes, such as a list or another record. */
    public TaggedWriter nested(int number, Consumer<ByteWriter> content) {
        return blob(number, ByteWriter.encode(content));
    }

    public <T> TaggedWriter list(int number, Collection<T> items, BiConsumer<T, ByteWriter> each) {
        return items.isEmpty() ? this : nested(number, to -> to.list(items, each));
    }

    /** Writes back the fields that a reader did not know, so that rewriting a record loses nothing. */
    public TaggedWriter unknown(UnknownFields fields) {
        out.raw(fields.encoded().array());
        return this;
    }

    public ByteWriter end() {
        return out.varint(END);
    }
}
