package dev.tao.cli.command;

import picocli.CommandLine.Command;

/** {@code tao schema}. */
@Command(
        name = "schema",
        description = "Show or change the stored schema.",
        subcommands = {SchemaShowCommand.class, SchemaApplyCommand.class})
public final class SchemaCommand {}
