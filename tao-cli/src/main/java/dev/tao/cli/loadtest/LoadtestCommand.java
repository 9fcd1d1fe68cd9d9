package dev.tao.cli.loadtest;

import dev.tao.loadtest.chaos.ChaosCommand;
import dev.tao.loadtest.compare.CompareCommand;
import picocli.CommandLine.Command;

/** {@code tao loadtest}. */
@Command(
        name = "loadtest",
        description = "Measure a running cluster, compare tao with its peers, or check it under faults.",
        subcommands = {RunCommand.class, CompareCommand.class, ChaosCommand.class})
public final class LoadtestCommand {}
