package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file or a query as a stream of records. Opening it infers the layout from a sample, and throws if that is unclear.
 */
final class RecordReader {
    /** With fewer rows than this, a majority of bad ones says little about the layout. */
    private static final int ROWS_TO_JUDGE_MIN = 100;

    interface BadRows {
        void add(long line, String fault);
    }

    private final RowReader rows;
    private final RecordParser parser;
    private final List<String> notes;
    private final long possibleHeaderLine;
    private final int badSampledRows;
    private final Deque<TextRow> sampled = new ArrayDeque<>();

    RecordReader(RowReader rows, ColumnNames names, ReadOptions options) throws IOException {
        this.rows = rows;
        var sample = new SampleLimit();
        while (!sample.isFull()) {
            TextRow row = rows.next();
            if (row == null) {
                break;
            }
            sampled.add(row);
            sample.addRow(row.weight());
        }
        this.parser = new RecordParser(names, rows, List.copyOf(sampled), options);
        if (!sampled.isEmpty()) {
            parser.requireColumns();
        }
        this.notes = sampled.isEmpty()
                ? List.of(rows.isQuery() ? "the query gave no rows" : "the file has no rows")
                : Stream.concat(rows.notes().stream(), parser.notes().stream()).toList();
        this.possibleHeaderLine =
                rows.lacksHeader() && !sampled.isEmpty() ? sampled.element().line() : 0;
        this.badSampledRows = checkSample();
    }

    static RecordReader ofFile(LineBuffer lines, ColumnNames names, ReadOptions options) throws IOException {
        return new RecordReader(open(lines, names, options), names, options);
    }

    int badSampledRows() {
        return badSampledRows;
    }

    /** The columns that the source has shown so far. */
    Set<Column> columns() {
        return Set.copyOf(rows.columns());
    }

    /** Returns what was inferred about the source, for the user to check. */
    List<String> notes() {
        return notes;
    }

    /** Returns the next good record, or null at the end. Bad rows on the way go to {@code bad}. */
    @Nullable
    ImportRecord next(BadRows bad) throws IOException {
        while (true) {
            TextRow row = sampled.isEmpty() ? rows.next() : sampled.remove();
            if (row == null) {
                return null;
            }
            try {
                return parser.parse(row);
            } catch (TaoException | Ambiguity e) {
                String hint =
                        row.line() == possibleHeaderLine ? "; if it is a header, give --skip-lines " + row.line() : "";
                String which = rows.isQuery() ? "for " + TaoException.quote(row.text()) + ", " : "";
                bad.add(row.line(), which + requireNonNull(e.getMessage()) + hint);
            }
        }
    }

    private static RowReader open(LineBuffer lines, ColumnNames names, ReadOptions options) throws IOException {
        Preamble preamble = Preamble.read(lines, options.skipLines);
        if (options.isMysql()) {
            return new TableRows(lines, preamble, names, options);
        }
        LineBuffer.Line line = lines.at(preamble.end());
        String first = line == null ? "" : line.text().strip();
        if (first.contains("\0")) {
            throw TaoException.invalid(
                    "the file has NUL bytes, so it is not UTF-8 text; save it as \"CSV UTF-8\", or give"
                            + " --encoding=UTF-16LE if it is that, or --escapes=mysql if MySQL wrote it");
        }
        if (first.matches("\\[\\s*(\\{.*)?")) {
            throw TaoException.invalid(TextRow.show(preamble.end(), first)
                    + " starts a JSON array; put one object on each line, as jq -c '.[]' does");
        }
        return first.startsWith("{")
                ? new JsonRows(lines, preamble.end(), names, options)
                : new TableRows(lines, preamble, names, options);
    }

    private String show(TextRow row) {
        return rows.isQuery()
                ? "row " + row.line() + " (" + TaoException.quote(row.text()) + ")"
                : TextRow.show(row.line(), row.text());
    }

    /** Parses the sample without writing it, to stop a file that would be misread. Returns how many rows are bad. */
    private int checkSample() {
        String firstFault = null;
        int bad = 0;
        for (TextRow row : sampled) {
            try {
                parser.parse(row);
            } catch (Ambiguity e) {
                throw new Ambiguity("on " + show(row) + ", " + e.problem(), e.choices());
            } catch (TaoException e) {
                if (bad++ == 0) {
                    firstFault = show(row) + ": " + e.getMessage();
                }
            }
        }
        if (firstFault != null
                && (bad == sampled.size() || (sampled.size() >= ROWS_TO_JUDGE_MIN && 2 * bad > sampled.size()))) {
            throw TaoException.invalid("nothing was written, as %d of the first %d rows are bad, from %s"
                    .formatted(bad, sampled.size(), firstFault));
        }
        return bad;
    }
}
