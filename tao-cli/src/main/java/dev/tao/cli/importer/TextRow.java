package dev.tao.cli.importer;

import dev.tao.schema.TaoException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of a file, as text under known columns.
 *
 * @param text its first line, for messages
 * @param columns those that it names, with a value or without
 * @param cells those that have a value
 * @param fault why it could not be read
 */
record TextRow(
        long line,
        String text,
        List<Column> columns,
        List<Cell> cells,
        @Nullable String fault) {
    static final String TOO_LONG = "it is longer than " + LineBuffer.ROW_CHARS_MAX + " characters";

    /** @param literal whether it is certainly text and not a marker of null, as when it is quoted */
    record Cell(Column column, String text, boolean literal) {}

    static TextRow bad(long line, String text, String fault) {
        return new TextRow(line, text, List.of(), List.of(), fault);
    }

    /** Formats a line for a message. */
    static String show(long line, String text) {
        return "line " + line + " (" + TaoException.quote(text) + ")";
    }

    int weight() {
        return text.length()
                + cells.stream().mapToInt(cell -> cell.text.length()).sum();
    }
}
