package dev.tao.cli.draft;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What applications usually mean by the names of one table's columns. */
final class Conventions {
    private static final Pattern CREATED = Pattern.compile(
            "(created|inserted|added|creation|create)(_?(at|on|time|date|unix))?|(date|time)_?(created|added)|ctime|timestamp");
    private static final Pattern UPDATED = Pattern.compile("(updated|modified|last_update)(_?(at|on|time|date|unix))?");
    private static final Pattern DELETED = Pattern.compile(
            "(is_?|soft_|date_)?(deleted|discarded|removed|trashed)(_?(at|on|time|date|unix))?|delete_(time|date|flag)|del(_flag)?");
    private static final Pattern QUESTION = Pattern.compile("(.*_)?(is|has|can)_.*");

    private final SourceTable table;
    private final String prefix;
    private final Map<Column, String> words = new HashMap<>();

    Conventions(SourceTable table) {
        this.table = table;
        table.columns().forEach(column -> words.put(column, Words.snakeCase(column.name())));
        this.prefix = Words.sharedPrefix(List.copyOf(words.values()));
    }

    /** Whether all of the columns start with one word, such as {@code post_}. */
    boolean hasPrefix() {
        return !prefix.isEmpty();
    }

    /** Returns a column's name in snake case, without that prefix. */
    String wordsOf(Column column) {
        return requireNonNull(words.get(column)).substring(prefix.length());
    }

    Optional<Column> creationTime() {
        return table.columns().stream()
                .filter(column -> isTime(column) && marksCreation(column))
                .findFirst();
    }

    /** Whether a column only says when its row was made, changed or deleted. */
    boolean isTimestamp(Column column) {
        return marksCreation(column) || UPDATED.matcher(wordsOf(column)).matches() || marksDeletion(column);
    }

    /** A date that is NOT NULL does not count, since a live row then has some date of the application's choice. */
    boolean marksDeletion(Column column) {
        return DELETED.matcher(wordsOf(column)).matches()
                && !mayBeCount(column)
                && (column.isDate()
                        ? column.isNullable()
                        : column.isInteger() || column.dataType().equals("bit"));
    }

    /** A TINYINT(1) can hold 2, and often does, so the name must say that the answer is yes or no. */
    boolean isFlag(Column column) {
        return column.declaration().startsWith("tinyint(1)")
                && (QUESTION.matcher(wordsOf(column)).matches() || marksDeletion(column));
    }

    private boolean marksCreation(Column column) {
        return CREATED.matcher(wordsOf(column)).matches() && !mayBeCount(column);
    }

    /** As in a table of the lines that commits added and removed. */
    private boolean mayBeCount(Column column) {
        return column.isInteger()
                && !column.dataType().equals("tinyint")
                && wordsOf(column).matches("added|inserted|deleted|removed|discarded|trashed");
    }

    private static boolean isTime(Column column) {
        return column.isDate() || Set.of("int", "bigint").contains(column.dataType());
    }
}
