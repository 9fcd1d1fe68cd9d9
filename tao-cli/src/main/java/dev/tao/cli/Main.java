package dev.tao.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tao.cli.command.CheckCommand;
import dev.tao.cli.command.CompletionCommand;
import dev.tao.cli.command.DevCommand;
import dev.tao.cli.command.FlagDefaults;
import dev.tao.cli.command.FollowerCommand;
import dev.tao.cli.command.InitCommand;
import dev.tao.cli.command.LeaderCommand;
import dev.tao.cli.command.Logging;
import dev.tao.cli.command.PurgeCommand;
import dev.tao.cli.command.RecoverCommand;
import dev.tao.cli.command.SchemaCommand;
import dev.tao.cli.command.ShardCommand;
import dev.tao.cli.command.StatusCommand;
import dev.tao.cli.exporter.ExportCommand;
import dev.tao.cli.exporter.StandardOutput;
import dev.tao.cli.importer.ImportCommand;
import dev.tao.cli.loadtest.LoadtestCommand;
import dev.tao.cli.mirror.MirrorCommand;
import dev.tao.schema.TaoException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.security.Security;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code tao} command. Exit codes: 0 done, 1 failed, 2 wrong usage. */
@Command(
        name = "tao",
        description = "A graph cache tier over sharded MySQL.",
        footer = "%nEvery flag is also a variable (--http-port is TAO_HTTP_PORT) and a key in --config.",
        subcommands = {
            DevCommand.class,
            InitCommand.class,
            LeaderCommand.class,
            FollowerCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            MirrorCommand.class,
            CheckCommand.class,
            StatusCommand.class,
            SchemaCommand.class,
            ShardCommand.class,
            RecoverCommand.class,
            PurgeCommand.class,
            LoadtestCommand.class,
            CompletionCommand.class
        })
public final class Main {
    /** From the first argument that may hold a password or a token to the end of the line. */
    private static final Pattern URL = Pattern.compile("(?i)(jdbc:|\\w+://|password|token(?==)).*");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "A YAML file of flags, such as \"port: 7071\".")
    @Nullable
    Path config;

    public static void main(String[] args) {
        Logging.useText();
        // After a failover by DNS, Java's default of 30 s would let a node take the old primary for current that long.
        Security.setProperty("networkaddress.cache.ttl", "1");
        // Two debugging aids that every request would pay for. Either can be turned back on in TAO_JAVA_OPTS.
        System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
        System.getProperties().putIfAbsent("vertx.disableContextTimings", "true");
        System.exit(run(
                System.getenv(),
                new StandardOutput(),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                args));
    }

    public static int run(Map<String, String> environment, PrintWriter out, PrintWriter err, String... args) {
        var main = new Main();
        var command = new CommandLine(main);
        command.getCommandSpec()
                .version("tao "
                        + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)"));
        return command.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setDefaultValueProvider(new FlagDefaults(command, environment, () -> Optional.ofNullable(main.config)))
                .setParameterExceptionHandler((usageError, given) -> reportUsage(usageError))
                .setExecutionExceptionHandler((failure, failed, parsed) -> {
                    if (!(failure instanceof TaoException)) {
                        throw failure;
                    }
                    err.println("tao: " + failure.getMessage());
                    return CommandLine.ExitCode.SOFTWARE;
                })
                .execute(args);
    }

    private static int reportUsage(ParameterException usageError) {
        CommandLine command = usageError.getCommandLine();
        PrintWriter err = command.getErr();
        String message = usageError instanceof UnmatchedArgumentException unmatched
                ? describe(unmatched)
                : URL.matcher(String.valueOf(usageError.getMessage())).replaceAll("(the rest is not shown)");
        if (message.startsWith("Missing required subcommand")) {
            command.usage(err);
        } else {
            err.println("tao: " + message + "; see " + command.getCommandSpec().qualifiedName() + " --help");
            UnmatchedArgumentException.printSuggestions(usageError, err);
        }
        return CommandLine.ExitCode.USAGE;
    }

    /** Shows only the name of a flag or a command, since any other unmatched argument may be a token. */
    private static String describe(UnmatchedArgumentException usageError) {
        String first = usageError.getUnmatched().get(0);
        if (first.matches("--?[\\w-]+(=.*)?")) {
            return "Unknown option: '" + first.replaceFirst("=.*", "") + "'";
        }
        return usageError.getCommandLine().getSubcommands().isEmpty() || !first.matches("[a-z-]{1,20}")
                ? "there is an argument too many; give each value a flag of its own"
                : "Unknown command: '" + first + "'";
    }
}
