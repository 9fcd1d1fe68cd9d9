package dev.tao.cli.exporter;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.IOException;
import java.io.Writer;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tao export}. */
@Command(
        name = "export",
        description = "Write every edge or object of one type to standard output, each shard at one stamp.",
        subcommands = {ExportCommand.OfAssocs.class, ExportCommand.OfObjects.class})
public final class ExportCommand {
    abstract static class OfType extends ClientSubcommand implements Callable<Integer> {
        @Option(
                names = "--format",
                paramLabel = "jsonl|csv",
                description = "jsonl (the default) reads back unchanged; csv is safe to open in a spreadsheet.")
        String format = "jsonl";

        @Option(names = "--shard", paramLabel = "N", description = "Only this shard, counting from 0.")
        @Nullable
        Integer onlyShard;

        @Option(
                names = "--with-version",
                description = "Give csv a column of versions, for tao import --if-version. jsonl always has them.")
        boolean withVersion;

        abstract Type typeIn(Schema schema);

        @Override
        public Integer call() throws IOException {
            if (!Set.of("jsonl", "csv").contains(format)) {
                throw usageError("--format is jsonl or csv, not " + TaoException.quote(format));
            }
            try (var stored = new StoredRows(server.endpoint())) {
                Schema schema = stored.schema();
                Type type = typeIn(schema);
                schema.requireSupported(type.number());
                if (schema.lists().contains(type)) {
                    schema.requireFilled(type.number());
                }
                int[] shards = shards(stored.cluster().shardCount());
                Writer out = StandardOutput.strict(out());
                RowWriter writer =
                        format.equals("csv") ? new CsvWriter(type, withVersion, out) : new JsonLinesWriter(type, out);
                long rows = 0;
                for (int shard : shards) {
                    rows += export(stored, shard, type, writer);
                }
                err().println(type.name() + ": " + rows + " exported");
            } catch (IOException e) {
                // A reader such as head closes the pipe when it has read enough, which is not an error.
                if (!StandardOutput.isClosedPipe(e)) {
                    throw TaoException.invalid("the export is incomplete, as standard output failed (" + e.getMessage()
                            + "); send it somewhere that has room");
                }
            }
            return 0;
        }

        private int[] shards(int count) {
            if (onlyShard == null) {
                return IntStream.range(0, count).toArray();
            }
            if (onlyShard < 0 || onlyShard >= count) {
                throw TaoException.invalid(
                        "there is no shard " + onlyShard + "; give --shard from 0 to " + (count - 1));
            }
            return new int[] {onlyShard};
        }

        private static long export(StoredRows stored, int shard, Type type, RowWriter writer) throws IOException {
            var copy = new ShardSnapshot(
                    shard, type, after -> stored.page(shard, type, after), stamp -> stored.log(shard, stamp));
            try {
                long rows = copy.copyTo(row -> writer.write(row.key(), row.row()));
                writer.flush();
                return rows;
            } catch (TaoException e) {
                throw new TaoException(
                        e.code(),
                        "the export is incomplete, as it stopped at shard " + shard + ": " + e.getMessage(),
                        e);
            }
        }
    }

    @Command(name = "assocs", description = "Write the edges of one type, or the entries of a list.")
    static final class OfAssocs extends OfType {
        @Parameters(paramLabel = "ATYPE", description = "An association type or a list of the schema.")
        String atype = "";

        @Override
        Type typeIn(Schema schema) {
            return schema.assocType(atype);
        }
    }

    @Command(name = "objects", description = "Write the objects of one type.")
    static final class OfObjects extends OfType {
        @Parameters(paramLabel = "TYPE", description = "An object type of the schema.")
        String type = "";

        @Override
        Type typeIn(Schema schema) {
            return schema.objectType(type);
        }
    }
}
