package dev.tao.schema.bytes;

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
}
