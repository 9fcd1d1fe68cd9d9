package dev.tao.schema;

import java.util.List;

/**
 * A declared kind of association. A type and its inverse have the same fields and limit.
 *
 * @param from the object type of {@code id1}, or {@link #ANY}
 * @param to the object type of {@code id2}, or {@link #ANY}
 * @param inverse the inverse type's number: this type's own if it is symmetric, {@link #ONE_WAY} if it has none
 * @param limit the most edges in one reply
 */
public record AssocType(
        int number, String name, String from, String to, int inverse, int limit, List<Field> fields, int lastField)
        implements Type {
    public static final String ANY = "any";
    public static final int ONE_WAY = 0;
    public static final int DEFAULT_LIMIT = 6_000;
    public static final int LIMIT_MAX = 100_000;

    public AssocType(int number, String name, String from, String to, int inverse, int limit, List<Field> fields) {
        this(number, name, from, to, inverse, limit, fields, fields.size());
    }

    public boolean hasInverse() {
        return inverse != ONE_WAY;
    }

    @Override
    public int bytesMax() {
        return Limits.EDGE_BYTES;
    }
}
