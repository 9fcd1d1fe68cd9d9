package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceTable.Name;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement in the binary log, judged by its words alone. Nothing is parsed, so a word in a comment or a string counts too,
 * and every doubt ends in a copy.
 */
final class LoggedStatement {
    /** The first two words, past MariaDB's SET STATEMENT and any comments. The server runs what is in a comment that starts with "!". */
    private static final Pattern VERB = Pattern.compile(
            "(?s)(?:\\s++|/\\*M?!\\d*+|/\\*.*?\\*/|(?:#|--)[^\\n]*+|set\\s+statement\\b.*?\\bfor\\b)*+(\\w++)\\s*+(\\w*+)");

    private static final Set<String> HARMLESS = Set.of(
            "savepoint",
            "rollback",
            "release",
            "xa",
            "grant",
            "revoke",
            "flush",
            "analyze",
            "optimize",
            "set password",
            "set default");
    private static final Set<String> DEFINITIONS = Set.of("create", "alter", "drop", "rename", "truncate", "repair");

    /** With one of these, an ALTER TABLE can change the rows whatever columns it names. */
    private static final List<String> CHANGE_ROWS =
            List.of("partition", "tablespace", "rename", "ignore", "convert", "engine", "versioning");

    private static final List<String> CHANGE_COLUMNS = List.of("modify", "change", "drop");
    private static final List<String> PLACE_COLUMNS = List.of("first", "after");

    private final String database;
    private final String text;
    private final String verb;
    private final String start;

    LoggedStatement(String database, String sql) {
        this.database = database.toLowerCase(Locale.ROOT);
        this.text = sql.toLowerCase(Locale.ROOT);
        Matcher words = VERB.matcher(text);
        boolean found = words.lookingAt();
        this.verb = found ? words.group(1) : "";
        this.start = found ? verb + " " + words.group(2) : "";
    }

    boolean isHarmless() {
        return HARMLESS.contains(verb) || HARMLESS.contains(start);
    }

    /** Any other statement writes rows, and through a trigger or a view it can write those of a table that it does not name. */
    boolean isDefinition() {
        return DEFINITIONS.contains(verb);
    }

    /** Whether it can name a table of a database. */
    boolean canReach(String otherDatabase) {
        return database.equals(otherDatabase) || mentions(otherDatabase);
    }

    /** Whether it may be a definition of a table, or of the database that holds it. */
    boolean concerns(Name table) {
        boolean isOfDatabase =
                !verb.equals("alter") && (mentions("database") || mentions("schema")) && mentions(table.database());
        return isOfDatabase || (canReach(table.database()) && mentions(table.table()));
    }

    /** Whether a definition of a table may have changed what is mirrored of it. Adding a column or an index does not. */
    boolean mayChangeRowsOf(MirroredTable table) {
        if (!isAlteration()) {
            return !onlyRefersToTables();
        }
        return mentionsAny(CHANGE_ROWS)
                || (mentionsAny(CHANGE_COLUMNS)
                        && (mentions("primary")
                                || table.columns()
                                        .anyMatch(column -> column.isGenerated()
                                                || mentions(column.name().toLowerCase(Locale.ROOT)))));
    }

    /** Whether earlier events of a table cannot be read by its definition as it is after this one. */
    boolean mayChangeLayout() {
        return isAlteration()
                ? mentionsAny(CHANGE_ROWS) || mentionsAny(CHANGE_COLUMNS) || mentionsAny(PLACE_COLUMNS)
                : !onlyRefersToTables();
    }

    private boolean isAlteration() {
        return start.equals("alter table");
    }

    /** A new table, index, view or trigger changes no table that exists. One that is created under a mirrored name was dropped before. */
    private boolean onlyRefersToTables() {
        return (verb.equals("create") && !(start.equals("create or") && mentions("table")))
                || Set.of("drop index", "drop trigger", "drop view").contains(start);
    }

    private boolean mentionsAny(List<String> words) {
        return words.stream().anyMatch(this::mentions);
    }

    /** The statement's encoding is its client's, and a quote in a name is doubled, so only a plain name can be looked for. */
    private boolean mentions(String name) {
        if (!name.chars().allMatch(c -> c < 128 && c != '`' && c != '"')) {
            return text.chars().anyMatch(c -> c >= 128 || c == '`' || c == '"');
        }
        for (int at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
            if (!isInWord(at - 1) && !isInWord(at + name.length())) {
                return true;
            }
        }
        return false;
    }

    private boolean isInWord(int index) {
        return index >= 0
                && index < text.length()
                && (Character.isLetterOrDigit(text.charAt(index)) || text.charAt(index) == '_');
    }
}
