package dev.tao.cli.importer;

import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.TextTarget;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One cell, as each type of field and with each decimal mark. Where Java's own parser takes it too, the two must agree. */
public final class ValuesTarget implements TextTarget {
    @Override
    public List<String> texts() {
        return List.of(
                "9223372036854775807",
                "-12.0",
                "1,234.5",
                "1.234,5",
                "1'200",
                "1.5e-3",
                "1700000000.25",
                "yes",
                "2024-01-31T09:30:00.123+05:30",
                "31-Jan-2024 9:30 PM",
                "01/31/2024, 09:30:00 UTC");
    }

    @Override
    public boolean check(String text) {
        boolean taken = false;
        for (NumberParser.Convention convention : NumberParser.Convention.values()) {
            for (FieldType type : EnumSet.complementOf(EnumSet.of(FieldType.STRING, FieldType.BYTES))) {
                Optional<Object> value = Parsing.attempt(text, TaoException.class, () -> parse(convention, type, text))
                        .flatMap(found -> found);
                if (value.isPresent() && convention == NumberParser.Convention.POINT) {
                    compare(type, text, value.get());
                }
                taken |= value.isPresent();
            }
        }
        return taken;
    }

    private static Optional<Object> parse(NumberParser.Convention convention, FieldType type, String text) {
        var numbers = new NumberParser(convention);
        var times = new TimeParser(
                "time",
                "",
                TimeParser.Unit.S,
                false,
                numbers,
                DateParser.decide(List.of(text), null, ZoneId.of("Europe/Berlin")));
        try {
            return Optional.ofNullable(
                    new ValueParser(numbers).value(new Field(1, "cell", type, null), text, times::millis));
        } catch (Ambiguity unclear) {
            return Optional.empty();
        }
    }

    private static void compare(FieldType type, String text, Object value) {
        try {
            switch (type) {
                case INT, ID -> Parsing.same(new BigDecimal(text).longValueExact(), value);
                case FLOAT -> Parsing.same(Double.parseDouble(text), value);
                case TIME ->
                    Parsing.same(
                            text.contains(":")
                                    ? OffsetDateTime.parse(text).toInstant().toEpochMilli()
                                    : new BigDecimal(text)
                                            .movePointRight(3)
                                            .setScale(0, RoundingMode.FLOOR)
                                            .longValueExact(),
                            ((Instant) value).toEpochMilli());
                default ->
                    Parsing.same(
                            "1ty"
                                            .indexOf(ValueParser.trim(text)
                                                    .toLowerCase(Locale.ROOT)
                                                    .charAt(0))
                                    >= 0,
                            value);
            }
        } catch (NumberFormatException | DateTimeParseException onlyOurs) {
            // The importer reads more forms than Java does.
        }
    }
}
