package dev.tao.server.importer;

import dev.tao.client.Tao;
import dev.tao.loadtest.run.Terminal;
import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import dev.tao.server.cli.ServerOption;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tao import}. */
@Command(
        name = "import",
        description = "Load edges or objects from CSV, TSV or JSON Lines. Safe to stop and run again.",
        subcommands = {ImportCommand.OfAssocs.class, ImportCommand.OfObjects.class})
public final class ImportCommand {
    /** Long enough to ride out an overloaded cluster or a change of leader. */
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    @SuppressWarnings("NullAway.Init") // picocli sets the fields.
    abstract static class OfFile implements Callable<Integer> {
        @Spec
        CommandSpec spec;

        @Parameters(index = "1", paramLabel = "FILE", description = "The file, gzipped or not; - is standard input.")
        String file;

        @Mixin
        ReadOptions options = new ReadOptions();

        @Mixin
        ServerOption server = new ServerOption();

        abstract Type typeIn(Schema schema);

        @Override
        public Integer call() throws IOException, InterruptedException {
            try (Input input = Input.open(file);
                    Tao tao = Tao.connect(List.of(server.address()), DEADLINE)) {
                var importer = new Importer(
                        tao,
                        server.address(),
                        spec.commandLine().getOut(),
                        spec.commandLine().getErr());
                return importer.run(typeIn(tao.schema()), input, options, Terminal.isOnStderr()) ? 0 : 1;
            }
        }
    }

    @Command(name = "assocs", description = "Load edges of one type, with their inverses.")
    static final class OfAssocs extends OfFile {
        @Parameters(index = "0", paramLabel = "ATYPE", description = "An association type of the schema.")
        String atype = "";

        @Override
        Type typeIn(Schema schema) {
            return schema.assocType(atype);
        }
    }

    @Command(name = "objects", description = "Load objects of one type, under the ids that the file gives.")
    static final class OfObjects extends OfFile {
        @Parameters(index = "0", paramLabel = "TYPE", description = "An object type of the schema.")
        String type = "";

        @Override
        Type typeIn(Schema schema) {
            return schema.objectType(type);
        }
    }
}
