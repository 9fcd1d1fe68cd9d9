package dev.tao.cli.command;

import picocli.CommandLine.Option;

/** The flag of the commands that can create a cluster. */
final class LossyOption {
    @Option(
            names = "--accept-lossy-mysql",
            description = "Create a cluster although MySQL is set to lose commits in a crash.")
    private boolean accepted;

    boolean isAccepted() {
        return accepted;
    }
}
