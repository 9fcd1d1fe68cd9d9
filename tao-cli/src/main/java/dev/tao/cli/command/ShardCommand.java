package dev.tao.cli.command;

import picocli.CommandLine.Command;

/** {@code tao shard}. */
@Command(
        name = "shard",
        description = "Move shards between databases, while they are in use.",
        subcommands = {ShardMoveCommand.class, RebalanceCommand.class})
public final class ShardCommand {}
