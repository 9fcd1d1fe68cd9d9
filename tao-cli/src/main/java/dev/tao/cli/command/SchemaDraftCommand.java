package dev.tao.cli.command;

import dev.tao.cli.draft.SchemaDraft;
import dev.tao.cli.flags.SourceOptions;
import dev.tao.cli.flags.Subcommand;
import dev.tao.cli.source.SourceSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tao schema draft}. */
@Command(name = "draft", description = "Print a schema file that mirrors a database's tables.")
@SuppressWarnings("NullAway.Init")
final class SchemaDraftCommand extends Subcommand implements Runnable {
    @Mixin
    private SourceOptions source;

    @Override
    public void run() {
        try (SourceSession session = SourceSession.open(source.url())) {
            out().print(SchemaDraft.of(session));
            out().flush();
        }
    }
}
