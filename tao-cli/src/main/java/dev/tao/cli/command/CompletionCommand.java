package dev.tao.cli.command;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code tao completion}. */
@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh. Use it as: source <(tao completion)")
@SuppressWarnings("NullAway.Init")
public final class CompletionCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Override
    public void run() {
        command.commandLine()
                .getOut()
                .println(AutoComplete.bash("tao", command.root().commandLine()));
    }
}
