package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.wire.AdminCall;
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

        moveTo("db2");
        var fromSecond = leader.commits.holdNext(holding(Write.Deliver.class));
        fromFirst.release();
        moveTo("db1");
        assertThat(Convergence.outboxesAreEmpty(cluster)).isFalse();
        fromSecond.release();
        cluster.scheduler.runFor(5000);

        assertThat(Convergence.outboxesAreEmpty(cluster)).isTrue();
    }

    private void moveTo(String database) {
        cluster.await(cluster.node("follower").send(new AdminCall.MoveShard(0, database, 0, 0)));
        cluster.scheduler.runFor(3000);
        assertThat(cluster.databaseOf(0).name).isEqualTo(database);
    }
}
