package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.schema.ErrorCode;
import dev.tao.sql.Node;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrayTest extends Story<SimCluster> {
    @Test
    void aFollowerOnAFreshCopyPassesNothingOnToTheLeadersThatTheCopyNames() {
        cluster = SimCluster.withShortDelays(SCHEMA, 2, 2);
        cluster.startLeader("leader", CACHE_BYTES);
        cluster.awaitReady();
        SimDatabase copy = cluster.databases.get(1).copy();

        cluster.startOutsider(
                "stray", Node.Role.FOLLOWER, cluster.connectorTo(List.of(cluster.databases.get(0), copy)));
        Tao direct = cluster.directClient("stray", Duration.ofSeconds(1));

        assertFails(ErrorCode.UNAVAILABLE, "not yet known", direct, rename(0, "early"));
        cluster.scheduler.runFor(5000);
        assertFails(ErrorCode.UNAVAILABLE, "one is a copy of the other", direct, rename(1, "late"));
        assertFails(ErrorCode.UNAVAILABLE, "one is a copy of the other", direct, user(0));
    }

    @ParameterizedTest
    @CsvSource({"60000, 0", "-60000, 0", "60000, 500", "-60000, 500"})
    void aJumpOfTheSharedDatabasesClockDoesNotLetANodeOnACopyIn(long jumpMs, long afterStartMs) {
        cluster = SimCluster.withShortDelays(SCHEMA, 2, 2);
        cluster.startLeader("leader", CACHE_BYTES);
        cluster.awaitReady();
        SimDatabase shared = cluster.databases.get(0);
        SimDatabase copy = cluster.databases.get(1).copy();
        cluster.scheduler.runFor(3500);

        VirtualNode stray =
                cluster.startOutsider("stray", Node.Role.LEADER, cluster.connectorTo(List.of(shared, copy)));
        cluster.scheduler.runFor(afterStartMs);
        shared.stepClock(jumpMs);
        cluster.scheduler.runFor(8000);

        assertThat(stray.isReady()).isFalse();
        assertThat(run(cluster.directClient("leader", Duration.ofSeconds(1)), user(0))
                        .value())
                .isEmpty();
    }
}
