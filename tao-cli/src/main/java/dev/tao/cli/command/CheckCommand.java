package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tao check}. */
@Command(
        name = "check",
        description =
                "Compare counts with lists, edges with inverses and caches with the databases. Exit 0 only if nothing is wrong.")
public final class CheckCommand extends ClientSubcommand implements Callable<Integer> {
    private static final int PARALLEL_SHARDS = 4;

    @Option(names = "--repair", description = "Mend what is wrong, then check again.")
    private boolean repair;

    @Override
    public Integer call() {
        PrintWriter out = out();
        try (Admin admin = server.admin()) {
            for (ClusterStatus.Database database : admin.status().databases()) {
                if (database.leaderless() > 0) {
                    throw TaoException.unavailable(database.leaderless() + " shards of " + database.name()
                            + " have no leader; start one with tao leader, and check again");
                }
            }
            long wrong = checkAll(admin, repair);
            if (wrong > 0 && repair) {
                out.println("Checking again after the repairs.");
                wrong = checkAll(admin, false);
            }
            out.println(
                    wrong == 0
                            ? "Nothing is wrong."
                            : "Found " + wrong + " wrong; "
                                    + (repair ? "run it again to go on." : "tao check --repair mends them."));
            return wrong == 0 ? 0 : 1;
        }
    }

    /** Counts come first, since repairing an inverse moves a count, and caches last, since repairs pass through them. */
    private long checkAll(Admin admin, boolean repair) {
        int shards = admin.cluster().shardCount();
        long wrong = report("counts", eachShard(shards, shard -> admin.checkCounts(shard, repair)));
        wrong += report("inverses", eachShard(shards, shard -> admin.checkInverses(shard, repair)));
        for (ClusterStatus.Member node : admin.status().nodes().stream()
                .filter(member -> !member.standsIn())
                .toList()) {
            try (Admin peer = server.endpoint().at(node.address()).admin()) {
                wrong += report(
                        "cache of the " + node.role() + " at " + node.address(),
                        Futures.await(peer.checkCache(repair)));
            }
        }
        return wrong;
    }

    private static CheckFindings eachShard(int shards, IntFunction<CompletableFuture<CheckFindings>> check) {
        Deque<CompletableFuture<CheckFindings>> running = new ArrayDeque<>();
        CheckFindings all = CheckFindings.NONE;
        for (int shard = 0; shard < shards || !running.isEmpty(); ) {
            if (shard < shards && running.size() < PARALLEL_SHARDS) {
                running.add(check.apply(shard++));
            } else {
                all = all.plus(Futures.await(running.remove()));
            }
        }
        return all;
    }

    private long report(String part, CheckFindings found) {
        out().println(part + ": " + found.checked() + " checked, " + found.wrong() + " wrong"
                + (found.repaired() > 0 ? ", " + found.repaired() + " repaired" : "")
                + (found.pending() > 0 ? ", " + found.pending() + " on their way" : ""));
        found.examples().forEach(example -> out().println("  " + example));
        if (found.wrong() > found.examples().size()) {
            out().println("  and " + (found.wrong() - found.examples().size()) + " more");
        }
        return found.wrong();
    }
}
