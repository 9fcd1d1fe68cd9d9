package dev.tao.cli.importer;

import dev.tao.cli.importer.Splitter.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of {@code mysql --batch} and {@code INTO OUTFILE}, whose escapes the CSV parser knows only in part.
 *
 * @param enclosed whether text is in quotes, as by {@code ENCLOSED BY}
 * @param crlf whether records end with CRLF. MySQL leaves either of the two unescaped where it ends nothing.
 * @param nullIsText whether the word NULL is text, as it is where null is written {@code \N}
 * @param quotesInDoubt whether only some text is in quotes
 */
record MysqlRecords(String separator, boolean enclosed, boolean crlf, boolean nullIsText, boolean quotesInDoubt) {
    private static final String ESCAPES = "0btnrZ";
    private static final String MEANINGS = "\0\b\t\n\r\032";
    private static final String CUT_SHORT = "the file ends in the middle of it";

    /** What OPTIONALLY ENCLOSED leaves bare: nulls, numbers and the bytes of a BIT. */
    private static final Pattern NEVER_ENCLOSED = Pattern.compile("(?s)\\\\N|NULL|[-+:. 0-9e]*|(?=.*[^ -~\\s]).{1,8}");

    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.?)");
    private static final String ESCAPED_BY_MYSQL = "\\0ntN\"\t,;|";

    private record Cell(String written, String text, boolean quoted) {}

    private enum Ending {
        LF,
        CRLF,
        NONE
    }

    private record Scan(
            List<Cell> cells,
            int lineCount,
            Ending ending,
            @Nullable String fault) {}

    /** Tells from the first records which options they were written with. */
    static MysqlRecords of(LineBuffer lines, long first, String separator, boolean noQuotes) throws IOException {
        var trial = new MysqlRecords(separator, !noQuotes, false, false, false);
        List<Scan> scans = new ArrayList<>();
        var sample = new SampleLimit();
        LineBuffer.Line line;
        for (long number = first; !sample.isFull() && (line = lines.at(number)) != null; ) {
            Scan scan = trial.scan(lines, number, line);
            scans.add(scan);
            sample.addRow(line.weight()
                    + scan.cells.stream().mapToInt(cell -> cell.text.length()).sum());
            number += scan.lineCount;
        }
        boolean header = scans.size() > 1
                && scans.get(0).cells.stream().noneMatch(cell -> cell.quoted || TableSample.isIdLike(cell.text));
        List<Cell> cells = scans.stream()
                .skip(header ? 1 : 0)
                .flatMap(scan -> scan.cells.stream())
                .toList();
        boolean outfile = cells.stream().anyMatch(cell -> cell.written.strip().equals("\\N"));
        boolean quoted = cells.stream().anyMatch(Cell::quoted);
        boolean bare = cells.stream()
                .anyMatch(cell -> !cell.quoted
                        && !NEVER_ENCLOSED
                                .matcher(cell.written.replace("\r", ""))
                                .matches());
        List<Ending> endings = scans.stream().map(Scan::ending).toList();
        // Tabs come from a plain OUTFILE too, and from the client, which alone writes a header and never encloses.
        boolean tabs = separator.equals("\t");
        return new MysqlRecords(
                separator,
                !noQuotes && !bare && (!tabs || (quoted && (outfile || !header))),
                Collections.frequency(endings, Ending.CRLF) > Collections.frequency(endings, Ending.LF),
                outfile,
                !tabs && quoted && bare);
    }

    /** Whether a line has escapes, and only such as MySQL writes. */
    static boolean mayHaveEscapes(String line) {
        if (line.indexOf('\\') < 0) {
            return false;
        }
        List<String> escaped =
                ESCAPE.matcher(line).results().map(match -> match.group(1)).toList();
        return escaped.stream().allMatch(ESCAPED_BY_MYSQL::contains)
                && !escaped.stream().allMatch("N"::equals);
    }

    /** The record that starts with this line. A null becomes an empty cell that is not literal. */
    Split split(LineBuffer lines, long number, LineBuffer.Line first) throws IOException {
        Scan scan = scan(lines, number, first);
        List<String> cells = new ArrayList<>();
        var literal = new BitSet();
        String fault = scan.fault;
        for (Cell cell : scan.cells) {
            // MySQL doubles a backslash in text, so the spaces belong to the separator.
            if (cell.written.startsWith(" ") && cell.written.strip().equals("\\N")) {
                fault = "it has a space before \\N; give the whole separator, as in --separator=', '";
            }
            boolean isNull = cell.written.equals("\\N") || (!nullIsText && cell.written.equals("NULL"));
            literal.set(cells.size(), !isNull);
            cells.add(isNull ? "" : cell.text);
        }
        return new Split(number, scan.lineCount, first.text(), cells, literal, fault);
    }

    private Scan scan(LineBuffer lines, long number, LineBuffer.Line first) throws IOException {
        var record = new StringBuilder(first.raw());
        long weight = first.weight();
        int count = 1;
        List<Cell> cells = new ArrayList<>();
        var text = new StringBuilder();
        // The client escapes every LF in text, so one among its CRLFs is only a line end of another kind.
        boolean lfIsText = crlf && (nullIsText || !separator.equals("\t"));
        int start = 0;
        boolean quoted = false;
        boolean open = false;
        for (int at = 0; ; ) {
            if (at == record.length() && (open || (at > 0 && record.charAt(at - 1) == '\n'))) {
                LineBuffer.Line next = lines.at(number + count);
                if (next == null || (weight += next.weight()) > LineBuffer.ROW_CHARS_MAX) {
                    String fault = next == null ? CUT_SHORT : TextRow.TOO_LONG;
                    return new Scan(List.of(), open ? 1 : count, Ending.NONE, fault);
                }
                record.append(next.raw());
                count++;
            }
            boolean atCrlf = startsWith(record, at, "\r\n");
            boolean ends = at == record.length()
                    || (atCrlf && (crlf || quoted))
                    || (record.charAt(at) == '\n' && (!lfIsText || quoted));
            if (!open && (ends || startsWith(record, at, separator))) {
                String written = record.substring(start, at);
                cells.add(new Cell(written, text.toString(), quoted));
                if (ends) {
                    Ending ending = atCrlf || written.endsWith("\r") ? Ending.CRLF : Ending.LF;
                    return new Scan(cells, count, at == record.length() ? Ending.NONE : ending, null);
                }
                at += separator.length();
                start = at;
                text.setLength(0);
                quoted = false;
                continue;
            }
            if (quoted && !open) {
                return new Scan(List.of(), 1, Ending.NONE, Splitter.UNCLOSED);
            }
            char c = record.charAt(at++);
            if (c == '\\' && at == record.length()) {
                return new Scan(List.of(), count, Ending.NONE, CUT_SHORT);
            } else if (c == '\\') {
                int escape = ESCAPES.indexOf(record.charAt(at));
                text.append(escape < 0 ? record.charAt(at) : MEANINGS.charAt(escape));
                at++;
            } else if (c == '"' && enclosed && (open || at == start + 1)) {
                quoted = true;
                open = !open;
            } else {
                text.append(c);
            }
        }
    }

    private static boolean startsWith(StringBuilder record, int at, String text) {
        for (int i = 0; i < text.length(); i++) {
            if (at + i == record.length() || record.charAt(at + i) != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
