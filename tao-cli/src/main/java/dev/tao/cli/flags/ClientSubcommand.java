package dev.tao.cli.flags;

import picocli.CommandLine.Mixin;

/** A command that talks to a running cluster. */
public abstract class ClientSubcommand extends Subcommand {
    @Mixin
    protected final ServerOption server = new ServerOption();
}
