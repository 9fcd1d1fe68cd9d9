package dev.tao.cli.command;

import dev.tao.cli.flags.Subcommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code tao completion}. */
@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh. Use it as: source <(tao completion)")
public final class CompletionCommand extends Subcommand implements Runnable {
    @Override
    public void run() {
        out().println(AutoComplete.bash("tao", spec.root().commandLine()));
    }
}
