package dev.tao.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.bytes.Numbered;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;

/** The kinds of field value. */
public enum FieldType implements Numbered {
    /** A {@link String}. */
    STRING(0),
    /** A {@link Long}. */
    INT(1),
    /** A finite {@link Double}. */
    FLOAT(2),
    /** A {@link Boolean}. */
    BOOL(3),
    /** A {@code byte[]}; base64 in text. */
    BYTES(4),
    /** A {@link Long} that is not negative. */
    ID(5),
    /** An {@link Instant}, to the millisecond. A write may also give it as a {@link Long} of milliseconds since 1970. */
    TIME(6);

    private final int number;

    FieldType(int number) {
        this.number = number;
    }

    @Override
    public int number() {
        return number;
    }

    private static final Pattern DECIMAL = Pattern.compile("[-+]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]+)?");

    private static final Pattern WHOLE = Pattern.compile("[-+]?[0-9]+");
    private static final Instant EARLIEST = Instant.ofEpochMilli(Long.MIN_VALUE);
    private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE);

    /** The name used in the schema file. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Reads a value from its plain text form; {@code field} names it in the error. */
    public Object parse(String field, String text) {
        try {
            return accept(
                    field,
                    switch (this) {
                        case STRING -> text;
                        case INT, ID -> Long.parseLong(text);
                        case FLOAT -> DECIMAL.matcher(text).matches() ? (Object) Double.parseDouble(text) : text;
                        case BOOL ->
                            text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")
                                    ? (Object) Boolean.parseBoolean(text)
                                    : text;
                        case BYTES -> Base64.getDecoder().decode(text);
                        case TIME -> parseTime(text);
                    });
        } catch (IllegalArgumentException | DateTimeException e) {
            throw mismatch(field, text);
        }
    }

    /** Returns a value as JSON and the schema file hold it: a string, a number or a boolean. For tao's own use. */
    public Object toJsonValue(Object value) {
        return switch (this) {
            case BYTES -> Base64.getEncoder().encodeToString((byte[]) value);
            case ID -> value.toString();
            case TIME -> ((Instant) value).toEpochMilli();
            case STRING, INT, FLOAT, BOOL -> value;
        };
    }

    /** Checks a value from {@link Fields} and returns it in this type's own class. */
    Object accept(String field, Object value) {
        Object widened = value instanceof Long whole ? widen(whole) : value;
        boolean fits = switch (this) {
            case STRING -> widened instanceof String text && isWellFormed(text);
            case INT -> widened instanceof Long;
            case FLOAT -> widened instanceof Double number && Double.isFinite(number);
            case BOOL -> widened instanceof Boolean;
            case BYTES -> widened instanceof byte[];
            case ID -> widened instanceof Long id && id >= 0;
            case TIME -> widened instanceof Instant time && !time.isBefore(EARLIEST) && !time.isAfter(LATEST);
        };
        if (!fits) {
            throw mismatch(field, value);
        }
        return widened;
    }

    private Object widen(long whole) {
        if (this == TIME) {
            return Instant.ofEpochMilli(whole);
        }
        return this == FLOAT ? (Object) (double) whole : (Object) whole;
    }

    /** A time of day with no offset is refused, since it would mean another instant in each zone. */
    private static Instant parseTime(String text) {
        if (WHOLE.matcher(text).matches()) {
            return Instant.ofEpochMilli(Long.parseLong(text));
        }
        return text.contains("T") || text.contains("t")
                ? OffsetDateTime.parse(text).toInstant().truncatedTo(ChronoUnit.MILLIS)
                : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
    }

    /** UTF-8 cannot hold half a surrogate pair, and would store "?" in its place. */
    private static boolean isWellFormed(String text) {
        return UTF_8.newEncoder().canEncode(text);
    }

    private TaoException mismatch(String field, Object value) {
        String expected = switch (this) {
            case STRING -> "a string of valid Unicode";
            case INT -> "a whole number of 64 bits";
            case FLOAT -> "a finite number";
            case BOOL -> "true or false";
            case BYTES -> "bytes (base64 in text)";
            case ID -> "an id from 0 to 2^63-1";
            case TIME -> "milliseconds since 1970, or ISO 8601 text with an offset, such as 2030-01-31T12:00:00Z";
        };
        String given = value instanceof String text
                ? TaoException.quote(text)
                : value instanceof byte[] ? "bytes" : value.toString();
        return TaoException.invalid("field " + field + " must be " + expected + ", not " + given);
    }
}
