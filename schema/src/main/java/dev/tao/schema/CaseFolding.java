package dev.tao.schema;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Unicode's compatibility caseless match, as of Unicode 13. It is a stored format, so it takes from the JDK only the normalization of the
 * characters that version has, which Unicode never changes. Later characters are compared as they are.
 */
final class CaseFolding {
    /** Normalizing takes quadratic time in a run of combining marks, and can make text 18 times as long. */
    private static final int NORMALIZED_CHARS_MAX = 1024;

    private CaseFolding() {}

    /** Loaded at first use, since most names are ASCII. */
    private static final class Table {
        static final BitSet ASSIGNED = new BitSet();
        static final Map<Integer, String> FOLDED = new HashMap<>();

        static {
            try (InputStream in = requireNonNull(CaseFolding.class.getResourceAsStream("case-folding.txt"))) {
                new String(in.readAllBytes(), US_ASCII)
                        .lines()
                        .filter(line -> !line.startsWith("#"))
                        .forEach(Table::add);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private static void add(String line) {
            int[] numbers = Stream.of(line.split("[->,]"))
                    .mapToInt(hex -> Integer.parseInt(hex, 16))
                    .toArray();
            if (line.contains("-")) {
                ASSIGNED.set(numbers[0], numbers[1] + 1);
            } else {
                FOLDED.put(numbers[0], new String(numbers, 1, numbers.length - 1));
            }
        }
    }

    static String fold(String text) {
        if (text.chars().allMatch(c -> c < 0x80)) {
            return text.toLowerCase(Locale.ROOT);
        }
        if (text.length() > NORMALIZED_CHARS_MAX) {
            return foldCase(text).toString();
        }
        var folded = new StringBuilder();
        var run = new StringBuilder();
        text.codePoints().forEach(c -> {
            if (Table.ASSIGNED.get(c)) {
                run.appendCodePoint(c);
            } else {
                folded.append(foldKnown(run)).appendCodePoint(c);
                run.setLength(0);
            }
        });
        return folded.append(foldKnown(run)).toString();
    }

    /** Folding and normalizing each undo some of the other, so the standard does both twice. */
    private static String foldKnown(CharSequence text) {
        String once =
                Normalizer.normalize(foldCase(Normalizer.normalize(text, Normalizer.Form.NFD)), Normalizer.Form.NFKD);
        return Normalizer.normalize(foldCase(once), Normalizer.Form.NFKC);
    }

    private static CharSequence foldCase(String text) {
        var folded = new StringBuilder(text.length());
        text.codePoints().forEach(c -> folded.append(Table.FOLDED.getOrDefault(c, Character.toString(c))));
        return folded;
    }
}
