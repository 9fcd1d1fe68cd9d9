package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.internal.admin.Admin;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

/** {@code tao schema show}. */
@Command(name = "show", description = "Print the stored schema as a schema file.")
final class SchemaShowCommand extends ClientSubcommand implements Runnable {
    @Override
    public void run() {
        try (Admin admin = server.admin()) {
            Schema schema = admin.schema();
            PrintWriter out = out();
            out.printf("# Version %d%n", schema.version());
            SchemaNotes.of(schema).stream().flatMap(String::lines).forEach(line -> out.println("# " + line));
            out.print(SchemaFile.format(schema));
            out.flush();
        }
    }
}
