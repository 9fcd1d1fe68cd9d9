package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A role throws on what only a bug can cause. */
class InvariantTest extends Story<SimCluster> {
    private VirtualNode leader;
    private VirtualNode follower;

    @BeforeEach
    void startNodes() {
        cluster = SimCluster.withShortDelays(SCHEMA, 4, 1);
        leader = cluster.startLeader("leader", CACHE_BYTES);
        follower = cluster.startFollower("follower", "a", CACHE_BYTES, false);
        cluster.awaitReady();
    }

    @Test
    void aRoleRefusesACallFromOutsideItsLoop() {
        var write = new WriteRequest(null, new Write.Gate(0, Gates.NONE));
        for (VirtualNode node : List.of(leader, follower)) {
            assertThatThrownBy(() -> node.roles.first().role().apply(write, Callback.ignoring()))
                    .hasMessage("a role was called from outside its loop");
        }
    }

    @Test
    void aCacheNeverAppliesAnEntryThatDoesNotAdvanceItsShard() {
        Position now = leader.cacheOf(0).position(0);
        var backwards = new LogEntry(0, now, new Position(now.epoch(), now.stamp() - 1), List.of());

        assertThatThrownBy(() -> leader.cacheOf(0).offer(backwards))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("was given an entry");
        assertThat(leader.cacheOf(0).position(0)).isEqualTo(now);
    }
}
