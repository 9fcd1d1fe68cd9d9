package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tao.client.Tao;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.testing.Slow;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The costs that grow with the cluster, counted with 200 followers and 4,093 shards. docs/scaling.md has the model. */
@Slow
@Tag("simulation")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class FanOutTest extends SimStory {
    private static final int SHARDS = 4093;
    private static final int TIERS = 4;
    private static final int FOLLOWERS = 200;
    private static final int LEADERS = 8;
    private static final int DATABASES = 4;
    private static final int SECONDS = 2;
    private static final int WRITES = 1000;

    @Test
    void heartbeatsGrowWithConnectionsAndPushesWithTiers() {
        create(SCHEMA, SHARDS, DATABASES);
        IntStream.range(0, LEADERS).forEach(i -> sim.startLeader("leader-" + i, CACHE_BYTES));
        sim.scheduler.runFor(1500);
        IntStream.range(0, FOLLOWERS)
                .forEach(i -> sim.startFollower("follower-" + i, "tier-" + i % TIERS, CACHE_BYTES, false));
        while (!sim.nodes().stream().allMatch(SimNode::isReady)) {
            sim.scheduler.runFor(100);
        }
        sim.scheduler.runFor(1000);
        List<Tao> clients = IntStream.range(0, TIERS)
                .mapToObj(i -> sim.client("client-" + i, List.of("follower-" + i), DEADLINE))
                .toList();
        sim.scheduler.runFor(500);
        for (Tao tao : clients) {
            sim.await(Joins.all(IntStream.range(0, SHARDS)
                    .mapToObj(shard -> tao.submit(user(shard)))
                    .toList()));
        }

        sim.network.sent.clear();
        long queries = queries();
        sim.scheduler.runFor(SECONDS * 1000);
        long queriesPerSecond = (queries() - queries) / SECONDS;
        report("idle, a second", SECONDS);
        System.out.printf("  %-8s %,10d%n", "SQL", queriesPerSecond);
        assertThat(sim.network.sent).containsOnlyKeys("Pulse", "Ping", "Members");
        assertThat(sim.network.sent.get("Pulse")[0] / SECONDS)
                .isCloseTo(5L * FOLLOWERS * LEADERS, withinPercentage(10));
        // A follower's heartbeat, roster and schema; a leader's heartbeat, survey and outbox in each database; and
        // everyone's beacon in each.
        assertThat(queriesPerSecond)
                .isCloseTo(
                        4L * FOLLOWERS + 11L * LEADERS * DATABASES + (FOLLOWERS + LEADERS) * DATABASES,
                        withinPercentage(15));
        assertThat(sim.nodes()).allMatch(node -> node.counters().get(NodeStats.STALE_MS) < ReadResponse.FRESH_MS);

        sim.network.sent.clear();
        sim.await(Joins.all(IntStream.range(0, WRITES)
                .mapToObj(shard -> clients.get(0).submit(rename(shard, "a name of twenty bytes")))
                .toList()));
        sim.scheduler.runFor(10);
        report("for a write", WRITES);
        assertThat(sim.network.sent.get("Push")[0]).isEqualTo((long) WRITES * TIERS);
    }

    private long queries() {
        return sim.databases.stream().mapToLong(database -> database.queries).sum();
    }

    private void report(String title, int divisor) {
        System.out.printf(
                "%d followers in %d tiers, %d leaders, %d databases, %d shards; %s:%n",
                FOLLOWERS, TIERS, LEADERS, DATABASES, SHARDS, title);
        new TreeMap<>(sim.network.sent)
                .forEach((kind, total) -> System.out.printf(
                        "  %-8s %,10d messages %,12d bytes%n", kind, total[0] / divisor, total[1] / divisor));
    }
}
