package dev.tao.cli.flags;

import dev.tao.sql.jdbc.DatabaseUrl;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of the commands that need the application's own database. */
@SuppressWarnings("NullAway.Init")
public final class SourceOptions {
    @Option(
            names = "--jdbc",
            paramLabel = "URL",
            required = true,
            description = "The application's MySQL or MariaDB database.")
    private String jdbc;

    @Mixin
    private MysqlCaOption ca;

    public DatabaseUrl url() {
        return DatabaseUrl.parseAll(List.of(jdbc), ca.file()).get(0);
    }
}
