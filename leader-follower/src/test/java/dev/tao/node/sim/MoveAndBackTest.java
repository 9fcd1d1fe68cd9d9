package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Fields;
import org.junit.jupiter.api.Test;

/** Shard 0 moves from the first database to the second and back. The leader has a loop for each database. */
class MoveAndBackTest extends Story<SimCluster> {
    @Test
    void anInverseThatArrivedWhileItsShardWasAwayLeavesTheOutbox() {
        cluster = SimCluster.withShortDelays(SCHEMA, 3, 3);
        cluster.useLoops(() -> 3);
        VirtualNode leader = cluster.startLeader("leader", CACHE_BYTES);
        cluster.startFollower("follower", "a", CACHE_BYTES, false);
        cluster.awaitReady();
        var fromFirst = leader.commits.holdNext(holding(Write.Deliver.class));
        run(cluster.clientOf("follower"), Op.assocAdd(0, "follows", 2, Fields.NONE));

        cluster.move(0, "db2", 0);
        var fromSecond = leader.commits.holdNext(holding(Write.Deliver.class));
        fromFirst.release();
        cluster.move(0, "db1", 0);
        assertThat(Convergence.outboxesAreEmpty(cluster)).isFalse();
        fromSecond.release();
        cluster.scheduler.runFor(5000);

        assertThat(Convergence.outboxesAreEmpty(cluster)).isTrue();
    }
}
