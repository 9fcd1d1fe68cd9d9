package dev.tao.cli.importer;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.schema.TaoException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads ISO and SQL dates, and those that a spreadsheet writes with the year last.
 *
 * @param zone of the dates that name none
 */
record DateParser(@Nullable Order order, ZoneId zone) {
    enum Order {
        DMY,
        MDY
    }

    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");

    private static final Pattern DATE = Pattern.compile(
            "(?:(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)"
                    + "|(?<dayOfNamed>\\d\\d?)[- ](?<name>" + String.join("|", MONTHS) + ")[- ](?<yearOfNamed>\\d{4})"
                    + "|(?<first>\\d\\d?)(?<mark>[-/.])(?<second>\\d\\d?)\\k<mark>(?<last>\\d{4}))"
                    + "(?:(?:T|,? +)(?<h>\\d\\d?):(?<m>\\d\\d)(?::(?<s>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
                    + "(?:\\h?(?<half>[AP])M)? ?(?<utc>Z|UTC|GMT)?(?<offset>[-+]\\d\\d(?::?\\d\\d)?)?)?",
            Pattern.CASE_INSENSITIVE);

    /** Infers the order of day and month from the unambiguous dates in the sample, if they all agree. */
    static DateParser decide(List<String> sample, @Nullable Order given, @Nullable ZoneId zone) {
        List<Order> shown = sample.stream()
                .map(DATE::matcher)
                .filter(date -> date.matches() && date.group("last") != null)
                .flatMap(date -> Stream.ofNullable(evidentOrder(date)))
                .distinct()
                .toList();
        return new DateParser(
                given == null && shown.size() == 1 ? shown.get(0) : given, zone == null ? ZoneId.of("UTC") : zone);
    }

    static boolean isDate(String text) {
        return DATE.matcher(text).matches();
    }

    long millis(String name, String text) {
        Matcher date = DATE.matcher(text);
        try {
            if (date.matches()) {
                String offset = date.group("offset");
                ZoneId own = offset != null ? ZoneOffset.of(offset) : date.group("utc") != null ? ZoneOffset.UTC : zone;
                LocalDateTime local = day(name, date).atTime(timeOfDay(date));
                // A date with no time means the start of that day, which is valid even where the clocks skip midnight.
                if (date.group("h") != null
                        && own.getRules().getValidOffsets(local).isEmpty()) {
                    throw TaoException.invalid("%s %s never occurred in %s, whose clocks skipped it; check --time-zone"
                            .formatted(name, TaoException.quote(text), own));
                }
                return local.atZone(own).toInstant().toEpochMilli();
            }
        } catch (DateTimeException e) {
            throw TaoException.invalid(name + " " + TaoException.quote(text) + " is not on the calendar");
        }
        throw TaoException.invalid(name + " must be an epoch number or a date such as 2024-01-31 09:30:00, not "
                + TaoException.quote(text));
    }

    private LocalDate day(String name, Matcher date) {
        if (date.group("year") != null) {
            return LocalDate.of(part(date, "year"), part(date, "month"), part(date, "day"));
        }
        if (date.group("name") != null) {
            int month = MONTHS.indexOf(date.group("name").toLowerCase(Locale.ROOT)) + 1;
            return LocalDate.of(part(date, "yearOfNamed"), month, part(date, "dayOfNamed"));
        }
        int first = part(date, "first");
        int second = part(date, "second");
        Order known = order == null ? evidentOrder(date) : order;
        if (known == null && first != second) {
            throw Ambiguity.ofValue(
                    name,
                    date.group(),
                    "day first or month first",
                    new Choice("the day is first", "--date-order=dmy"),
                    new Choice("the month is first", "--date-order=mdy"));
        }
        return known == Order.MDY
                ? LocalDate.of(part(date, "last"), first, second)
                : LocalDate.of(part(date, "last"), second, first);
    }

    private static @Nullable Order evidentOrder(Matcher date) {
        if (part(date, "second") > 12) {
            return Order.MDY;
        }
        return part(date, "first") > 12 || date.group("mark").equals(".") ? Order.DMY : null;
    }

    private static LocalTime timeOfDay(Matcher date) {
        int hour = part(date, "h");
        String amOrPm = date.group("half");
        if (hour > 12 && "A".equalsIgnoreCase(amOrPm)) {
            throw new DateTimeException("past noon");
        }
        if (amOrPm != null && hour <= 12) {
            hour = hour % 12 + (amOrPm.equalsIgnoreCase("P") ? 12 : 0);
        }
        String fraction = date.group("fraction");
        int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
        return LocalTime.of(hour, part(date, "m"), part(date, "s"), nanos);
    }

    private static int part(Matcher date, String group) {
        String digits = date.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
