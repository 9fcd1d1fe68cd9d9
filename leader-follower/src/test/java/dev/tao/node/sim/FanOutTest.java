package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tao.client.Tao;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.testing.Slow;
import java.time.Duration;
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
class FanOutTest extends Story<SimCluster> {
    private static final int SHARDS = 4093;
    private static final int TIERS = 4;
    private static final int FOLLOWERS = 200;
    private static final int LEADERS = 8;
    private static final int DATABASES = 4;
    private static final int SECONDS = 2;
    private static final int WRITES = 1000;

    @Test
    void heartbeatsGrowWithConnectionsAndPushesWithTiers() {
        cluster = SimCluster.withShortDelays(SCHEMA, SHARDS, DATABASES);
        IntStream.range(0, LEADERS).forEach(i -> cluster.startLeader("leader-" + i, CACHE_BYTES));
        cluster.scheduler.runFor(1500);
        IntStream.range(0, FOLLOWERS)
                .forEach(i -> cluster.startFollower("follower-" + i, "tier-" + i % TIERS, CACHE_BYTES, false));
        while (!cluster.nodes().stream().allMatch(VirtualNode::isReady)) {
            cluster.scheduler.runFor(100);
        }
        cluster.scheduler.runFor(1000);
        List<Tao> clients = IntStream.range(0, TIERS)
                .mapToObj(i -> cluster.client("client-" + i, List.of("follower-" + i), Duration.ofSeconds(10)))
                .toList();
        cluster.scheduler.runFor(500);
        for (Tao client : clients) {
            cluster.await(Joins.all(IntStream.range(0, SHARDS)
                    .mapToObj(shard -> client.submit(user(shard)))
                    .toList()));
        }

        cluster.network.sent.clear();
        long queries = queries();
        cluster.scheduler.runFor(SECONDS * 1000);
        long queriesPerSecond = (queries() - queries) / SECONDS;
        report("idle, a second", SECONDS);
        System.out.printf("  %-8s %,10d%n", "SQL", queriesPerSecond);
        assertThat(cluster.network.sent).containsOnlyKeys("GetWatermarks", "Ping", "ListFollowers");
        assertThat(cluster.network.sent.get("GetWatermarks")[0] / SECONDS)
                .isCloseTo(5L * FOLLOWERS * LEADERS, withinPercentage(10));
        // A follower's heartbeat, follower list and schema; a leader's heartbeat, state and outbox in each database;
        // and
        // everyone's beacon in each.
        assertThat(queriesPerSecond)
                .isCloseTo(
                        4L * FOLLOWERS + 11L * LEADERS * DATABASES + (FOLLOWERS + LEADERS) * DATABASES,
                        withinPercentage(15));
        assertThat(cluster.nodes()).allMatch(node -> node.counters().get(Stat.STALE_MS) < ReadResponse.FRESH_MS);

        cluster.network.sent.clear();
        cluster.await(Joins.all(IntStream.range(0, WRITES)
                .mapToObj(shard -> clients.get(0).submit(rename(shard, "a name of twenty bytes")))
                .toList()));
        cluster.scheduler.runFor(10);
        report("for a write", WRITES);
        assertThat(cluster.network.sent.get("Push")[0]).isEqualTo((long) WRITES * TIERS);
    }

    private long queries() {
        return cluster.databases.stream()
                .mapToLong(database -> database.queries)
                .sum();
    }

    private void report(String title, int divisor) {
        System.out.printf(
                "%d followers in %d tiers, %d leaders, %d databases, %d shards; %s:%n",
                FOLLOWERS, TIERS, LEADERS, DATABASES, SHARDS, title);
        new TreeMap<>(cluster.network.sent)
                .forEach((kind, total) -> System.out.printf(
                        "  %-8s %,10d messages %,12d bytes%n", kind, total[0] / divisor, total[1] / divisor));
    }
}
