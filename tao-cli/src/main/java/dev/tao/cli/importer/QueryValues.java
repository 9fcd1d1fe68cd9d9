package dev.tao.cli.importer;

import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Parses the values of a query as {@code tao import --jdbc} does, for a mirror. With no sample to go by, a number that stands for a time
 * is in the unit that its own size shows, or else is taken as it is. Each method throws {@link TaoException} if the value does not fit.
 */
public final class QueryValues {
    private final ValueParser values = new ValueParser(new NumberParser(NumberParser.Convention.POINT));
    private final DateParser dates;

    /** {@code zone} is that of the times that name none. */
    public QueryValues(ZoneId zone) {
        this.dates = new DateParser(null, zone);
    }

    public long id(String name, String text) {
        return values.id(name, text);
    }

    public @Nullable Object value(Field field, String text) {
        try {
            return values.value(field, text, time -> millis(field.name(), time));
        } catch (Ambiguity e) {
            throw TaoException.invalid(field.name() + " is ambiguous");
        }
    }

    /** Parses an edge's time. */
    public long time(String name, String text) {
        Object time = value(new Field(0, name, FieldType.TIME, null), text);
        return time == null ? 0 : ((Instant) time).toEpochMilli();
    }

    private long millis(String name, String text) {
        TimeParser.Unit unit = Objects.requireNonNullElse(TimeParser.unitOf(List.of(text)), TimeParser.Unit.MS);
        return new TimeParser(name, "", unit, false, values.numbers(), dates).millis(text);
    }
}
