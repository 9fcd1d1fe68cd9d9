package dev.tao.cli.importer;

import dev.tao.protocol.Ids;
import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses one cell as an id or as a field's value. */
record ValueParser(NumberParser numbers) {
    /** How databases and R write "no value". Text fields keep these as text. */
    static final Set<String> ABSENT = Set.of("", "\\N", "NULL", "null", "NA");

    static final String TEXT_IDS =
            "tao has no text ids, so give each name a number first, and keep the name in a field";

    private static final Pattern LETTER = Pattern.compile("\\p{L}");

    long id(String name, String text) {
        String digits = numbers.whole(name, text);
        try {
            return Ids.parse(name, digits);
        } catch (TaoException e) {
            throw LETTER.matcher(text).find() && !ABSENT.contains(text)
                    ? TaoException.invalid(e.getMessage() + "; " + TEXT_IDS)
                    : e;
        }
    }

    /** {@code millis} parses a time. */
    @Nullable
    Object value(Field field, String exact, ToLongFunction<String> millis) {
        String name = field.name();
        String text = trim(exact);
        FieldType type = field.type();
        if (type != FieldType.STRING && type != FieldType.BYTES && ABSENT.contains(text)) {
            return null;
        }
        return switch (type) {
            case STRING -> exact;
            case BYTES -> type.parse(name, text);
            case INT, ID -> type.parse(name, numbers.whole(name, text));
            case FLOAT -> type.parse(name, numbers.normalise(name, text, false));
            case TIME -> Instant.ofEpochMilli(millis.applyAsLong(text));
            case BOOL ->
                switch (text.toLowerCase(Locale.ROOT)) {
                    case "1", "t", "y", "yes" -> true;
                    case "0", "f", "n", "no" -> false;
                    default -> type.parse(name, text);
                };
        };
    }

    /** Cells pasted from a web page are padded with no-break spaces. */
    static String trim(String text) {
        return text.replace('\u00a0', ' ').strip();
    }
}
