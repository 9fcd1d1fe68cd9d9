package dev.tao.cli.draft;

import dev.tao.cli.source.SourceCatalog;
import dev.tao.cli.source.SourceSession;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** Drafts a schema file for a database's tables. The same database gives the same text. */
public final class SchemaDraft {
    private static final int REASONS_SHOWN = 10;

    private SchemaDraft() {}

    /** Returns the text of the file. Fails with {@code invalid_request} if no table can be mapped. */
    public static String of(SourceSession session) {
        if (!session.isMysql()) {
            throw TaoException.invalid(
                    session.url()
                            + " is a SQLite file, and a draft is for mirroring MySQL or MariaDB; tao import --jdbc copies it once");
        }
        var inventory = new Inventory(new SourceCatalog(session));
        Draft draft = new Drafter(inventory, new ColumnRanges(session)).draft(notesOn(session));
        if (draft.objects().isEmpty()) {
            throw nothingToMap(session, draft.leftOut());
        }
        return DraftFile.of(draft);
    }

    private static List<String> notesOn(SourceSession session) {
        List<String> notes = new ArrayList<>(List.of(
                "Drafted from the database " + YamlText.of(session.database())
                        + ". Settle names and types before you store it, and take out what you will not read.",
                "Secrets, and refs with no foreign key, are known only by their names. Check that no field holds a secret.",
                "A time is kept to the millisecond. A TINYINT(1) is an int unless its name asks yes or no."));
        if (!session.isInUtc()) {
            notes.add(
                    "The server's time zone is not UTC, so the mirror needs --time-zone for DATETIME and DATE columns.");
        }
        return notes;
    }

    private static TaoException nothingToMap(SourceSession session, SortedMap<String, String> leftOut) {
        if (leftOut.isEmpty()) {
            return TaoException.invalid(
                    session.url()
                            + " has no table that the account may read; name the application's database in the URL, and GRANT SELECT on it");
        }
        return TaoException.invalid("no table of " + session.url() + " can be mirrored:"
                + leftOut.entrySet().stream()
                        .limit(REASONS_SHOWN)
                        .map(table -> "\n- " + YamlText.of(table.getKey()) + ": " + table.getValue())
                        .collect(Collectors.joining())
                + (leftOut.size() > REASONS_SHOWN ? "\n- and " + (leftOut.size() - REASONS_SHOWN) + " more" : ""));
    }
}
