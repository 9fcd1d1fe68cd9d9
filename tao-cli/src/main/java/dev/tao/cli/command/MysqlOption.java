package dev.tao.cli.command;

import dev.tao.cli.flags.MysqlCaOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of every command that opens the databases itself. */
final class MysqlOption {
    /** One variable holds several URLs with spaces between them; a URL may have commas of its own. */
    static final String BETWEEN_URLS = "\\s+(?=jdbc:)";

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Option(
            names = "--mysql",
            paramLabel = "URL",
            split = BETWEEN_URLS,
            hideParamSyntax = true,
            description = "A JDBC URL, such as jdbc:mysql://db1/tao?user=tao; once for each database.")
    private List<String> urls = new ArrayList<>();

    @Mixin
    @SuppressWarnings("NullAway.Init")
    private MysqlCaOption ca;

    @Nullable
    Path caFile() {
        return ca.file();
    }

    boolean isGiven() {
        return !urls.isEmpty();
    }

    List<String> urls() {
        if (urls.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(), "give --mysql URL once for each database of the cluster");
        }
        return List.copyOf(urls);
    }
}
