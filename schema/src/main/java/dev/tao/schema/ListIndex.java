package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A list of objects that the cluster keeps. An entry is an edge from the list's owner to the object.
 *
 * @param isHidden whether it is kept only so that an erasure can find the objects that refer to its own
 * @param perField the field that names the owner
 * @param perList the object's list whose edges lead to its owners. With neither, the one owner is 0.
 * @param byField the field that gives the order
 * @param byList the object's list whose count gives the order, or whose {@code bySum} does
 */
public record ListIndex(
        int number,
        String name,
        ObjectType source,
        boolean isHidden,
        @Nullable Field perField,
        @Nullable AssocType perList,
        @Nullable Field byField,
        @Nullable AssocType byList,
        @Nullable SumIndex bySum,
        List<Field> unless)
        implements Index {
    /** Only this many of the newest edges of {@link #perList} give an entry. */
    public static final int OWNERS_MAX = 100;

    /** Returns an integer that sorts as a float does. It is the float's bits, with all but the sign flipped if it is negative. */
    public static long orderOf(double value) {
        // Adding zero makes -0.0 equal to 0.0.
        long bits = Double.doubleToLongBits(value + 0.0);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    /** Whether one of the {@link #unless} fields keeps an object out. */
    public boolean leavesOut(Blob data) {
        for (Field field : unless) {
            Object value = FieldCodec.valueOf(field, data);
            if (value != null && !value.equals(false)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the time of an object's entries in a list that has no {@link #byList}, or empty if it has no entry. */
    public OptionalLong timeIn(Blob data) {
        Object value = byField == null ? (Object) 0L : FieldCodec.valueOf(byField, data);
        if (value instanceof Double number) {
            return OptionalLong.of(orderOf(number));
        }
        if (value instanceof Instant time) {
            return OptionalLong.of(time.toEpochMilli());
        }
        return value instanceof Long number ? OptionalLong.of(number) : OptionalLong.empty();
    }

    /** Returns the id in an object's {@link #perField}, or 0 if the list has none, or empty if the field has no value. */
    public OptionalLong ownerIn(Blob data) {
        Object value = perField == null ? (Object) 0L : FieldCodec.valueOf(perField, data);
        return value instanceof Long id ? OptionalLong.of(id) : OptionalLong.empty();
    }
}
