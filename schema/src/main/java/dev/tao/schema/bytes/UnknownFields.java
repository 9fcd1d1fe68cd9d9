package dev.tao.schema.bytes;

import java.util.HashMap;
import java.util.Map;

/**
 * The fields of a tagged record that only a later release knows.
 *
 * @param encoded their tags and values, as they were read
 * @param anyRequired whether one of them must not be ignored
 */
public record UnknownFields(Blob encoded, boolean anyRequired) {
    public static final UnknownFields NONE = new UnknownFields(Blob.EMPTY, false);

    public boolean isEmpty() {
        return encoded.size() == 0;
    }

    /** Returns the values by their whole tags, flags included. It throws unless every field is a varint. */
    public Map<Integer, Long> varintsByTag() {
        Map<Integer, Long> values = new HashMap<>();
        for (var in = new ByteReader(encoded); in.hasMore(); ) {
            int tag = in.small();
            if ((tag & TaggedWriter.BLOB) != 0) {
                throw new MalformedException("field " + (tag >>> TaggedWriter.FLAG_BITS) + " is not a number");
            }
            values.put(tag, in.natural());
        }
        return values;
    }
}
