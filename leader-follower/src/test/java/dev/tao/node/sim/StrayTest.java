package dev.tao.node.sim;

import dev.tao.client.Tao;
import dev.tao.node.harness.Story;
import dev.tao.schema.ErrorCode;
import dev.tao.sql.Node;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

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
}
