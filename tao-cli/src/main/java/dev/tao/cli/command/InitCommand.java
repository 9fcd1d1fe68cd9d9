package dev.tao.cli.command;

import dev.tao.cli.flags.Subcommand;
import dev.tao.protocol.Cluster;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao init}. */
@Command(
        name = "init",
        description = "Create or migrate the tables. Safe to run again; a new URL adds an empty database.")
@SuppressWarnings("NullAway.Init")
public final class InitCommand extends Subcommand implements Runnable {
    @Mixin
    private MysqlOption mysql;

    @Mixin
    private LossyOption lossy;

    @Option(names = "--schema", paramLabel = "FILE", description = "The schema file; needed except with --as-copy.")
    private @Nullable Path schemaFile;

    @Option(names = "--keep-schema", description = "Only warn if the file differs from the cluster's schema.")
    private boolean keepSchema;

    @Option(
            names = "--as-copy",
            description = "Give restored databases a new identity and secret, so that they are another cluster.")
    private boolean asCopy;

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "How many shards, fixed for good (default: " + Cluster.DEFAULT_SHARDS + ").")
    private @Nullable Integer shards;

    @Override
    public void run() {
        List<String> urls = mysql.urls();
        if (asCopy) {
            initAsCopy(urls);
        } else if (schemaFile == null) {
            throw usageError("Missing required option: '--schema=FILE'");
        } else {
            setUp(urls, schemaFile);
        }
    }

    private void initAsCopy(List<String> urls) {
        // Only the command line is checked, since a variable or a file may set these for other commands.
        for (String flag : List.of("--schema", "--shards")) {
            if (isTyped(flag)) {
                throw usageError("a copy keeps its schema and its shards; leave out " + flag);
            }
        }
        JdbcDatabases.initAsCopy(urls, mysql.caFile());
        out().println("The copy is now a cluster of its own, with a new identity and secret.");
    }

    private void setUp(List<String> urls, Path file) {
        Schema schema = SchemaFile.read(file);
        JdbcDatabases.Initialized result = JdbcDatabases.init(
                urls,
                mysql.caFile(),
                schema,
                shards == null ? OptionalInt.empty() : OptionalInt.of(shards),
                lossy.isAccepted());
        boolean sameSchema = schema.declaresSameAs(result.cluster().schema());
        PrintWriter out = out();
        result.migratedFrom()
                .ifPresent(format ->
                        out.printf("Migrated the tables from format %d to format %d.%n", format, JdbcDatabases.FORMAT));
        if (result.created()) {
            out.printf(
                    "Created a cluster of %d shards in %d database%s.%n",
                    result.cluster().shardCount(), urls.size(), urls.size() == 1 ? "" : "s");
        } else if (!result.addedDatabases().isEmpty()) {
            out.printf(
                    "Added %s, with no shards. Restart every node with the new URL, and then run tao shard rebalance.%n",
                    String.join(" and ", result.addedDatabases()));
        } else if (sameSchema) {
            out.println("The cluster is up to date.");
        }
        if (!sameSchema) {
            result.cluster().schema().calledOff().values().forEach(err()::println);
            String difference = file
                    + " differs from the cluster's schema, which was left as it is; to change it, run tao schema apply "
                    + file + " while the cluster is up";
            if (!keepSchema) {
                throw TaoException.invalid(difference);
            }
            err().println(difference + ".");
        }
    }
}
