package dev.tao.cli.flags;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag of every command that connects to MySQL. */
public final class MysqlCaOption {
    @Option(
            names = "--mysql-ca",
            paramLabel = "FILE",
            description = "The authorities that sign MySQL's certificates, in PEM (default: those that Java trusts).")
    private @Nullable Path file;

    public @Nullable Path file() {
        return file;
    }
}
