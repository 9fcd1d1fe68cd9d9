package dev.tao.cli.command;

import dev.tao.cli.draft.SchemaDraft;
import dev.tao.cli.flags.MysqlCaOption;
import dev.tao.cli.flags.Subcommand;
import dev.tao.cli.source.SourceSession;
import dev.tao.sql.jdbc.DatabaseUrl;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao schema draft}. */
@Command(name = "draft", description = "Print a schema file that mirrors a database's tables.")
@SuppressWarnings("NullAway.Init")
final class SchemaDraftCommand extends Subcommand implements Runnable {
    @Option(
            names = "--jdbc",
            paramLabel = "URL",
            required = true,
            description = "The application's MySQL or MariaDB database.")
    private String jdbc;

    @Mixin
    private MysqlCaOption ca;

    @Override
    public void run() {
        try (SourceSession session = SourceSession.open(
                DatabaseUrl.parseAll(List.of(jdbc), ca.file()).get(0))) {
            out().print(SchemaDraft.of(session));
            out().flush();
        }
    }
}
