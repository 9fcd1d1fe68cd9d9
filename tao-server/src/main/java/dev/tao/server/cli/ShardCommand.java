package dev.tao.server.cli;

import picocli.CommandLine.Command;

/** {@code tao shard}. */
@Command(
        name = "shard",
        description = "Move shards between databases, while they are in use.",
        subcommands = {ShardMoveCommand.class, RebalanceCommand.class})
public final class ShardCommand {}
