package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.cli.flags.ZoneConverter;
import dev.tao.schema.TaoException;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that say how to parse the source. */
final class ReadOptions {
    enum Escapes {
        MYSQL,
        NONE
    }

    enum Blobs {
        RAW,
        BASE64
    }

    /** One value of {@code --time-unit}. With no column, it is for all that are not named. */
    record ColumnUnit(@Nullable String column, TimeParser.Unit unit) {}

    @Option(
            names = "--columns",
            split = ",",
            paramLabel = "NAME",
            description = "What the columns hold, in order: id or id1 and id2, time, field names, and - to skip one.")
    List<String> columns = new ArrayList<>();

    @Option(
            names = "--time-unit",
            converter = TimeUnitConverter.class,
            split = ",",
            paramLabel = "[COLUMN=]s|ms|us|ns",
            description = "The unit of epoch times, in all columns or in one (default: told by their size).")
    List<ColumnUnit> timeUnits = new ArrayList<>();

    @Option(
            names = "--date-order",
            converter = DateOrderConverter.class,
            paramLabel = "dmy|mdy",
            description = "How to read 01/02/2024 (default: told by the other dates).")
    DateParser.@Nullable Order dateOrder;

    @Option(
            names = "--time-zone",
            converter = ZoneConverter.class,
            paramLabel = "ZONE",
            description = "The zone of dates that name none, such as Europe/Berlin or +05:30 (default: UTC).")
    @Nullable
    ZoneId timeZone;

    @Option(
            names = "--decimal-mark",
            converter = DecimalMarkConverter.class,
            paramLabel = "point|comma",
            description = "How to read 1,234 and 1.234 (default: told by the other numbers).")
    NumberParser.@Nullable Mark decimalMark;

    @Option(names = "--no-quotes", description = "Quotes are plain text, and do not enclose cells.")
    boolean noQuotes;

    @Option(
            names = "--escapes",
            converter = EscapesConverter.class,
            paramLabel = "mysql|none",
            description =
                    "mysql reads the tabs, backslashes and nulls of mysql --batch and INTO OUTFILE; none keeps them as text.")
    @Nullable
    Escapes escapes;

    @Option(
            names = "--blobs",
            converter = BlobsConverter.class,
            paramLabel = "raw|base64",
            description =
                    "With --escapes mysql: how the cells of bytes fields are written (default: told by the rows).")
    @Nullable
    Blobs blobs;

    @Option(
            names = "--null",
            paramLabel = "TEXT",
            description = "A cell that holds just this, without quotes, has no value. An empty one is then empty text.")
    @Nullable
    String nullText;

    @Option(
            names = "--encoding",
            converter = EncodingConverter.class,
            paramLabel = "NAME",
            description = "That of a file with no byte-order mark, such as windows-1252 (default: UTF-8).")
    Charset encoding = UTF_8;

    @Option(
            names = "--separator",
            paramLabel = "TEXT",
            converter = SeparatorConverter.class,
            description = "What divides the cells: the text itself, tab or space (default: told by the rows).")
    @Nullable
    String separator;

    @Option(
            names = "--skip-lines",
            paramLabel = "N",
            converter = LineCountConverter.class,
            description = "Ignore the first N lines.")
    long skipLines;

    boolean isMysql() {
        return escapes == Escapes.MYSQL;
    }

    /** Returns the unit that was last given for a column, or with null, for no column in particular. */
    TimeParser.@Nullable Unit timeUnitOf(@Nullable String column) {
        return timeUnits.stream()
                .filter(given -> Objects.equals(given.column, column))
                .map(ColumnUnit::unit)
                .reduce((earlier, later) -> later)
                .orElse(null);
    }

    /** Returns a copy with these flags added. */
    ReadOptions with(List<String> flags) {
        var copy = new ReadOptions();
        var command = new CommandLine(copy);
        for (OptionSpec option : CommandSpec.forAnnotatedObject(this).options()) {
            command.getCommandSpec().findOption(option.longestName()).setValue(option.getValue());
        }
        copy.timeUnits = new ArrayList<>();
        CommandLine.populateCommand(copy, flags.toArray(String[]::new));
        copy.timeUnits =
                Stream.concat(timeUnits.stream(), copy.timeUnits.stream()).toList();
        return copy;
    }

    /** Parses an enum's constant in any case, and lists the choices in lower case. */
    private static class EnumConverter<E extends Enum<E>> implements ITypeConverter<E> {
        private final Map<String, E> constants = new LinkedHashMap<>();

        EnumConverter(E[] values) {
            Stream.of(values).forEach(value -> constants.put(value.name().toLowerCase(Locale.ROOT), value));
        }

        @Override
        public E convert(String text) {
            E constant = constants.get(text.toLowerCase(Locale.ROOT));
            if (constant == null) {
                throw new TypeConversionException(
                        TaoException.quote(text) + " is none of " + String.join(", ", constants.keySet()));
            }
            return constant;
        }
    }

    static final class TimeUnitConverter implements ITypeConverter<ColumnUnit> {
        @Override
        public ColumnUnit convert(String text) {
            int equals = text.indexOf('=');
            return new ColumnUnit(
                    equals < 0 ? null : text.substring(0, equals),
                    new EnumConverter<>(TimeParser.Unit.values()).convert(text.substring(equals + 1)));
        }
    }

    static final class DateOrderConverter extends EnumConverter<DateParser.Order> {
        DateOrderConverter() {
            super(DateParser.Order.values());
        }
    }

    static final class DecimalMarkConverter extends EnumConverter<NumberParser.Mark> {
        DecimalMarkConverter() {
            super(NumberParser.Mark.values());
        }
    }

    static final class EscapesConverter extends EnumConverter<Escapes> {
        EscapesConverter() {
            super(Escapes.values());
        }
    }

    static final class BlobsConverter extends EnumConverter<Blobs> {
        BlobsConverter() {
            super(Blobs.values());
        }
    }

    static final class EncodingConverter implements ITypeConverter<Charset> {
        @Override
        public Charset convert(String text) {
            try {
                return Charset.forName(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(
                        TaoException.quote(text) + " is not an encoding such as windows-1252");
            }
        }
    }

    static final class SeparatorConverter implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("[^\"\r\n]+")) {
                throw new TypeConversionException("it cannot be empty, or hold a quote or a line break");
            }
            return switch (text) {
                case "tab", "\\t" -> "\t";
                case "space" -> Splitter.SPACES;
                default -> text;
            };
        }
    }

    static final class LineCountConverter implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            if (!text.matches("[0-9]{1,18}")) {
                throw new TypeConversionException(TaoException.quote(text) + " is not a number of lines");
            }
            return Long.parseLong(text);
        }
    }
}
