package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code tao purge-tombstones}. */
@Command(
        name = "purge-tombstones",
        description = "Forget what was deleted or erased. Run it only when no old data will be imported any more.")
public final class PurgeCommand extends ClientSubcommand implements Callable<Integer> {

    @Override
    public Integer call() throws InterruptedException {
        try (Tao tao = server.client()) {
            Job job = tao.call(Admin.purgeTombstones());
            err().printf(
                            "Job %s waits for running imports to end and for inverses to arrive, and refuses imports while it purges."
                                    + " The cluster goes on with it if this command is stopped.%n",
                            job.id());

            out().printf("Purged %d tombstones.%n", JobWaiter.await(tao, job).rows());
        }
        return 0;
    }
}
