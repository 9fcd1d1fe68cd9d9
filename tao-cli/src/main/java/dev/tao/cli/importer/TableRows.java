package dev.tao.cli.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.cli.importer.Splitter.Split;
import dev.tao.schema.FieldType;
import dev.tao.schema.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of CSV and its relatives. */
final class TableRows implements RowReader {
    private final LineBuffer lines;
    private final Splitter splitter;
    private final TableLayout layout;
    private final List<Column> columns;
    private final Type type;
    private final ReadOptions options;
    private final @Nullable DumpValues dump;
    private long nextLine;

    TableRows(LineBuffer lines, Preamble preamble, ColumnNames names, ReadOptions options) throws IOException {
        String separator = options.separator == null ? preamble.separator() : options.separator;
        int idCount = names.ids().size();
        TableSample sample = separator == null
                ? TableSample.guess(lines, preamble.end(), options, idCount)
                : TableSample.read(
                        lines, preamble.end(), Splitter.of(lines, preamble.end(), separator, options, idCount));
        if (sample.splitter().areQuotesInDoubt()) {
            throw new Ambiguity(
                    "only some of the file's text is in quotes, which MySQL would have put round all of it or none",
                    List.of(new Choice("the quotes are part of the text", "--no-quotes")));
        }
        this.type = names.type();
        this.options = options;
        this.lines = lines;
        this.splitter = sample.splitter();
        this.layout = TableLayout.decide(sample, preamble, names, options);
        this.columns = layout.columns();
        this.nextLine = layout.firstLine();
        List<Split> data = sample.records().stream()
                .filter(split -> split.line() >= layout.firstLine())
                .toList();
        this.dump = options.isMysql() ? new DumpValues(type, columns, data, lines, options.blobs) : null;
    }

    @Override
    public @Nullable TextRow next() throws IOException {
        while (true) {
            lines.releaseBefore(nextLine);
            LineBuffer.Line line = lines.at(nextLine);
            if (line == null) {
                return null;
            }
            boolean marked = Preamble.isComment(line.text());
            Split split = marked && columns.get(0).isId() ? null : splitter.split(lines, nextLine);
            if (split == null || (marked && !hasIds(split))) {
                nextLine++;
                continue;
            }
            nextLine += split.lineCount();
            // Files joined end to end repeat their header.
            if (!split.isBlank() && !(split.fault() == null && split.cells().equals(layout.header()))) {
                return toRow(split);
            }
        }
    }

    @Override
    public List<String> notes() {
        return layout.notes();
    }

    @Override
    public NumberParser.Convention convention() {
        if (dump != null && options.decimalMark == null) {
            return NumberParser.Convention.POINT;
        }
        return splitter.isSemicolon() ? NumberParser.Convention.UNKNOWN : NumberParser.Convention.LIKELY_POINT;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public void checkPlain(TextRow row) {
        if (options.escapes != null || options.nullText != null) {
            return;
        }
        var mysql = new Choice("MySQL wrote the file", "--escapes=mysql");
        var plain = new Choice("it is plain text", "--escapes=none");
        // The mysql client writes tabs, and INTO OUTFILE writes no header.
        boolean mayBeDump = splitter.isTab() || lacksHeader();
        if ((mayBeDump || row.fault() != null) && DumpFormat.mayHaveEscapes(row.text())) {
            throw new Ambiguity("its backslashes could be MySQL's escapes or plain text", List.of(mysql, plain));
        }
        for (TextRow.Cell cell : row.cells()) {
            String text = cell.text();
            if (mayBeDump
                    && cell.column().holdsTimes(type)
                    && DumpValues.ZERO_DATE.matcher(text).matches()) {
                throw Ambiguity.ofValue(cell.column().name(), text, "MySQL's zero date or a mistake", mysql, plain);
            }
            FieldType wanted = cell.column().valueType(type);
            if (!cell.literal() && isNullMarker(text) && (wanted == FieldType.STRING || wanted == FieldType.BYTES)) {
                var marker = new Choice("it stands for no value, and nothing is escaped", "--null=" + text);
                boolean byMysql = text.equals("\\N") || (text.equals("NULL") && splitter.isTab());
                String name = cell.column().name();
                throw byMysql
                        ? Ambiguity.ofValue(name, text, "a null or plain text", mysql, marker, plain)
                        : Ambiguity.ofValue(name, text, "a null or plain text", marker, plain);
            }
        }
    }

    @Override
    public boolean lacksHeader() {
        return layout.header().isEmpty();
    }

    /** R writes a bare NA, and puts all text in quotes. Elsewhere NA is more likely a word. */
    private boolean isNullMarker(String text) {
        return text.equals("\\N") || text.equals("NULL") || (text.equals("NA") && layout.quotedHeader());
    }

    /** Returns null if the cell has no value. */
    private @Nullable String valueOf(Split split, int index) {
        String text = split.cell(index);
        boolean literal = split.literal().get(index);
        if (dump != null) {
            return literal ? dump.text(columns.get(index), text) : null;
        }
        return literal || !text.equals(requireNonNullElse(options.nullText, "")) ? text : null;
    }

    /** Distinguishes a row whose first cell is text, such as a hashtag, from a comment. */
    private boolean hasIds(Split split) {
        return IntStream.range(0, columns.size())
                .allMatch(i -> !columns.get(i).isId() || TableSample.isIdLike(split.cell(i)));
    }

    private TextRow toRow(Split split) {
        String shown = dump == null ? split.text() : dump.decode(split.text());
        if (split.fault() != null) {
            return TextRow.bad(split.line(), shown, split.fault());
        }
        int count = split.cells().size();
        if (count < columns.size() || split.width() > columns.size()) {
            String fault = "it has %d %s, not the %d of %s"
                    .formatted(count, count == 1 ? "cell" : "cells", columns.size(), Column.join(columns));
            return TextRow.bad(split.line(), shown, count == 1 ? fault + "; if it has more, give --separator" : fault);
        }
        List<TextRow.Cell> cells = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            String text = column.isUsed() ? valueOf(split, i) : null;
            if (text != null) {
                cells.add(new TextRow.Cell(column, text, split.literal().get(i)));
            } else if (column.equals(Column.BLANK) && !split.cell(i).isBlank()) {
                return TextRow.bad(split.line(), shown, "column " + (i + 1) + " has no name; give --columns");
            }
        }
        return new TextRow(split.line(), shown, columns, cells, null);
    }
}
