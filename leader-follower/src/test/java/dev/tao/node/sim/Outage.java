package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.node.harness.VirtualNode;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** With leaders dead or frozen and staying so, the followers' caches stay fresh and writes resume within five seconds. */
final class Outage {
    private static final long FROZEN_MS = 6000;

    /** A follower may first ask a frozen leader for the log, so for a moment it has to say that it is stale. */
    private static final long STALE_MS_MAX = 2000;

    /** Beside replicas it first waits out its frozen leader, and its stand-in must then reach the other region. */
    private static final long FAR_STALE_MS_MAX = 3000;

    private Outage() {}

    /** {@code probe} has a deadline of five seconds. */
    static void survive(SimCluster sim, Tao probe) {
        // The five seconds hold at the usual lease, which returns a minute after the last late heartbeat.
        if (sim.nodes().stream().anyMatch(node -> node.counters().getOrDefault(Stat.LEASE_EXTENSIONS, 0L) > 0)) {
            sim.scheduler.runFor(Timings.DEFAULT.ms(Timing.LAPSE_MEMORY));
        }
        List<VirtualNode> leaders = sim.nodes().stream()
                .filter(node -> !node.isFollower() && !node.isFar())
                .toList();
        boolean standsIn = sim.nodes().stream().anyMatch(node -> node.settings.standsIn() && !node.isFar());
        List<VirtualNode> victims = new ArrayList<>(leaders.subList(
                0, standsIn ? 1 + sim.random.nextInt(leaders.size()) : sim.random.nextInt(leaders.size())));
        sim.nodes().stream()
                .filter(node -> !node.isFollower() && node.isFar() && sim.random.nextBoolean())
                .forEach(victims::add);
        // Writes under way, so that a frozen leader may hold locks.
        List<CompletableFuture<TaoObject>> unused = writeToEveryShard(sim, probe);
        sim.scheduler.runFor(sim.random.nextInt(10));
        for (VirtualNode victim : victims) {
            if (sim.random.nextBoolean()) {
                victim.crash();
            } else {
                victim.freeze(FROZEN_MS);
            }
        }
        List<CompletableFuture<TaoObject>> writes = writeToEveryShard(sim, probe);
        while (!writes.stream().allMatch(CompletableFuture::isDone)) {
            checkFreshness(sim);
            sim.scheduler.runFor(100);
        }
        writes.forEach(sim::await);
        victims.stream().filter(VirtualNode::isDead).forEach(victim -> sim.restart(victim.address));
    }

    static List<CompletableFuture<TaoObject>> writeToEveryShard(SimCluster sim, Tao probe) {
        return IntStream.range(0, sim.cluster.shardCount())
                .mapToObj(shard -> probe.objPutAsync("item", shard, Fields.of("mark", 0)))
                .toList();
    }

    private static void checkFreshness(SimCluster sim) {
        for (VirtualNode follower :
                sim.nodes().stream().filter(VirtualNode::isFollower).toList()) {
            long staleMs = follower.roles.partitions().stream()
                    .mapToLong(partition -> partition.role().cache().counters().get(Stat.STALE_MS))
                    .max()
                    .orElseThrow();
            assertThat(staleMs)
                    .as("staleness of %s while the databases are up", follower.address)
                    .isLessThan(follower.isFar() ? FAR_STALE_MS_MAX : STALE_MS_MAX);
        }
    }
}
