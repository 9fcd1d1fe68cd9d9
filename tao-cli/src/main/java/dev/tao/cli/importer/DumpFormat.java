package dev.tao.cli.importer;

import dev.tao.cli.importer.DumpScanner.Cell;
import dev.tao.cli.importer.DumpScanner.Ending;
import dev.tao.cli.importer.DumpScanner.Scan;
import dev.tao.cli.importer.Splitter.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The options with which {@code mysql --batch} or {@code INTO OUTFILE} wrote a dump. The CSV parser cannot read one,
 * since it knows only some of the escapes.
 *
 * @param enclosed whether text is in quotes, as by {@code ENCLOSED BY}
 * @param crlf whether records end with CRLF. MySQL does not escape a CR or LF that is not the terminator.
 * @param nullIsText whether the word NULL is text, as it is where null is written {@code \N}
 * @param quotesInDoubt whether only some text is in quotes
 */
record DumpFormat(String separator, boolean enclosed, boolean crlf, boolean nullIsText, boolean quotesInDoubt) {
    /** What OPTIONALLY ENCLOSED leaves bare: nulls, numbers and the bytes of a BIT. */
    private static final Pattern NEVER_ENCLOSED = Pattern.compile("(?s)\\\\N|NULL|[-+:. 0-9e]*|(?=.*[^ -~\\s]).{1,8}");

    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.?)");
    private static final String ESCAPED_BY_MYSQL = "\\0ntN\"\t,;|";

    /** Infers the options from the first records. */
    static DumpFormat of(LineBuffer lines, long first, String separator, boolean noQuotes) throws IOException {
        var trial = new DumpFormat(separator, !noQuotes, false, false, false);
        List<Scan> scans = new ArrayList<>();
        var sample = new SampleLimit();
        LineBuffer.Line line;
        for (long number = first; !sample.isFull() && (line = lines.at(number)) != null; ) {
            Scan scan = DumpScanner.scan(trial, lines, number, line);
            scans.add(scan);
            sample.addRow(line.weight()
                    + scan.cells().stream()
                            .mapToInt(cell -> cell.text().length())
                            .sum());
            number += scan.lineCount();
        }
        boolean header = scans.size() > 1
                && scans.get(0).cells().stream().noneMatch(cell -> cell.quoted() || TableSample.isIdLike(cell.text()));
        List<Cell> cells = scans.stream()
                .skip(header ? 1 : 0)
                .flatMap(scan -> scan.cells().stream())
                .toList();
        boolean outfile = cells.stream().anyMatch(cell -> cell.written().strip().equals("\\N"));
        boolean quoted = cells.stream().anyMatch(Cell::quoted);
        boolean bare = cells.stream()
                .anyMatch(cell -> !cell.quoted()
                        && !NEVER_ENCLOSED
                                .matcher(cell.written().replace("\r", ""))
                                .matches());
        List<Ending> endings = scans.stream().map(Scan::ending).toList();
        // Tabs come from a plain OUTFILE too, and from the client, which alone writes a header and never encloses.
        boolean tabs = separator.equals("\t");
        return new DumpFormat(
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

    /** Splits the record that starts with this line. A null becomes an empty cell that is not literal. */
    Split split(LineBuffer lines, long number, LineBuffer.Line first) throws IOException {
        Scan scan = DumpScanner.scan(this, lines, number, first);
        List<String> cells = new ArrayList<>();
        var literal = new BitSet();
        String fault = scan.fault();
        for (Cell cell : scan.cells()) {
            // MySQL doubles a backslash in text, so the spaces belong to the separator.
            if (cell.written().startsWith(" ") && cell.written().strip().equals("\\N")) {
                fault = "it has a space before \\N; give the whole separator, as in --separator=', '";
            }
            boolean isNull = cell.written().equals("\\N")
                    || (!nullIsText && cell.written().equals("NULL"));
            literal.set(cells.size(), !isNull);
            cells.add(isNull ? "" : cell.text());
        }
        return new Split(number, scan.lineCount(), first.text(), cells, literal, fault);
    }

    /** The mysql client escapes every LF in text, so in its output a bare LF among CRLFs still ends a record. */
    boolean lfIsText() {
        return crlf && (nullIsText || !separator.equals("\t"));
    }
}
