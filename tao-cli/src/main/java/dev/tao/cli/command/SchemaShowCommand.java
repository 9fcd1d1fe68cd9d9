package dev.tao.cli.command;

import dev.tao.cli.flags.ServerOption;
import dev.tao.client.internal.admin.Admin;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code tao schema show}. */
@Command(name = "show", description = "Print the stored schema as a schema file.")
@SuppressWarnings("NullAway.Init")
final class SchemaShowCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ServerOption server;

    @Override
    public void run() {
        try (Admin admin = server.admin()) {
            Schema schema = admin.schema();
            PrintWriter out = command.commandLine().getOut();
            out.printf("# Version %d%n", schema.version());
            schema.filling()
                    .forEach(type -> out.printf(
                            "# %s is still being filled, and cannot be used yet%n",
                            schema.type(type).name()));
            out.print(SchemaFile.format(schema));
            out.flush();
        }
    }
}
