package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.Job;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tao recover}. */
@Command(
        name = "recover",
        description =
                "After a restore: settle the shards that two databases or none claim, and make inverses and indexes agree with the rows.")
@SuppressWarnings("NullAway.Init")
public final class RecoverCommand extends ClientSubcommand implements Callable<Integer> {
    @Option(
            names = "--empty",
            paramLabel = "SHARD",
            split = ",",
            description = "Start these shards again with no rows, if no copy of them is left.")
    private List<Integer> empty = new ArrayList<>();

    @Option(names = "--dry-run", description = "Show what would be done about the shards, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws InterruptedException {
        if (empty.stream().anyMatch(shard -> shard < 0)) {
            throw usageError("--empty takes shards, which are numbered from 0");
        }
        PrintWriter out = out();
        CheckFindings shards;
        try (Admin admin = server.admin()) {
            shards = admin.recover(dryRun, empty);
        }
        shards.examples().forEach(line -> out.println(Character.toUpperCase(line.charAt(0)) + line.substring(1) + "."));
        if (shards.wrong() > shards.examples().size()) {
            out.printf("And %d more.%n", shards.wrong() - shards.examples().size());
        }
        if (shards.wrong() == 0) {
            out.println("Each shard is in one database.");
        }
        if (dryRun) {
            out.println("Nothing was changed.");
            return 0;
        }
        if (shards.repaired() < shards.wrong()) {
            throw TaoException.unavailable(
                    "edges cannot be compared with their inverses until every shard is served; then run tao recover again");
        }
        try (Tao tao = server.client()) {
            Job job = tao.call(Admin.resendInverses());
            err().printf(
                            "Job %s compares every edge with its inverse, and every index with its rows. The cluster goes on with it if this command is stopped.%n",
                            job.id());
            out.printf(
                    tao.schema().indexes().all().isEmpty()
                            ? "Sent %d inverses again. Edges and inverses agree, as tao check will show.%n"
                            : "Made %d repairs. Inverses and indexes agree with the rows; tao check names any unique value that two objects hold.%n",
                    JobWaiter.await(tao, job).rows());
        }
        return 0;
    }
}
