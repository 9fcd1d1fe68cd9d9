package dev.tao.cli.command;

import picocli.CommandLine.Command;

/** {@code tao schema}. */
@Command(
        name = "schema",
        description = "Draft a schema, or show or change the stored one.",
        subcommands = {SchemaDraftCommand.class, SchemaShowCommand.class, SchemaApplyCommand.class})
public final class SchemaCommand {}
