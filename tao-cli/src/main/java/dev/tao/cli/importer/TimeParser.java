package dev.tao.cli.importer;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.schema.TaoException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses one column's times as milliseconds.
 *
 * @param name what messages call the column
 * @param unitFlag what comes before the unit, in the flag that sets this column's
 * @param unit of its epoch numbers; null if the sample did not show one
 * @param guessed whether the unit was inferred from the numbers' size, in which case a number of another size is
 *     refused
 */
record TimeParser(
        String name, String unitFlag, @Nullable Unit unit, boolean guessed, NumberParser numbers, DateParser dates) {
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

        /** Returns the choice that a column's numbers are in this unit. */
        Choice toChoice(String name, String unitFlag) {
            return new Choice(name + " is in " + label, unitFlag + name().toLowerCase(Locale.ROOT));
        }
    }

    // These years are less than a factor of 1,000 apart, so at most one unit puts a number between them.
    private static final long PLAUSIBLE_FROM =
            Instant.parse("1980-01-01T00:00:00Z").toEpochMilli();
    private static final long PLAUSIBLE_TO =
            Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

    private static final Pattern COMPACT_DATE = Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d(\\d{4}|\\d{6})?");

    /** Returns the unit that the size of most numbers shows, if any. */
    static @Nullable Unit unitOf(List<String> sample) {
        double[] sizes = sample.stream()
                .flatMapToDouble(text -> NumberParser.roughly(text).stream())
                .filter(size -> size != 0)
                .sorted()
                .toArray();
        return sizes.length == 0 ? null : unitOf(sizes[sizes.length / 2]);
    }

    static boolean isPlausible(String text) {
        return DateParser.isDate(text) || NumberParser.roughly(text).stream().anyMatch(size -> unitOf(size) != null);
    }

    /** Whether it is a day from 1980 to 2099 as spreadsheets count them. */
    static boolean isDayNumber(String text) {
        return NumberParser.roughly(text).stream().anyMatch(days -> days >= 29_221 && days < 73_051);
    }

    long millis(String text) {
        BigDecimal number = numbers.exact(name, text, false);
        if (number == null) {
            return dates.millis(name, text);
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
                    name,
                    text,
                    "in %s like the rest, or in %s; write all times in one unit".formatted(used.label, evident.label));
        }
        BigDecimal millis = number.movePointRight(used.digitsToMillis).setScale(0, RoundingMode.FLOOR);
        if (millis.toBigInteger().bitLength() >= Long.SIZE
                || (guessed && Math.abs(millis.doubleValue()) > 10.0 * PLAUSIBLE_TO)) {
            throw TaoException.invalid(name + " " + TaoException.quote(text) + " is out of range for " + used.label);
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

    private RuntimeException withoutUnit(String text) {
        String time = name + " " + TaoException.quote(text);
        if (isDayNumber(text)) {
            return TaoException.invalid(time + " looks like a spreadsheet's day number; format the column as"
                    + " yyyy-mm-dd hh:mm:ss, and save the file again");
        }
        if (COMPACT_DATE.matcher(text).matches()) {
            return TaoException.invalid(
                    time + " looks like a date without its dashes; write it as 2024-01-31 09:30:00");
        }
        return Ambiguity.ofValue(
                name,
                text,
                "in any unit, or no date at all",
                new Choice("the numbers are to be stored as they are", unitFlag + "ms"),
                new Choice("they are seconds since 1970", unitFlag + "s"));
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
