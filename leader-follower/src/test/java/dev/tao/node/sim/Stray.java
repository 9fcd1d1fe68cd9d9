package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.Fields;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import java.time.Duration;
import java.util.Map;

/**
 * A node that was given a copy of one database and the real others. Whatever happens to the real nodes afterwards, it
 * must never become ready, lead or take a write.
 */
final class Stray {
    private static final String ADDRESS = "stray";
    private static final long WATCH_MS = 100;
    private static final long NOTICED_WITHIN_MS = 6000;

    private final SimCluster sim;
    private final SimDatabase copy;
    private final Map<Integer, ShardRow> copiedShards;
    private final VirtualNode node;
    private final Tao client;

    /** Call it while the real nodes are healthy. If none of them can write the original, a copy looks like a restore. */
    Stray(SimCluster sim) {
        this.sim = sim;
        SimDatabase original = sim.databases.get(sim.random.nextInt(sim.databases.size()));
        this.copy = original.copy();
        this.copiedShards = Map.copyOf(copy.tables().shards);
        // A fresh copy still has live heartbeats, and an older one has none.
        sim.scheduler.runFor(sim.random.nextInt(4) == 0 ? 3500 : 0);
        this.node = sim.startOutsider(
                ADDRESS,
                sim.random.nextBoolean() ? Node.Role.LEADER : Node.Role.FOLLOWER,
                sim.connectorTo(sim.databases.stream()
                        .map(database -> database == original ? copy : database)
                        .toList()));
        this.client = sim.directClient(ADDRESS, Duration.ofMillis(WATCH_MS));
        watch();
    }

    void awaitItsReport() {
        long end = sim.scheduler.now() + NOTICED_WITHIN_MS * Scheduler.MS;
        sim.scheduler.runUntil(() -> hasReportedCopy() || sim.scheduler.now() > end);
        assertThat(hasReportedCopy())
                .as("whether the stray says that it is on a copy")
                .isTrue();
    }

    private boolean hasReportedCopy() {
        return node.problems().stream().anyMatch(problem -> problem.kind().equals(NodeProblem.COPY));
    }

    private void watch() {
        long id = node.roles.self().id();
        if (node.isReady()
                || !copy.tables().shards.equals(copiedShards)
                || sim.databases.stream()
                        .flatMap(database -> database.tables().alive(database.clockMicros()).stream())
                        .anyMatch(live -> live.address().equals(ADDRESS) || live.id() == id)) {
            throw new AssertionError(
                    "a node on a copy of " + copy.name + " became ready, took a lease, or wrote to its copy");
        }
        var unused = client.objPutAsync("item", sim.random.nextInt(sim.cluster.shardCount()), Fields.NONE)
                .thenRun(() -> sim.scheduler.after(0, () -> {
                    throw new AssertionError("a node on a copy of " + copy.name + " took a write");
                }));
        sim.scheduler.after(WATCH_MS, this::watch);
    }
}
