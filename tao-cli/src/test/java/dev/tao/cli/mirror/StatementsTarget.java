package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceTable;
import dev.tao.schema.TaoException;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.TextTarget;
import java.util.List;

/** A statement in the binary log. A comment before it changes no verdict, and no text after its start hides what it does. */
public final class StatementsTarget implements TextTarget {
    private static final SourceTable.Name USERS = new SourceTable.Name("app", "users");

    @Override
    public List<String> texts() {
        return List.of(
                "ALTER TABLE `app`.users DROP COLUMN name",
                "/*!40000 create or replace table users (id int) */",
                "SET STATEMENT max_statement_time=1 FOR TRUNCATE users",
                "# why\n-- so\nSAVEPOINT a",
                "/* x */ drop database app",
                "set password for a = 'b'");
    }

    @Override
    public boolean check(String text) {
        List<Boolean> verdicts = Parsing.attempt(text, TaoException.class, () -> verdictsOn(text))
                .orElseThrow();
        Parsing.same(verdicts, verdictsOn("/* note */ -- note\n" + text));
        Parsing.require(!(verdicts.get(0) && verdicts.get(1)), "it is both harmless and a definition");
        var write = new LoggedStatement("other", "UPDATE app.users " + text);
        Parsing.require(!write.isHarmless() && !write.isDefinition() && write.canReach("app"), "it hid a write");
        var truncation = new LoggedStatement("app", "TRUNCATE users " + text);
        Parsing.require(
                truncation.isDefinition() && truncation.concerns(USERS) && truncation.mayChangeLayout(),
                "it hid a truncation");
        return verdicts.get(0) || verdicts.get(1);
    }

    private static List<Boolean> verdictsOn(String sql) {
        var statement = new LoggedStatement("app", sql);
        return List.of(
                statement.isHarmless(),
                statement.isDefinition(),
                statement.concerns(USERS),
                statement.mayChangeLayout());
    }
}
