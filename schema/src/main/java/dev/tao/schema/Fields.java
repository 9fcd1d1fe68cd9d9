package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Field values by name. Immutable. In a write, null means that the field has no value.
 *
 * <p>A value is a {@link String}, {@link Long}, {@link Double}, {@link Boolean}, {@code byte[]} or {@link Instant}, which is cut to the millisecond. Other numbers are
 * converted: a {@link Float} to the double with the same decimal digits, and a {@link BigDecimal} or {@link BigInteger}
 * only if no digit is lost.
 *
 * <p>Fields that were read from tao know their type, so asking for a name that it does not declare is an error. Every
 * error here is a {@link TaoException} with the code {@link ErrorCode#INVALID_REQUEST}.
 */
public final class Fields {
    /** No fields. */
    public static final Fields NONE = new Fields(Map.of(), null);

    /** Shared by the rows of every type without fields, as most association types are. */
    private static final Fields NONE_DECLARED = new Fields(Map.of(), new ObjectType(0, "the type", List.of()));

    private final Map<String, @Nullable Object> values;
    private final @Nullable Type type;

    Fields(Map<String, @Nullable Object> values, @Nullable Type type) {
        this.values = values;
        this.type = type;
    }

    /** Returns the fields of a stored row that has no values. */
    static Fields emptyOf(Type type) {
        return type.fields().isEmpty() ? NONE_DECLARED : new Fields(Map.of(), type);
    }

    /** Returns one field. */
    public static Fields of(String name, @Nullable Object value) {
        return NONE.with(name, value);
    }

    /** Returns two fields. */
    public static Fields of(String name1, @Nullable Object value1, String name2, @Nullable Object value2) {
        return of(name1, value1).with(name2, value2);
    }

    /** Returns three fields. For more, add them with {@link #with}. */
    public static Fields of(
            String name1,
            @Nullable Object value1,
            String name2,
            @Nullable Object value2,
            String name3,
            @Nullable Object value3) {
        return of(name1, value1, name2, value2).with(name3, value3);
    }

    /** Returns a field for each entry of a map. */
    public static Fields of(Map<String, ? extends @Nullable Object> values) {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        values.forEach((name, value) -> copy.put(name, normalize(name, value)));
        return new Fields(copy, null);
    }

    /**
     * Returns a field for each component of a record, except those marked {@link Metadata}. A component that is null or
     * an empty {@link Optional} has no value, so an update unsets its field. {@link #as} lists the types.
     */
    public static Fields from(Record record) {
        return of(RecordMapper.of(record.getClass()).toValues(record));
    }

    /**
     * Returns a record whose components hold the fields of the same name, or of the name given by {@link FieldName}.
     * Fields with no component are left out.
     *
     * <p>A component is a {@code String}, {@code long}, {@code int}, {@code double}, {@code float}, {@code boolean},
     * {@code byte[]}, {@link Instant}, {@link BigDecimal} or enum (stored as its name), a box of one, or an {@link Optional} of one. A
     * field with no value maps to null or an empty {@code Optional}, and is an error for a primitive. So is a number that
     * its component cannot hold without losing digits, since writing the record back would change it.
     */
    public <R extends Record> R as(Class<R> recordClass) {
        return as(recordClass, NONE);
    }

    /** As {@link #as(Class)}, with the values for the components marked {@link Metadata}. */
    public <R extends Record> R as(Class<R> recordClass, Fields metadata) {
        return recordClass.cast(RecordMapper.of(recordClass).toRecord(this, metadata));
    }

    /** Returns a copy in which one field is set. */
    public Fields with(String name, @Nullable Object value) {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>(values);
        copy.put(name, normalize(name, value));
        return new Fields(copy, null);
    }

    /** Returns a copy with only some of the fields. If these were read from tao, asking the copy for any other is an error. */
    public Fields only(Collection<String> names) {
        Map<String, @Nullable Object> kept = new LinkedHashMap<>(values);
        kept.keySet().retainAll(names);
        return new Fields(
                kept,
                type == null
                        ? null
                        : new ObjectType(
                                type.number(),
                                "this read of " + type.name(),
                                type.fields().stream()
                                        .filter(field -> names.contains(field.name()))
                                        .toList()));
    }

    /** Returns the names of the fields that have a value, or were set to null. */
    public Set<String> names() {
        return Collections.unmodifiableSet(values.keySet());
    }

    /** Returns whether {@link #names} is empty. */
    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** Returns whether a field has a value. */
    public boolean has(String name) {
        return lookUp(name) != null;
    }

    /** Returns a field's value, or null if it has none. */
    public @Nullable Object get(String name) {
        return copyIfBytes(lookUp(name));
    }

    /** As {@link #get}, but null also for an undeclared name, for code that runs before and after a schema change. */
    public @Nullable Object getIfDeclared(String name) {
        return copyIfBytes(values.get(name));
    }

    /** Returns the value of a {@code string} field, which must have one. */
    public String getString(String name) {
        return findString(name).orElseThrow(() -> noValue(name));
    }

    /** Returns the value of an {@code int} or {@code id} field, which must have one. */
    public long getLong(String name) {
        return findLong(name).orElseThrow(() -> noValue(name));
    }

    /** Returns the value of a numeric field, which must have one. */
    public double getDouble(String name) {
        return findDouble(name).orElseThrow(() -> noValue(name));
    }

    /** Returns the value of a {@code bool} field, which must have one. */
    public boolean getBoolean(String name) {
        return findBoolean(name).orElseThrow(() -> noValue(name));
    }

    /** Returns a copy of the value of a {@code bytes} field, which must have one. */
    public byte[] getBytes(String name) {
        return findBytes(name).orElseThrow(() -> noValue(name));
    }

    /** Returns the value of a {@code time} field, which must have one. */
    public Instant getInstant(String name) {
        return findInstant(name).orElseThrow(() -> noValue(name));
    }

    /** Returns the value of a {@code string} field, if it has one. */
    public Optional<String> findString(String name) {
        return find(name, String.class);
    }

    /** Returns the value of an {@code int} or {@code id} field, if it has one. */
    public Optional<Long> findLong(String name) {
        return find(name, Long.class);
    }

    /** Returns the value of a numeric field, if it has one. */
    public Optional<Double> findDouble(String name) {
        return find(name, Number.class).map(Number::doubleValue);
    }

    /** Returns the value of a {@code bool} field, if it has one. */
    public Optional<Boolean> findBoolean(String name) {
        return find(name, Boolean.class);
    }

    /** Returns a copy of the value of a {@code bytes} field, if it has one. */
    public Optional<byte[]> findBytes(String name) {
        return find(name, byte[].class);
    }

    /** Returns the value of a {@code time} field, if it has one. */
    public Optional<Instant> findInstant(String name) {
        return find(name, Instant.class);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fields fields && comparable().equals(fields.comparable());
    }

    @Override
    public int hashCode() {
        return comparable().hashCode();
    }

    @Override
    public String toString() {
        return comparable().toString();
    }

    static TaoException noValue(String name) {
        return TaoException.invalid("field " + TaoException.quote(name) + " has no value");
    }

    private Map<String, @Nullable Object> comparable() {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        values.forEach((name, value) -> copy.put(name, value instanceof byte[] bytes ? Blob.wrap(bytes) : value));
        return copy;
    }

    private @Nullable Object lookUp(String name) {
        Object value = values.get(name);
        if (value == null && type != null && type.findField(name).isEmpty()) {
            throw Schema.noSuchField(type, name);
        }
        return value;
    }

    private <T> Optional<T> find(String name, Class<T> wanted) {
        Object value = get(name);
        if (value != null && !wanted.isInstance(value)) {
            throw TaoException.invalid("field %s holds a %s, not a %s"
                    .formatted(TaoException.quote(name), value.getClass().getSimpleName(), wanted.getSimpleName()));
        }
        return Optional.ofNullable(wanted.cast(value));
    }

    private static @Nullable Object normalize(String name, @Nullable Object value) {
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Float number) {
            // A cast would turn 0.1f into 0.10000000149011612.
            return Double.valueOf(number.toString());
        }
        if (value instanceof Instant time) {
            return time.truncatedTo(ChronoUnit.MILLIS);
        }
        if (value instanceof BigInteger number) {
            return exactly(name, new BigDecimal(number));
        }
        return value instanceof BigDecimal number ? exactly(name, number) : copyIfBytes(value);
    }

    private static Object exactly(String name, BigDecimal number) {
        try {
            return number.longValueExact();
        } catch (ArithmeticException notALong) {
            double nearest = number.doubleValue();
            if (Double.isFinite(nearest) && BigDecimal.valueOf(nearest).compareTo(number) == 0) {
                return nearest;
            }
            throw TaoException.invalid(
                    "field %s cannot hold %s without losing digits; round it, or store it as a string"
                            .formatted(TaoException.quote(name), TaoException.quote(number.toString())));
        }
    }

    private static @Nullable Object copyIfBytes(@Nullable Object value) {
        return value instanceof byte[] bytes ? bytes.clone() : value;
    }
}
