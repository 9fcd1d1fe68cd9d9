package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Fields as they are stored: for each field with a value, in rising order of number, a varint tag
 * {@code number << 2 | form} and the value. The form tells a value's length without the schema.
 */
public final class FieldCodec {
    private static final int VARINT = 0;
    private static final int FIXED64 = 1;
    private static final int SIZED = 2;
    /** Only in a patch: the field loses its value. */
    private static final int UNSET = 3;

    /** One less than fits in a tag, because the highest tag marks the end of the data while decoding. */
    static final int NUMBER_MAX = (Integer.MAX_VALUE >>> 2) - 1;

    private FieldCodec() {}

    public static Blob encode(Type type, Fields fields) {
        return encode(type, fields, false);
    }

    /** Like {@link #encode}, but keeps nulls, for {@link #patch}. */
    public static Blob encodePatch(Type type, Fields fields) {
        return encode(type, fields, true);
    }

    /** The stored values, and the defaults of fields that have none. A field of a newer schema is {@code unknown_type}. */
    public static Fields decode(Type type, Blob data) {
        return decode(type, data, true);
    }

    /** Like {@link #decode}, but with only the stored values, so that encoding them again stores no default. */
    public static Fields decodeWithoutDefaults(Type type, Blob data) {
        return decode(type, data, false);
    }

    public static Blob patch(Blob data, Blob patch) {
        return overlay(data, patch, false);
    }

    /** Returns the patch that does what two do in turn. */
    public static Blob combinePatches(Blob first, Blob second) {
        return overlay(first, second, true);
    }

    private static Blob overlay(Blob data, Blob patch, boolean keepNulls) {
        Map<Integer, Blob> byNumber = new TreeMap<>();
        for (Blob source : List.of(data, patch)) {
            var in = new ByteReader(source);
            while (in.hasMore()) {
                int start = in.position();
                int tag = in.small();
                skipValue(tag & 3, in);
                if ((tag & 3) == UNSET && !keepNulls) {
                    byNumber.remove(tag >>> 2);
                } else {
                    byNumber.put(tag >>> 2, Blob.wrap(in.copySince(start)));
                }
            }
        }
        return ByteWriter.encode(out -> byNumber.values().forEach(field -> out.raw(field.array())));
    }

    /** Returns one field's stored value, or else its default. It decodes no other field. */
    public static @Nullable Object valueOf(Field field, Blob data) {
        var in = new ByteReader(data);
        int tag = nextTag(in);
        for (; tag >>> 2 < field.number(); tag = nextTag(in)) {
            skipValue(tag & 3, in);
        }
        return tag >>> 2 == field.number() && (tag & 3) != UNSET ? readValue(field.type(), in) : field.defaultValue();
    }

    /** Returns stored fields or a patch, with one more value. The field must have none there. */
    public static Blob withValue(Blob data, Field field, Object value) {
        var in = new ByteReader(data);
        int before = 0;
        for (int tag = nextTag(in); tag >>> 2 < field.number(); tag = nextTag(in)) {
            skipValue(tag & 3, in);
            before = in.position();
        }
        ByteWriter out = new ByteWriter().raw(data.array(), 0, before).varint(tag(field, formOf(field.type())));
        writeValue(field.type(), value, out);
        return Blob.wrap(out.raw(data.array(), before, data.size() - before).toArray());
    }

    /** Refuses a change of type that would turn a field into one of the same name and another type. */
    public static void checkConvertible(Type from, Type to) {
        for (Field field : from.fields()) {
            FieldType target = to.findField(field.name()).map(Field::type).orElse(field.type());
            if (target != field.type()) {
                throw TaoException.invalid("field %s is %s in %s but %s in %s, so it cannot be kept"
                        .formatted(field.name(), field.type().label(), from.name(), target.label(), to.name()));
            }
        }
    }

    /** The stored values of the fields that both types name, under the second type's numbers. */
    public static Blob convert(Type from, Type to, Blob data) {
        Fields stored = decode(from, data, false);
        Map<String, @Nullable Object> kept = new HashMap<>();
        for (Field field : to.fields()) {
            // A field of the same name and another type may have been declared since the change was checked.
            if (from.findField(field.name())
                    .filter(was -> was.type() == field.type())
                    .isPresent()) {
                kept.put(field.name(), stored.get(field.name()));
            }
        }
        return write(to, new Fields(kept, null), false);
    }

    /** Refuses bytes from a peer unless they are exactly what this codec would have written, now or before a field was retired. */
    public static void verify(Type type, Blob data, boolean isPatch) {
        if (data.size() > 0
                && !(encode(type, decode(type, data, false), isPatch).equals(withoutRetired(type, data))
                        && data.size() <= type.bytesMax())) {
            throw TaoException.invalid("the encoded fields do not match the schema of " + type.name());
        }
    }

    static void writeValue(FieldType type, Object value, ByteWriter out) {
        switch (type) {
            case STRING -> out.string((String) value);
            case INT -> out.signed((Long) value);
            case ID -> out.varint((Long) value);
            case FLOAT -> out.i64(Double.doubleToLongBits((Double) value));
            case BOOL -> out.bool((Boolean) value);
            case BYTES -> out.blob(Blob.wrap((byte[]) value));
            case TIME -> out.signed(((Instant) value).toEpochMilli());
        }
    }

    static Object readValue(FieldType type, ByteReader in) {
        return switch (type) {
            case STRING -> in.string();
            case INT -> in.signed();
            case ID -> in.natural();
            case FLOAT -> Double.longBitsToDouble(in.i64());
            case BOOL -> in.bool();
            case BYTES -> in.blob().array();
            case TIME -> Instant.ofEpochMilli(in.signed());
        };
    }

    private static Blob encode(Type type, Fields fields, boolean keepNulls) {
        fields.names().forEach(type::field);
        Blob data = write(type, fields, keepNulls);
        if (data.size() > type.bytesMax()) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE,
                    "the fields take %d bytes, and a %s may have at most %d"
                            .formatted(data.size(), type.name(), type.bytesMax()));
        }
        return data;
    }

    private static Blob write(Type type, Fields fields, boolean keepNulls) {
        return ByteWriter.encode(out -> {
            for (Field field : type.fields()) {
                Object value = fields.getIfDeclared(field.name());
                if (value != null) {
                    out.varint(tag(field, formOf(field.type())));
                    writeValue(field.type(), field.type().accept(field.name(), value), out);
                } else if (keepNulls && fields.names().contains(field.name())) {
                    out.varint(tag(field, UNSET));
                }
            }
        });
    }

    private static Fields decode(Type type, Blob data, boolean withDefaults) {
        if (data.size() == 0 && !hasDefaults(type)) {
            return Fields.emptyOf(type);
        }
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        var in = new ByteReader(data);
        int tag = nextTag(in);
        for (Field field : type.fields()) {
            for (; tag >>> 2 < field.number(); tag = nextTag(in)) {
                skipValue(tag & 3, in);
            }
            if (tag >>> 2 == field.number()) {
                values.put(field.name(), (tag & 3) == UNSET ? null : readValue(field.type(), in));
                tag = nextTag(in);
            } else if (withDefaults && field.defaultValue() != null) {
                values.put(field.name(), field.defaultValue());
            }
        }
        for (; tag != Integer.MAX_VALUE; tag = nextTag(in)) {
            if (tag >>> 2 > type.lastField()) {
                throw new TaoException(
                        ErrorCode.UNKNOWN_TYPE,
                        "the schema has no field of " + type.name() + " numbered " + (tag >>> 2));
            }
            skipValue(tag & 3, in);
        }
        return new Fields(values, type);
    }

    private static Blob withoutRetired(Type type, Blob data) {
        if (type.fields().size() == type.lastField()) {
            return data;
        }
        var kept = new ByteWriter();
        for (var in = new ByteReader(data); in.hasMore(); ) {
            int start = in.position();
            int tag = in.small();
            skipValue(tag & 3, in);
            if (type.fields().stream().anyMatch(field -> field.number() == tag >>> 2)) {
                kept.raw(data.array(), start, in.position() - start);
            }
        }
        return Blob.wrap(kept.toArray());
    }

    private static boolean hasDefaults(Type type) {
        for (Field field : type.fields()) {
            if (field.defaultValue() != null) {
                return true;
            }
        }
        return false;
    }

    private static int nextTag(ByteReader in) {
        return in.hasMore() ? in.small() : Integer.MAX_VALUE;
    }

    private static int tag(Field field, int form) {
        return field.number() << 2 | form;
    }

    private static int formOf(FieldType type) {
        return switch (type) {
            case INT, ID, BOOL, TIME -> VARINT;
            case FLOAT -> FIXED64;
            case STRING, BYTES -> SIZED;
        };
    }

    private static void skipValue(int form, ByteReader in) {
        switch (form) {
            case VARINT -> in.varint();
            case FIXED64 -> in.skip(Long.BYTES);
            case SIZED -> in.skip(in.small());
            default -> {}
        }
    }
}
