package dev.tao.cli.importer;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.cli.flags.MysqlCaOption;
import dev.tao.client.Tao;
import dev.tao.loadtest.run.Terminal;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tao import}. */
@Command(
        name = "import",
        description = "Load edges or objects from CSV, TSV, JSON Lines or a live database. Run it again to resume.",
        subcommands = {ImportCommand.OfAssocs.class, ImportCommand.OfObjects.class})
public final class ImportCommand {
    private static final Pattern URL = Pattern.compile("(?i)jdbc:|\\w+://");

    abstract static class OfType extends ClientSubcommand implements Callable<Integer> {
        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "FILE",
                description = "The file, gzipped or not; - is standard input.")
        @Nullable
        String file;

        @Option(
                names = "--jdbc",
                paramLabel = "URL",
                description = "Read from this MySQL, MariaDB or SQLite database, in place of FILE.")
        @Nullable
        String jdbc;

        @Option(names = "--query", paramLabel = "SQL", description = "With --jdbc: the SELECT that gives the rows.")
        @Nullable
        String query;

        @Mixin
        MysqlCaOption ca = new MysqlCaOption();

        @Mixin
        WriteOptions options = new WriteOptions();

        @Mixin
        ReadOptions readOptions = new ReadOptions();

        abstract Type typeIn(Schema schema);

        @Override
        public Integer call() throws IOException, InterruptedException {
            options.check(spec.commandLine());
            if (readOptions.isMysql() ? readOptions.nullText != null : readOptions.blobs != null) {
                throw usageError("--blobs needs --escapes mysql, and --null does not go with it");
            }
            try (ImportSource source = source()) {
                try {
                    return run(source);
                } catch (Ambiguity e) {
                    throw TaoException.invalid(
                            CommandSuggester.commands(e, spec, !source.isFile() && !source.isLive()));
                }
            }
        }

        private int run(ImportSource source) throws InterruptedException {
            try (var stored = new StoredRows(server.endpoint())) {
                Schema schema = stored.schema();
                ImportTarget target = options.targetOf(schema, typeIn(schema));
                var importer = new Importer(server.endpoint(), source, readOptions, options, out(), err());
                if (options.verify) {
                    return importer.verify(stored, target, Terminal.isOnStderr()) ? 0 : 1;
                }
                try (Tao tao = server.endpoint().client(WriteWindow.DEADLINE)) {
                    return importer.write(tao, stored, target, Terminal.isOnStderr()) ? 0 : 1;
                }
            }
        }

        /** A FILE wins over a --jdbc that comes from the environment. */
        private ImportSource source() throws IOException {
            // It may hold a password, so it is not shown.
            if (file != null && URL.matcher(file).lookingAt()) {
                throw usageError("FILE is a URL; give a database as --jdbc URL, with --query");
            }
            if (file != null && !isTyped("--jdbc") && !isTyped("--query")) {
                return TextInput.open(file);
            }
            if (file != null || jdbc == null || query == null) {
                throw usageError("give either a FILE, or both --jdbc and --query");
            }
            return new QuerySource(jdbc, ca.file(), query);
        }
    }

    @Command(name = "assocs", description = "Load edges of one type, with their inverses.")
    static final class OfAssocs extends OfType {
        @Parameters(index = "0", paramLabel = "ATYPE", description = "An association type of the schema.")
        String atype = "";

        @Override
        Type typeIn(Schema schema) {
            return schema.assocType(atype);
        }
    }

    @Command(name = "objects", description = "Load objects of one type, under the ids that the source gives.")
    static final class OfObjects extends OfType {
        @Parameters(index = "0", paramLabel = "TYPE", description = "An object type of the schema.")
        String type = "";

        @Override
        Type typeIn(Schema schema) {
            return schema.objectType(type);
        }
    }
}
