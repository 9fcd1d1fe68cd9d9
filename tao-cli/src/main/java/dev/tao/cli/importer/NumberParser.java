package dev.tao.cli.importer;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.schema.TaoException;
import java.math.BigDecimal;
import java.util.List;
import java.util.OptionalDouble;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as one file writes them: with a decimal point or comma, and perhaps with thousands marked. */
record NumberParser(Convention convention) {
    enum Convention {
        POINT,
        COMMA,
        /** No value shows the mark, but files in this format mostly come from programs, where 1.234 is a fraction. */
        LIKELY_POINT,
        UNKNOWN
    }

    enum Mark {
        POINT,
        COMMA
    }

    private static final int CHARS_MAX = 400;
    private static final BigDecimal EXACT_IN_DOUBLE = BigDecimal.valueOf(1L << 53);
    private static final Pattern WITH_POINT = pattern("\\.", ",");
    private static final Pattern WITH_COMMA = pattern(",", ".");
    private static final Pattern NOT_OF_A_NUMBER = Pattern.compile("[^-+0-9.eE]");

    /** Infers the decimal mark from the unambiguous numbers in the sample, if they all agree. */
    static NumberParser decide(List<String> sample, Convention ofFormat, @Nullable Mark given) {
        if (given != null) {
            return new NumberParser(given == Mark.POINT ? Convention.POINT : Convention.COMMA);
        }
        boolean point = sample.stream().anyMatch(text -> fits(WITH_POINT, text) && !fits(WITH_COMMA, text));
        // Without a comma, 10.100.200.100 is more likely an address than a number.
        boolean comma = sample.stream()
                .anyMatch(text -> text.contains(",") && fits(WITH_COMMA, text) && !fits(WITH_POINT, text));
        if (ofFormat == Convention.POINT || (!point && !comma)) {
            return new NumberParser(ofFormat);
        }
        return new NumberParser(point && comma ? Convention.UNKNOWN : point ? Convention.POINT : Convention.COMMA);
    }

    /** Parses a number in either convention, which is good enough to tell its magnitude. */
    static OptionalDouble roughly(String text) {
        boolean point = fits(WITH_POINT, text);
        return point || fits(WITH_COMMA, text)
                ? OptionalDouble.of(Double.parseDouble(plain(text, point)))
                : OptionalDouble.empty();
    }

    /** Returns the number in Java's notation, or the text unchanged if it is not a number. */
    String normalise(String name, String text, boolean whole) {
        boolean point = convention != Convention.COMMA && fits(WITH_POINT, text);
        boolean comma = (convention == Convention.COMMA || (convention != Convention.POINT && text.contains(",")))
                && fits(WITH_COMMA, text);
        boolean open = convention == Convention.UNKNOWN || convention == Convention.LIKELY_POINT;
        if (open && point && fits(WITH_COMMA, text) && !plain(text, true).equals(plain(text, false))) {
            boolean usual = text.contains(whole ? "," : ".");
            if (convention == Convention.UNKNOWN || !usual) {
                throw Ambiguity.ofValue(
                        name,
                        text,
                        "a fraction or thousands",
                        new Choice("a point starts a fraction", "--decimal-mark=point"),
                        new Choice("a comma starts a fraction", "--decimal-mark=comma"));
            }
        }
        return point || comma ? plain(text, point) : text;
    }

    /** Parses a number, or returns null if the text is not one. Throws if it may have been rounded, as 1.23E+15 was. */
    @Nullable
    BigDecimal exact(String name, String text, boolean whole) {
        if (!fits(WITH_POINT, text) && !fits(WITH_COMMA, text)) {
            return null;
        }
        BigDecimal value;
        try {
            value = new BigDecimal(normalise(name, text, whole));
        } catch (NumberFormatException otherConvention) {
            return null;
        }
        if (value.scale() < 0 || (whole && value.scale() > 0 && value.abs().compareTo(EXACT_IN_DOUBLE) >= 0)) {
            throw TaoException.invalid("%s %s may have been rounded, as spreadsheets do; export it with all its digits"
                    .formatted(name, TaoException.quote(text)));
        }
        return value;
    }

    /** Returns the digits of a whole number such as 12.0 or 1,200, or the text unchanged if it is not one. */
    String whole(String name, String text) {
        if (text.chars().allMatch(c -> c >= '0' && c <= '9')) {
            return text;
        }
        BigDecimal value = exact(name, text, true);
        return value == null || value.stripTrailingZeros().scale() > 0
                ? text
                : value.toBigInteger().toString();
    }

    private static boolean fits(Pattern pattern, String text) {
        return text.length() <= CHARS_MAX && pattern.matcher(text).matches();
    }

    private static String plain(String text, boolean point) {
        return NOT_OF_A_NUMBER
                .matcher(point ? text : text.replace(".", "").replace(',', '.'))
                .replaceAll("");
    }

    private static Pattern pattern(String mark, String thousands) {
        String grouped = "[1-9][0-9]{0,2}([" + thousands + "'\u2019 \u00a0\u202f][0-9]{3})+";
        return Pattern.compile(
                "[-+]?(([0-9]+|%s)(%s[0-9]*)?|%s[0-9]+)([eE][-+]?[0-9]{1,3})?".formatted(grouped, mark, mark));
    }
}
