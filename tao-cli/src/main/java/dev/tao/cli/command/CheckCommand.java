package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.wire.CheckFindings;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.Index;
import dev.tao.schema.Indexes;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SumIndex;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tao check}. */
@Command(
        name = "check",
        description =
                "Compare counts, inverses, indexes and caches with the stored rows. Exit 0 only if nothing is wrong.")
public final class CheckCommand extends ClientSubcommand implements Callable<Integer> {
    private static final int PARALLEL_SHARDS = 4;

    /** A part that has a kind of index is run only if the schema declares one. */
    private record Part(
            String name, CheckPart part, @Nullable Class<? extends Index> index) {}

    private static final List<Part> PARTS = List.of(
            new Part("counts", CheckPart.COUNTS, null),
            new Part("inverses", CheckPart.INVERSES, null),
            new Part("sums", CheckPart.SUMS, SumIndex.class),
            new Part("lists", CheckPart.LISTS, ListIndex.class),
            new Part("unique keys", CheckPart.UNIQUE_KEYS, UniqueIndex.class),
            new Part("due times", CheckPart.DUE_TIMES, ExpiryIndex.class));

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
            CheckFindings found = checkAll(admin, repair);
            if (found.wrong() > found.duplicates() && repair) {
                out.println("Checking again after the repairs.");
                found = checkAll(admin, false);
            }
            if (found.wrong() == 0) {
                out.println("Nothing is wrong.");
            } else if (found.wrong() > found.duplicates()) {
                out.println("Found " + (found.wrong() - found.duplicates()) + " wrong; "
                        + (repair ? "run it again to go on." : "tao check --repair mends them."));
            }
            if (found.duplicates() > 0) {
                out.println(
                        "Found " + found.duplicates()
                                + " with the unique value of another object; change or delete one of each pair, and then run tao check --repair.");
            }
            return found.wrong() == 0 ? 0 : 1;
        }
    }

    /** Each part comes after those that it derives from, and caches last, since repairs pass through them. */
    private CheckFindings checkAll(Admin admin, boolean repair) {
        Indexes indexes = admin.cluster().schema().indexes();
        CheckFindings all = CheckFindings.NONE;
        for (Part part : PARTS) {
            if (part.index() == null || indexes.all(part.index()).findAny().isPresent()) {
                all = all.plus(report(
                        part.name(),
                        eachShard(admin.cluster().shardCount(), shard -> admin.check(part.part(), shard, repair))));
            }
        }
        for (ClusterStatus.Member node : admin.status().nodes().stream()
                .filter(member -> !member.standsIn())
                .toList()) {
            try (Admin peer = server.endpoint().at(node.address()).admin()) {
                all = all.plus(report(
                        "cache of the " + node.role() + " at " + node.address(),
                        Futures.await(peer.checkCache(repair))));
            }
        }
        return all;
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

    private CheckFindings report(String part, CheckFindings found) {
        out().println(part + ": " + found.checked() + " checked, " + found.wrong() + " wrong"
                + (found.repaired() > 0 ? ", " + found.repaired() + " repaired" : "")
                + (found.pending() > 0 ? ", " + found.pending() + " on their way" : ""));
        found.examples().forEach(example -> out().println("  " + example));
        if (found.wrong() > found.examples().size()) {
            out().println("  and " + (found.wrong() - found.examples().size()) + " more");
        }
        return found;
    }
}
