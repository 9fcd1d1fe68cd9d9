package dev.tao.cli.importer;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.schema.TaoException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a source's times as milliseconds.
 *
 * @param unit of its epoch numbers; null if the sample did not show one
 * @param guessed whether the unit was inferred from the numbers' size, in which case a number of another size is
 *     refused
 */
record TimeParser(@Nullable Unit unit, boolean guessed, NumberParser numbers, DateParser dates) {
    enum Unit {
        S("seconds", 3),
        MS("milliseconds", 0),
        US("microseconds", -3),
        NS("nanoseconds", -6);

        private final String label;
        private final int digitsToMillis;

        Unit(String label, int digitsToMillis) {
            this.label = label;
            this.digitsToMillis = digitsToMillis;
        }
    }

    // These years are less than a factor of 1,000 apart, so at most one unit puts a number between them.
    private static final long PLAUSIBLE_FROM =
            Instant.parse("1980-01-01T00:00:00Z").toEpochMilli();
    private static final long PLAUSIBLE_TO =
            Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

    private static final Pattern COMPACT_DATE = Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d(\\d{4}|\\d{6})?");

    static TimeParser decide(List<String> sample, @Nullable Unit given, NumberParser numbers, DateParser dates) {
        if (given != null) {
            return new TimeParser(given, false, numbers, dates);
        }
        double[] sizes = sample.stream()
                .flatMapToDouble(text -> NumberParser.roughly(text).stream())
                .filter(size -> size != 0)
                .sorted()
                .toArray();
        return new TimeParser(sizes.length == 0 ? null : unitOf(sizes[sizes.length / 2]), true, numbers, dates);
    }

    static boolean isPlausible(String text) {
        return DateParser.isDate(text) || NumberParser.roughly(text).stream().anyMatch(size -> unitOf(size) != null);
    }

    /** Whether it is a day from 1980 to 2099 as spreadsheets count them. */
    static boolean isDayNumber(String text) {
        return NumberParser.roughly(text).stream().anyMatch(days -> days >= 29_221 && days < 73_051);
    }

    long millis(String text) {
        BigDecimal number = numbers.exact("time", text, false);
        if (number == null) {
            return dates.millis(text);
        }
        if (number.signum() == 0) {
            return 0;
        }
        Unit evident = unitOf(number.doubleValue());
        Unit used = unit == null ? evident : unit;
        if (used == null) {
            throw withoutUnit(text);
        }
        if (guessed && evident != null && evident != used) {
            throw Ambiguity.ofValue(
                    "time",
                    text,
                    "in %s like the rest, or in %s; write all times in one unit".formatted(used.label, evident.label));
        }
        BigDecimal millis = number.movePointRight(used.digitsToMillis).setScale(0, RoundingMode.FLOOR);
        if (millis.toBigInteger().bitLength() >= Long.SIZE
                || (guessed && Math.abs(millis.doubleValue()) > 10.0 * PLAUSIBLE_TO)) {
            throw TaoException.invalid("time " + TaoException.quote(text) + " is out of range for " + used.label);
        }
        return millis.longValueExact();
    }

    /** Describes how the times are parsed, given the first of them. */
    String describe(String first) {
        if (!DateParser.isDate(first)) {
            return "times are in " + (unit == null ? Unit.MS : unit).label + (guessed ? ", going by their size" : "");
        }
        return "times are dates, in " + dates.zone() + " unless they say"
                + (dates.order() == null
                        ? ""
                        : dates.order() == DateParser.Order.DMY ? ", day first" : ", month first");
    }

    private static RuntimeException withoutUnit(String text) {
        String time = "time " + TaoException.quote(text);
        if (isDayNumber(text)) {
            return TaoException.invalid(time + " looks like a spreadsheet's day number; format the column as"
                    + " yyyy-mm-dd hh:mm:ss, and save the file again");
        }
        if (COMPACT_DATE.matcher(text).matches()) {
            return TaoException.invalid(
                    time + " looks like a date without its dashes; write it as 2024-01-31 09:30:00");
        }
        return Ambiguity.ofValue(
                "time",
                text,
                "in any unit, or no date at all",
                new Choice("the numbers are to be stored as they are", "--time-unit=ms"),
                new Choice("they are seconds since 1970", "--time-unit=s"));
    }

    private static @Nullable Unit unitOf(double number) {
        for (Unit unit : Unit.values()) {
            double millis = number * Math.pow(10, unit.digitsToMillis);
            if (millis >= PLAUSIBLE_FROM && millis < PLAUSIBLE_TO) {
                return unit;
            }
        }
        return null;
    }
}
