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

/** {@code tao leader}. */
@Command(name = "leader", description = "Run a leader: it commits writes and keeps the followers up to date.")
@SuppressWarnings("NullAway.Init")
public final class LeaderCommand extends Subcommand implements Callable<Integer> {
    @Mixin
    private MysqlOption mysql;

    @Mixin
    private NodeOptions node;

    @Override
    public Integer call() throws InterruptedException {
        ServerSettings settings = node.settings(Set.of(Node.Role.LEADER), "", false);
        return Foreground.serve("leader", new Server(node.open(mysql), settings), Duration.ZERO, out());
    }
}
