package dev.tao.cli.command;

import dev.tao.cli.flags.ClientSubcommand;
import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tao shard rebalance}. */
@Command(
        name = "rebalance",
        description =
                "Move shards, one at a time, until the databases have even numbers. Run it again to go on after a stop.")
@SuppressWarnings("NullAway.Init")
final class RebalanceCommand extends ClientSubcommand implements Callable<Integer> {
    @Mixin
    private MoveWatcher moving;

    @Option(
            names = "--drain",
            paramLabel = "DATABASE",
            split = ",",
            description = "Leave these databases with no shards.")
    private Set<String> drained = new TreeSet<>();

    @Option(names = "--dry-run", description = "Show the moves and make none.")
    private boolean dryRun;

    @Override
    public Integer call() throws InterruptedException {
        moving.check();
        PrintWriter out = out();
        try (Admin admin = server.admin()) {
            ClusterStatus status = admin.status();
            List<RebalancePlan.Step> steps =
                    RebalancePlan.plan(shardsAfterMoves(status, admin.cluster().shardCount()), drained);
            for (ClusterStatus.Move move : status.moves()) {
                if (!MoveWatcher.isKept(move)) {
                    out.println(MoveWatcher.describe(move));
                }
                if (!dryRun && !move.hasArrived()) {
                    moving.move(admin, move.shard(), move.to());
                }
            }
            for (int i = 0; i < steps.size(); i++) {
                RebalancePlan.Step step = steps.get(i);
                if (!dryRun) {
                    moving.move(admin, step.shard(), step.to());
                }
                out.printf(
                        "%s shard %d from %s to %s (%d of %d).%n",
                        dryRun ? "Would move" : "Moved", step.shard(), step.from(), step.to(), i + 1, steps.size());
            }
            if (!dryRun) {
                moving.awaitCleared(admin, shard -> true);
            }
            out.println(dryRun && !steps.isEmpty() ? "Nothing was moved." : "The databases are balanced.");
        }
        return 0;
    }

    /** Returns each database's shards as they will be once the moves under way have ended. */
    private Map<String, List<Integer>> shardsAfterMoves(ClusterStatus status, int shardCount) {
        Map<String, List<Integer>> shards = new LinkedHashMap<>();
        String[] homes = new String[shardCount];
        for (ClusterStatus.Database database : status.databases()) {
            if (!database.failure().isEmpty()) {
                throw TaoException.unavailable(database.failure() + "; rebalance when it is back");
            }
            shards.put(database.name(), new ArrayList<>());
            database.holds().forEach(shard -> homes[shard] = database.name());
        }
        status.moves().forEach(move -> homes[move.shard()] = move.to());
        for (int shard = 0; shard < shardCount; shard++) {
            List<Integer> held = shards.get(homes[shard]);
            if (held == null) {
                throw TaoException.unavailable(
                        "no database serves shard " + shard + " just now; if that lasts, run tao recover");
            }
            held.add(shard);
        }
        for (String name : drained) {
            if (!shards.containsKey(name)) {
                throw TaoException.invalid("there is no database " + TaoException.quote(name) + " to drain, only "
                        + String.join(", ", shards.keySet()));
            }
        }
        if (drained.size() == shards.size()) {
            throw TaoException.invalid("draining every database would leave the shards nowhere; tao init adds another");
        }
        return shards;
    }
}
