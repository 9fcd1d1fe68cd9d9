package dev.tao.cli.command;

import dev.tao.cli.flags.Subcommand;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.sql.Node;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao follower}. */
@Command(name = "follower", description = "Run a follower: it serves applications from its cache.")
@SuppressWarnings("NullAway.Init")
public final class FollowerCommand extends Subcommand implements Callable<Integer> {
    @Mixin
    private MysqlOption mysql;

    @Mixin
    private NodeOptions node;

    @Option(
            names = "--tier",
            paramLabel = "NAME",
            description = "The group of followers that it belongs to (default: ${DEFAULT-VALUE}).")
    private String tier = NodeOptions.DEFAULT_TIER;

    @Option(
            names = "--never-lead",
            description = "Do not stand in for the leaders when none is alive; writes then fail until one is.")
    private boolean neverLead;

    @Option(
            names = "--linger",
            paramLabel = "TIME",
            defaultValue = "1s",
            converter = Milliseconds.class,
            description = "How long to go on serving, not ready, after a signal to stop (default: ${DEFAULT-VALUE}).")
    private long lingerMs;

    @Override
    public Integer call() throws InterruptedException {

        ServerSettings settings = node.settings(Set.of(Node.Role.FOLLOWER), node.checkName("--tier", tier), !neverLead);
        return Foreground.serve("follower", new Server(node.open(mysql), settings), Duration.ofMillis(lingerMs), out());
    }
}
