package dev.tao.server.cli;

import dev.tao.schema.Cluster;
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
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code tao init}. */
@Command(
        name = "init",
        description = "Create or migrate the tables. Safe to run again; a new URL adds an empty database.")
@SuppressWarnings("NullAway.Init")
public final class InitCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private MysqlOption mysql;

    @Option(names = "--schema", paramLabel = "FILE", required = true, description = "The schema file.")
    private Path schemaFile;

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "How many shards, fixed for good (default: " + Cluster.DEFAULT_SHARDS + ").")
    private @Nullable Integer shards;

    @Override
    public void run() {
        List<String> urls = mysql.urls();
        Schema schema = SchemaFile.read(schemaFile);
        JdbcDatabases.Initialized result =
                JdbcDatabases.init(urls, schema, shards == null ? OptionalInt.empty() : OptionalInt.of(shards));
        PrintWriter out = command.commandLine().getOut();
        if (result.created()) {
            out.printf(
                    "Created a cluster of %d shards in %d database%s.%n",
                    result.cluster().shardCount(), urls.size(), urls.size() == 1 ? "" : "s");
        } else if (!result.addedDatabases().isEmpty()) {
            out.printf(
                    "Added %s, with no shards. Restart every node with the new URL, and then run tao shard rebalance.%n",
                    String.join(" and ", result.addedDatabases()));
        } else if (schema.declaresSameAs(result.cluster().schema())) {
            out.println("The cluster is up to date.");
        }
        if (!schema.declaresSameAs(result.cluster().schema())) {
            throw TaoException.invalid(schemaFile
                    + " differs from the cluster's schema, which was left as it is; to change it, run tao schema apply "
                    + schemaFile + " while the cluster is up");
        }
    }
}
