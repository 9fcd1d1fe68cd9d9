package dev.tao.server.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Admin;
import dev.tao.client.wire.ClusterStatus;
import dev.tao.client.wire.NodeStats;
import dev.tao.client.wire.Stamped;
import dev.tao.schema.Cluster;
import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code tao status}. */
@Command(name = "status", description = "Show the nodes and the databases, and say what is wrong.")
@SuppressWarnings("NullAway.Init")
public final class StatusCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ServerOption server;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    private static final long OVERDUE_MS = 5000;
    private static final long UNKNOWN_LAG_MS = TimeUnit.DAYS.toMillis(365);

    private final Map<ClusterStatus.Member, NodeStats> stats = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    @Override
    public void run() {
        try (Admin admin = Admin.connect(server.address())) {
            ClusterStatus status = admin.status();
            for (ClusterStatus.Member node : status.nodes()) {
                if (!node.standsIn()) {
                    ask(node);
                } else if (node.shards() > 0) {
                    problems.add("no leader is alive, so the follower at %s leads %d shards; start one with tao leader"
                            .formatted(node.address(), node.shards()));
                }
            }
            for (ClusterStatus.Database database : status.databases()) {
                if (!database.failure().isEmpty()) {
                    problems.add(database.failure());
                } else if (database.leaderless() > 0) {
                    problems.add("%d shards of %s have no leader, so their writes fail; start one with tao leader"
                            .formatted(database.leaderless(), database.name()));
                }
                if (database.oldestPendingMs() > OVERDUE_MS) {
                    problems.add(
                            "%d inverses wait in %s, the oldest for %d s; they arrive once their shards can be written"
                                    .formatted(
                                            database.pendingInverses(),
                                            database.name(),
                                            database.oldestPendingMs() / 1000));
                }
            }
            problems.addAll(status.problems());
            PrintWriter out = command.commandLine().getOut();
            if (json) {
                out.println(toJson(admin.cluster(), status).toPrettyString());
            } else {
                print(status, out);
            }
        }
    }

    private void ask(ClusterStatus.Member node) {
        try (Admin admin = Admin.connect(node.address())) {
            NodeStats own = admin.stats();
            stats.put(node, own);
            if (own.get(NodeStats.REPLICA_LAG_MS) > Stamped.FRESH_MS) {
                long lagMs = own.get(NodeStats.REPLICA_LAG_MS);
                problems.add(
                        "the replicas of region %s %s, as the leader at %s sees it; check replication, and the way to the primary region"
                                .formatted(
                                        node.region(),
                                        lagMs >= UNKNOWN_LAG_MS
                                                ? "have not been seen to catch up"
                                                : "may be " + lagMs / 1000 + " s behind",
                                        node.address()));
            } else if (own.get(NodeStats.STALE_MS) > Stamped.FRESH_MS) {
                problems.add(
                        "the cache of the %s at %s may be %s stale, as a database cannot be reached or its replica is behind"
                                .formatted(node.role(), node.address(), staleness(own)));
            }
        } catch (TaoException e) {
            problems.add("a " + node.role() + " does not answer: " + e.getMessage());
        }
    }

    private ObjectNode toJson(Cluster cluster, ClusterStatus status) {
        ObjectNode root = JsonNodeFactory.instance.objectNode().put("shards", cluster.shardCount());
        ArrayNode nodes = root.putArray("nodes");
        for (ClusterStatus.Member member : status.nodes()) {
            ObjectNode node = nodes.addObject()
                    .put("id", Long.toString(member.id()))
                    .put("role", member.role())
                    .put("address", member.address());
            if (!member.region().isEmpty()) {
                node.put("region", member.region());
            }
            if (member.tier().isEmpty()) {
                ArrayNode leads = node.put("shards", member.shards()).putArray("leads");
                member.leads().forEach(leads::add);
            } else {
                node.put("tier", member.tier());
            }
            stats.getOrDefault(member, new NodeStats(Map.of())).counters().forEach(node::put);
        }
        ArrayNode databases = root.putArray("databases");
        for (ClusterStatus.Database database : status.databases()) {
            ObjectNode entry = databases
                    .addObject()
                    .put("name", database.name())
                    .put("shards", database.shards())
                    .put("reachable", database.failure().isEmpty());
            ArrayNode holds = entry.putArray("holds");
            database.holds().forEach(holds::add);
            if (database.failure().isEmpty()) {
                entry.put("leaderless", database.leaderless())
                        .put("pending_inverses", database.pendingInverses())
                        .put("oldest_pending_ms", database.oldestPendingMs());
            }
        }
        ArrayNode moves = root.putArray("moves");
        status.moves()
                .forEach(move -> moves.addObject()
                        .put("shard", move.shard())
                        .put("from", move.from())
                        .put("to", move.to())
                        .put("stage", move.stage())
                        .put("rows", move.rows()));
        problems.forEach(root.putArray("problems")::add);
        return root;
    }

    private void print(ClusterStatus status, PrintWriter out) {
        String nodeRow = "%-14s %-22s %-14s %6s %24s %9s %10s%n";
        out.printf(nodeRow, "NODE", "ADDRESS", "REGION/TIER", "LEADS", "CACHE", "HIT RATE", "STALENESS");
        for (ClusterStatus.Member node : status.nodes()) {
            NodeStats own = stats.get(node);
            out.printf(
                    nodeRow,
                    node.role(),
                    node.address(),
                    node.region().isEmpty() || node.tier().isEmpty()
                            ? node.region() + node.tier()
                            : node.region() + "/" + node.tier(),
                    node.tier().isEmpty() ? node.shards() : "",
                    own == null
                            ? "?"
                            : ByteSize.format(own.get(NodeStats.CACHE_BYTES)) + " of "
                                    + ByteSize.format(own.get(NodeStats.CACHE_BYTES_MAX)),
                    own == null ? "?" : hitRate(own),
                    own == null ? "?" : staleness(own));
        }
        String databaseRow = "%-9s %6s %17s%n";
        out.printf("%n" + databaseRow, "DATABASE", "SHARDS", "PENDING INVERSES");
        status.databases()
                .forEach(database -> out.printf(
                        databaseRow,
                        database.name(),
                        database.shards(),
                        database.failure().isEmpty() ? database.pendingInverses() : "?"));
        out.println();
        status.moves().forEach(move -> out.println(Moving.describe(move)));
        problems.forEach(problem -> out.println("Problem: " + problem));
        if (problems.isEmpty()) {
            out.println("All is well.");
        }
    }

    private static String staleness(NodeStats stats) {
        return String.format(Locale.ROOT, "%.1f s", stats.get(NodeStats.STALE_MS) / 1000.0);
    }

    private static String hitRate(NodeStats stats) {
        long reads = stats.get(NodeStats.HITS) + stats.get(NodeStats.MISSES);
        return reads == 0 ? "-" : String.format(Locale.ROOT, "%.1f%%", 100.0 * stats.get(NodeStats.HITS) / reads);
    }
}
