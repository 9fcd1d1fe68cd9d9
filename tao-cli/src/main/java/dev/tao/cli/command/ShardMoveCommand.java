package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.internal.admin.Admin;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tao shard move}. */
@Command(
        name = "move",
        description = {
            "Move a shard to another database. The cluster goes on with it if this command is stopped.",
            "To call a move off, move the shard to where it still is."
        })
@SuppressWarnings("NullAway.Init")
final class ShardMoveCommand extends ClientSubcommand implements Callable<Integer> {
    @Mixin
    private MoveWatcher moving;

    @Parameters(paramLabel = "SHARD", description = "Its number, from 0.")
    private int shard;

    @Option(
            names = "--to",
            paramLabel = "DATABASE",
            required = true,
            description = "As tao status names it, such as db2.")
    private String to;

    @Override
    public Integer call() throws InterruptedException {
        moving.check();
        if (shard < 0) {
            throw usageError("shards are numbered from 0, so there is no shard " + shard);
        }
        try (Admin admin = server.admin()) {
            boolean worked = moving.move(admin, shard, to);
            moving.awaitCleared(admin, moved -> moved == shard);
            out().printf("Shard %d is %sin %s.%n", shard, worked ? "" : "already ", to);
        }
        return 0;
    }
}
