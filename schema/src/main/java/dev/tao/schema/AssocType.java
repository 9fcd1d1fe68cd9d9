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
    /** An end that may be an object of any type. */
    public static final String ANY = "any";
    /** The inverse of a type that has none. */
    public static final int ONE_WAY = 0;
    /** The limit of a type that declares none. */
    public static final int DEFAULT_LIMIT = 6_000;
    /** The highest limit that a type may declare. */
    public static final int LIMIT_MAX = 100_000;
    /** The most that one edge's encoded fields may take. */
    public static final int BYTES_MAX = 64 << 10;

    /** Creates a type that has no retired fields. */
    public AssocType(int number, String name, String from, String to, int inverse, int limit, List<Field> fields) {
        this(number, name, from, to, inverse, limit, fields, fields.size());
    }

    /** Returns whether each edge also has a copy in the other direction. */
    public boolean hasInverse() {
        return inverse != ONE_WAY;
    }

    /** Throws unless this type's targets can be the owners of the lists of {@code next}. */
    public void requireLeadsTo(AssocType next) {
        requireMeet(
                to,
                next.from,
                name + " leads to " + to + ", but the lists of " + next.name + " belong to " + next.from);
    }

    /** Throws unless this type's targets and the other's can be the same objects. */
    public void requireSameTargets(AssocType other) {
        requireMeet(to, other.to, name + " leads to " + to + ", but " + other.name + " to " + other.to);
    }

    /** Returns whether this type's targets and the other's can be the same objects. */
    public boolean hasSameTargets(AssocType other) {
        return meet(to, other.to);
    }

    /** Throws unless this type's owners and the other's can be the same objects. */
    public void requireSameOwners(AssocType other) {
        requireMeet(from, other.from, name + " starts at " + from + ", but " + other.name + " at " + other.from);
    }

    /** Throws unless this type and the other can link the same two objects. */
    public void requireSameEnds(AssocType other) {
        requireSameOwners(other);
        requireSameTargets(other);
    }

    private static boolean meet(String end, String other) {
        return end.equals(other) || end.equals(ANY) || other.equals(ANY);
    }

    private static void requireMeet(String end, String other, String mismatch) {
        if (!meet(end, other)) {
            throw TaoException.invalid(mismatch + "; objects of different types are different, even with the same id");
        }
    }

    @Override
    public int bytesMax() {
        return BYTES_MAX;
    }
}
