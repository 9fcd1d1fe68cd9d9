package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What comes before a file's first row or header.
 *
 * @param start the first line that could be a row, if the first column turns out to be text such as a hashtag
 * @param end the number of the first line after the preamble
 * @param separator the one that Excel's {@code sep=} line declares
 * @param lastComment which may be a header, as SNAP and NumPy write them
 * @param halfMatrix whether a Matrix Market banner declares a symmetric matrix, which lists each pair only once
 */
record Preamble(long start, long end, @Nullable String separator, String lastComment, boolean halfMatrix) {
    /** A spreadsheet's error value, such as #N/A, makes a bad row and is not a comment. */
    private static final Pattern COMMENT =
            Pattern.compile("[ \t]*+(%|//|#(?!N/A|(REF|VALUE|NUM|NULL|DIV/0)!|NAME\\?))");

    private static final Pattern SEPARATOR = Pattern.compile("\"?sep=([^\"])\"?[,;\t]*", Pattern.CASE_INSENSITIVE);

    private static final Pattern MATRIX_MARKET = Pattern.compile(
            "%+MatrixMarket\\W+matrix\\W+(?<format>\\w+)\\W+\\w+\\W+(?<symmetry>\\w+)", Pattern.CASE_INSENSITIVE);

    static Preamble read(LineBuffer lines, long skippedLines) throws IOException {
        LineBuffer.Line first = lines.at(1);
        Matcher banner = MATRIX_MARKET.matcher(first == null ? "" : first.text());
        if (!banner.lookingAt()) {
            return readComments(lines, skippedLines, false);
        }
        if (!banner.group("format").equalsIgnoreCase("coordinate")) {
            throw TaoException.invalid("the file is a dense matrix, with no ids; save it in coordinate format");
        }
        // The line after the comments gives the matrix's size.
        long sizeLine = readComments(lines, 0, false).end;
        return readComments(
                lines,
                Math.max(skippedLines, sizeLine),
                !banner.group("symmetry").equalsIgnoreCase("general"));
    }

    static boolean isComment(String text) {
        return COMMENT.matcher(text).lookingAt();
    }

    private static Preamble readComments(LineBuffer lines, long skippedLines, boolean halfMatrix) throws IOException {
        String separator = null;
        String lastComment = "";
        long start = skippedLines + 1;
        long weight = 0;
        for (long number = start; ; number++) {
            lines.releaseBefore(start);
            LineBuffer.Line line = lines.at(number);
            String text = line == null ? "" : line.text();
            Matcher declared = SEPARATOR.matcher(text);
            if (declared.matches()) {
                separator = declared.group(1);
                start = number + 1;
            } else if (isComment(text)) {
                lastComment = text.strip().substring(1).strip();
            } else if (line == null || !text.isBlank()) {
                return new Preamble(start, number, separator, lastComment, halfMatrix);
            }
            weight += requireNonNull(line).weight();
            if (weight > LineBuffer.ROW_CHARS_MAX) {
                throw TaoException.invalid(
                        "the first " + number + " lines are all comments or blank; pass them with --skip-lines");
            }
        }
    }
}
