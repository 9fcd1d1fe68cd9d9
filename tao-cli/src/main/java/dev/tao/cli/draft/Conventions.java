package dev.tao.cli.draft;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What applications usually mean by a column's name. */
final class Conventions {
    private static final Pattern CREATED = Pattern.compile(
            "(created|inserted|added|creation|create)(_?(at|on|time|date|unix))?|(date|time)_?(created|added)|ctime|timestamp");
    private static final Pattern UPDATED = Pattern.compile("(updated|modified|last_update)(_?(at|on|time|date|unix))?");
    private static final Pattern DELETED = Pattern.compile(
            "(is_?|soft_|date_)?(deleted|discarded|removed|trashed)(_?(at|on|time|date|unix))?|delete_(time|date|flag)|del(_flag)?");
    private static final Pattern QUESTION = Pattern.compile("(.*_)?(is|has|can)_.*");

    private Conventions() {}

    /** Returns a column's name in snake case, without a prefix such as {@code post_} that all of its table's columns have. */
    static String wordsOf(SourceTable table, Column column) {
        return Words.snakeCase(column.name()).substring(prefixOf(table).length());
    }

    static String prefixOf(SourceTable table) {
        return Words.sharedPrefix(table.columns().stream()
                .map(column -> Words.snakeCase(column.name()))
                .toList());
    }

    static Optional<Column> creationTime(SourceTable table) {
        return table.columns().stream()
                .filter(column -> isTime(column) && marksCreation(table, column))
                .findFirst();
    }

    /** Whether a column only says when its row was made, changed or deleted. */
    static boolean isTimestamp(SourceTable table, Column column) {
        return marksCreation(table, column)
                || UPDATED.matcher(wordsOf(table, column)).matches()
                || marksDeletion(table, column);
    }

    /** A date that is NOT NULL does not count, since a live row then has some date of the application's choice. */
    static boolean marksDeletion(SourceTable table, Column column) {
        return DELETED.matcher(wordsOf(table, column)).matches()
                && !mayBeCount(table, column)
                && (column.isDate()
                        ? column.isNullable()
                        : column.isInteger() || column.dataType().equals("bit"));
    }

    /** A TINYINT(1) can hold 2, and often does, so the name must say that the answer is yes or no. */
    static boolean isFlag(SourceTable table, Column column) {
        return column.declaration().startsWith("tinyint(1)")
                && (QUESTION.matcher(wordsOf(table, column)).matches() || marksDeletion(table, column));
    }

    private static boolean marksCreation(SourceTable table, Column column) {
        return CREATED.matcher(wordsOf(table, column)).matches() && !mayBeCount(table, column);
    }

    /** As in a table of the lines that commits added and removed. */
    private static boolean mayBeCount(SourceTable table, Column column) {
        return column.isInteger()
                && !column.dataType().equals("tinyint")
                && wordsOf(table, column).matches("added|inserted|deleted|removed|discarded|trashed");
    }

    private static boolean isTime(Column column) {
        return column.isDate() || Set.of("int", "bigint").contains(column.dataType());
    }
}
