package dev.tao.cli.draft;

import dev.tao.cli.source.SourceSession;
import dev.tao.schema.TaoException;

/** Drafts a schema file for a database's tables. */
public final class SchemaDraft {
    private SchemaDraft() {}

    /** Returns the text of the file. */
    @SuppressWarnings("DoNotCallSuggester")
    public static String of(SourceSession session) {
        throw TaoException.invalid("a schema cannot be drafted yet; give --schema");
    }
}
