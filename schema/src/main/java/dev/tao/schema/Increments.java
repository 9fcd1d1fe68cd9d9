package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Amounts to add to a row's numeric fields. They are encoded as fields are. */
public final class Increments {
    private Increments() {}

    /** Throws unless each amount is a number for an {@code int} or {@code float} field that the patch beside them does not set. */
    public static Blob encode(Type type, Fields amounts, Fields patch) {
        for (String name : amounts.names()) {
            FieldType kind = type.field(name).type();
            if (kind != FieldType.INT && kind != FieldType.FLOAT) {
                throw TaoException.invalid("add needs an int or a float, and field " + name + " is " + kind.label());
            }
            if (patch.names().contains(name)) {
                throw TaoException.invalid("field " + name + " cannot be both set and added to");
            }
            if (!amounts.has(name)) {
                throw TaoException.invalid("the amount to add to field " + name + " must be a number, not null");
            }
        }
        return FieldCodec.encode(type, amounts);
    }

    /** Refuses bytes from a peer that {@link #encode} would not have written. */
    public static void verify(Type type, Blob amounts, Blob patch) {
        FieldCodec.verify(type, amounts, false);
        encode(type, FieldCodec.decodeWithoutDefaults(type, amounts), FieldCodec.decodeWithoutDefaults(type, patch));
    }

    /** Returns a patch with the new values, or empty if one would be out of range. */
    public static Optional<Blob> apply(Type type, Blob data, Blob amounts) {
        Fields added = FieldCodec.decodeWithoutDefaults(type, amounts);
        Map<String, Object> sums = new HashMap<>();
        for (String name : added.names()) {
            Field field = type.field(name);
            var old = (Number) Objects.requireNonNullElse(FieldCodec.valueOf(field, data), 0L);
            Optional<? extends Number> sum = field.type() == FieldType.INT
                    ? plus(old.longValue(), added.getLong(name))
                    : Optional.of(old.doubleValue() + added.getDouble(name)).filter(Double::isFinite);
            if (sum.isEmpty()) {
                return Optional.empty();
            }
            sums.put(name, sum.get());
        }
        return Optional.of(FieldCodec.encode(type, Fields.of(sums)));
    }

    private static Optional<Long> plus(long old, long amount) {
        try {
            return Optional.of(Math.addExact(old, amount));
        } catch (ArithmeticException overflow) {
            return Optional.empty();
        }
    }
}
