package dev.tao.protocol.wire;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a check found.
 *
 * @param wrong how many of the things checked were wrong, repaired or not
 * @param pending derived rows that differ only because a write is still on its way to them
 * @param duplicates how many of the wrong things are objects with another's unique value, which no repair can mend
 * @param examples up to {@link #EXAMPLES_MAX} of the wrong things, each in a sentence
 */
public record CheckFindings(
        long checked, long wrong, long repaired, long pending, long duplicates, List<String> examples) {
    public static final int EXAMPLES_MAX = 100;
    public static final CheckFindings NONE = new CheckFindings(0, 0, 0, 0, List.of());

    public CheckFindings(long checked, long wrong, long repaired, long pending, List<String> examples) {
        this(checked, wrong, repaired, pending, 0, examples);
    }

    public CheckFindings plus(CheckFindings other) {
        return new CheckFindings(
                checked + other.checked,
                wrong + other.wrong,
                repaired + other.repaired,
                pending + other.pending,
                duplicates + other.duplicates,
                Stream.concat(examples.stream(), other.examples.stream())
                        .limit(EXAMPLES_MAX)
                        .toList());
    }
}
