package dev.tao.server.importer;

import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import dev.tao.server.source.SourceQuery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The rows of a query, whose labels are read as a header is. */
final class QueryRows implements Rows {
    private final SourceQuery query;
    private final List<Column> columns;
    private final List<FieldType> wanted;
    private final List<String> notes = new ArrayList<>();
    private long number;
    private long charsRead;

    QueryRows(SourceQuery query, ColumnNames names, ReadOptions options) {
        this.query = query;
        List<String> labels = query.labels();
        String shown = TaoException.quote(String.join(",", labels));
        this.columns = options.columns.isEmpty()
                ? names.ofHeader(labels, i -> false, true, "the query's result " + shown)
                : names.given(options.columns);
        if (columns.size() != labels.size()) {
            throw TaoException.invalid("--columns must name each of the query's %d columns, in this order: %s"
                    .formatted(labels.size(), shown));
        }
        this.wanted = columns.stream()
                .map(column -> switch (column.role()) {
                    case FIELD -> names.type().field(column.name()).type();
                    case TYPE -> FieldType.STRING;
                    default -> FieldType.INT;
                })
                .toList();
        notes.add("columns " + Column.join(columns) + ", from the query's " + shown);
        int time = columns.indexOf(Column.TIME);
        if (time >= 0 && options.timeZone == null && query.mayBeLocalTime(time)) {
            notes.add("the source's time zone is not UTC; if it wrote " + TaoException.quote(labels.get(time))
                    + " in local time, give --time-zone");
        }
    }

    @Override
    public @Nullable Row next() throws IOException {
        if (!query.next()) {
            return null;
        }
        List<Row.Cell> cells = new ArrayList<>(columns.size());
        // A row's number does not find it in a table, so its ids stand for its text.
        var ids = new StringJoiner(",");
        String fault = null;
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            try {
                String text = column.isUsed() ? query.text(i, wanted.get(i)) : null;
                if (text != null) {
                    cells.add(new Row.Cell(column, text));
                    charsRead += text.length();
                }
                if (column.isId()) {
                    ids.add(text == null ? "NULL" : text);
                }
            } catch (TaoException e) {
                fault = e.getMessage();
            }
        }
        return new Row(++number, ids.toString(), cells, fault);
    }

    @Override
    public List<String> notes() {
        return notes;
    }

    @Override
    public Numbers.Convention convention() {
        return Numbers.Convention.POINT;
    }

    @Override
    public boolean isQuery() {
        return true;
    }

    long charsRead() {
        return charsRead;
    }
}
