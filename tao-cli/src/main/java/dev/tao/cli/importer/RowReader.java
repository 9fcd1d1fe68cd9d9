package dev.tao.cli.importer;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file or a query whose columns are known, row by row. */
interface RowReader {
    /** Returns the next row, or null at the end. */
    @Nullable
    TextRow next() throws IOException;

    /** Returns what was inferred about the layout, for the user to check. */
    List<String> notes();

    /** Returns the decimal mark that the format implies. */
    NumberParser.Convention convention();

    default boolean isQuery() {
        return false;
    }

    /** The columns that the source has. With JSON, more may turn up as it is read. */
    Collection<Column> columns();

    /** Throws an {@link Ambiguity} if the row's text may be escaped, or a marker of a null. */
    default void checkPlain(TextRow row) {}

    /** Returns whether no header was found, in which case a bad first row may really be one. */
    default boolean lacksHeader() {
        return false;
    }

    /** Whether the rows are in the HTTP API's own shape, whose times are milliseconds however small. */
    default boolean isApiShape() {
        return false;
    }
}
