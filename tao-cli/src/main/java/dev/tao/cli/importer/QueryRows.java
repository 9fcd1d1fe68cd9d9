package dev.tao.cli.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.cli.source.SourceQuery;
import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a query, whose labels are read as a header is. */
final class QueryRows implements RowReader {
    private final SourceQuery query;
    private final List<Column> columns;
    private final List<FieldType> wanted;
    private final List<String> notes;
    private long number;
    private long charsRead;

    QueryRows(SourceQuery query, ColumnNames names, ReadOptions options) {
        this.query = query;
        List<String> labels = query.labels();
        String shown = TaoException.quote(String.join(",", labels));
        this.columns = options.columns.isEmpty()
                ? names.ofHeader(labels, i -> false, true, "the query's result " + shown, () -> firstRows(query))
                : names.given(options.columns);
        if (columns.size() != labels.size()) {
            throw TaoException.invalid("--columns must name each of the query's %d columns, in this order: %s"
                    .formatted(labels.size(), shown));
        }
        this.wanted =
                columns.stream().map(column -> column.valueType(names.type())).toList();
        this.notes = List.of("columns " + Column.join(columns) + ", from the query's " + shown);
        int time = IntStream.range(0, columns.size())
                .filter(i -> wanted.get(i) == FieldType.TIME && query.mayBeLocalTime(i))
                .findFirst()
                .orElse(-1);
        if (time >= 0 && options.timeZone == null) {
            List<Choice> choices = new ArrayList<>();
            query.serverZone()
                    .ifPresent(zone -> choices.add(new Choice("it is in the server's zone", "--time-zone=" + zone)));
            choices.add(new Choice("it is in UTC", "--time-zone=UTC"));
            throw new Ambiguity(
                    "%s names no time zone, and the source's own is not UTC; --time-zone takes any, such as Europe/Berlin"
                            .formatted(TaoException.quote(labels.get(time))),
                    choices);
        }
    }

    @Override
    public @Nullable TextRow next() throws IOException {
        if (!query.next()) {
            return null;
        }
        List<TextRow.Cell> cells = new ArrayList<>(columns.size());
        // Messages show a row's ids, since its number would not help to find it in the table.
        var ids = new StringJoiner(",");
        String fault = null;
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            try {
                String text = column.isUsed() ? query.text(i, wanted.get(i)) : null;
                if (text != null) {
                    cells.add(new TextRow.Cell(column, text, true));
                    charsRead += text.length();
                }
                if (column.isId()) {
                    ids.add(text == null ? "NULL" : text);
                }
            } catch (TaoException e) {
                fault = e.getMessage();
            }
        }
        return new TextRow(++number, ids.toString(), columns, cells, fault);
    }

    @Override
    public List<String> notes() {
        return notes;
    }

    @Override
    public NumberParser.Convention convention() {
        return NumberParser.Convention.POINT;
    }

    @Override
    public boolean isQuery() {
        return true;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    long charsRead() {
        return charsRead;
    }

    /** Reads the first rows, as a sample for {@link ColumnSuggester}. */
    private static List<List<String>> firstRows(SourceQuery query) {
        List<List<String>> rows = new ArrayList<>();
        var sample = new SampleLimit();
        try {
            while (!sample.isFull() && query.next()) {
                List<String> row = IntStream.range(0, query.labels().size())
                        .mapToObj(i -> textOrNothing(query, i))
                        .toList();
                rows.add(row);
                sample.addRow(row.stream().mapToInt(String::length).sum());
            }
            return rows;
        } catch (IOException e) {
            throw TaoException.unavailable(String.valueOf(e.getMessage()));
        }
    }

    private static String textOrNothing(SourceQuery query, int column) {
        try {
            return requireNonNullElse(query.text(column, FieldType.STRING), "");
        } catch (TaoException notText) {
            return "";
        }
    }
}
