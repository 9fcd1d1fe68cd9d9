package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.node.harness.SqlStory;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.shard.Position;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Who leads which shards, as leaders come and go. */
class LeadershipTest extends SqlStory {
    @Test
    void leaderThatJoinsTakesHalfOfEachDatabaseAndNothingElseMoves() {
        List<Position> before = cluster.heads();

        VirtualNode second = cluster.joinLeader();
        cluster.runFor(A_WHILE);
        List<Position> shared = cluster.heads();
        cluster.runFor(A_WHILE);

        assertThat(cluster.shardsOf(second)).map(shard -> shard % 2).containsExactlyInAnyOrder(0, 1);
        assertThat(cluster.shardsOf(leader))
                .hasSize(2)
                .allSatisfy(shard -> assertThat(shared.get(shard)).isEqualTo(before.get(shard)));
        assertThat(cluster.heads()).as("no later takeover").isEqualTo(shared);
    }

    @Test
    void followerStaysWarmAndCurrentThroughARebalance() {
        for (long id = 0; id < SHARDS; id++) {
            assertThat(nameAt(follower, id)).isNull();
        }
        cluster.joinLeader();

        Tao other = cluster.addFollower().client();
        for (long id = 0; id < SHARDS; id++) {
            other.objPut("user", id, named("moved"));
        }
        cluster.runFor(Duration.ofSeconds(1));

        for (long id = 0; id < SHARDS; id++) {
            assertThat(nameAt(follower, id)).isEqualTo("moved");
        }
        assertThat(follower.fillReplies.seen()).hasSize(SHARDS);
    }

    @Test
    void ofTwoClaimantsTheLaterTakesNothing() {
        VirtualNode slow = cluster.joinLeader();
        cluster.runFor(A_WHILE);
        var claims = slow.takeovers.holdAll();
        kill(leader);
        cluster.runFor(A_WHILE);
        slow.freeze();
        VirtualNode quick = cluster.addLeader();
        List<Position> taken = cluster.heads();

        claims.release();

        assertThat(cluster.shardsOf(quick)).hasSize(SHARDS);
        assertThat(cluster.heads()).isEqualTo(taken);
        slow.thaw();
        cluster.runFor(A_WHILE);
        assertThat(cluster.shardsOf(slow)).hasSize(2);
        assertEveryShardTakesWrites(tao);
    }

    @Test
    void inverseCrossesToAnotherLeaderBeforeTheReply() {
        VirtualNode second = cluster.joinLeader();
        cluster.runFor(A_WHILE);
        long from = cluster.shardsOf(leader).get(0);
        long to = cluster.shardsOf(second).get(0);

        Result<Assoc> added = cluster.await(tao.submit(Op.assocAdd(from, "follows", to, Fields.NONE)));

        assertThat(added.inverse()).isEqualTo(Inverse.DONE);
        assertThat(cluster.stored(to, "followed_by", from).version())
                .isEqualTo(added.value().version());
    }

    @Test
    void inverseForADeadLeaderArrivesAfterTheTakeover() {
        VirtualNode second = cluster.joinLeader();
        cluster.runFor(A_WHILE);
        long from = cluster.shardsOf(leader).get(0);
        long to = cluster.shardsOf(second).get(0);
        second.crash();

        assertThat(cluster.await(tao.submit(Op.assocAdd(from, "follows", to, Fields.NONE)))
                        .inverse())
                .isEqualTo(Inverse.PENDING);
        cluster.endLease(second);
        cluster.runUntil(() -> cluster.pendingMessages() == 0);
        cluster.runFor(A_WHILE);

        assertThat(tao.assocCount(to, "followed_by")).isEqualTo(1);
    }

    @Test
    void leavingLeaderServesUntilItsShardsAreTaken() {
        VirtualNode second = cluster.joinLeader();
        cluster.runFor(A_WHILE);
        var claims = second.takeovers.holdAll();

        var left = leader.leave();
        cluster.runFor(Duration.ofMillis(500));
        assertEveryShardTakesWrites(follower.clientWithoutRetries());
        assertThat(left).isNotDone();

        claims.release();
        cluster.runFor(Duration.ofMillis(100));
        assertThat(left).isDone();
        assertThat(cluster.shardsOf(second)).hasSize(SHARDS);
        leader.crash();
        assertEveryShardTakesWrites(tao);
    }

    @Test
    void oneFollowerStandsInAndGivesTheShardsBack() {
        List<VirtualNode> able = cluster.addTwoStandIns();
        cluster.runFor(A_WHILE);
        assertThat(cluster.shardsOf(leader)).hasSize(SHARDS);

        kill(leader);
        assertEveryShardTakesWrites(tao);
        cluster.runFor(A_WHILE);
        assertThat(able).map(node -> cluster.shardsOf(node).size()).containsExactlyInAnyOrder(0, SHARDS);

        VirtualNode returned = cluster.joinLeader();
        cluster.runFor(A_WHILE);
        assertThat(cluster.shardsOf(returned)).hasSize(SHARDS);
        assertThat(tables.queryLong(1, "SELECT COUNT(*) FROM tao_nodes"))
                .as("the stand-ins have signed off")
                .isEqualTo(1);
        assertEveryShardTakesWrites(tao);

        kill(returned);
        assertEveryShardTakesWrites(tao);
    }

    @Test
    void standInThatDiesIsReplacedByAnother() {
        List<VirtualNode> standIns = cluster.addTwoStandIns();
        VirtualNode first = standIns.get(0);
        VirtualNode second = standIns.get(1);
        kill(leader);
        cluster.runFor(A_WHILE);
        assertThat(cluster.shardsOf(first)).hasSize(SHARDS);

        kill(first);

        assertEveryShardTakesWrites(tao);
        assertThat(cluster.shardsOf(second)).hasSize(SHARDS);
    }

    @Test
    void standInsOfDifferentDatabasesDeliverEachOthersInverses() {
        List<VirtualNode> standIns = cluster.addTwoStandIns();
        VirtualNode first = standIns.get(0);
        VirtualNode second = standIns.get(1);
        String endLease = "DELETE FROM tao_nodes WHERE id = "
                + tables.queryLong(0, "SELECT owner FROM tao_shards WHERE shard = 0");
        leader.crash();
        second.freeze();
        tables.execute(0, endLease);
        cluster.runUntil(() -> cluster.shardsOf(first).size() == 2);
        first.freeze();
        second.thaw();
        tables.execute(1, endLease);
        cluster.runUntil(() -> cluster.shardsOf(second).size() == 2);
        first.thaw();
        cluster.runFor(Duration.ofSeconds(1));

        assertThat(cluster.await(tao.submit(Op.assocAdd(2, "follows", 3, Fields.NONE)))
                        .inverse())
                .isEqualTo(Inverse.DONE);
        assertThat(List.of(cluster.shardsOf(first), cluster.shardsOf(second)))
                .containsExactly(List.of(0, 2), List.of(1, 3));
    }

    @Test
    void followerThatWakesAfterMinutesDropsTheWriteThatItHeld() {
        follower.freeze();
        var held = follower.clientWithoutRetries().objPutAsync("user", 7, named("ancient"));
        cluster.runFor(Duration.ofSeconds(61));
        follower.thaw();

        assertThatThrownBy(() -> cluster.await(held)).hasMessageContaining("held up for too long");
        assertThat(nameAt(leader, 7)).isNull();
    }

    @Test
    void followerThatNeverLeadsRefusesWritesAndGoesOnReading() {
        tao.objPut("user", 7, named("a"));
        kill(leader);

        assertFails(ErrorCode.UNAVAILABLE, () -> tao.objPut("user", 7, named("b")));

        Result<Optional<TaoObject>> read = cluster.await(tao.submit(Op.objGet("user", 7)));
        assertThat(read.value().map(Story::name)).contains("a");
        assertThat(read.staleMs()).isZero();
        assertThat(follower.databaseCalls("transact") + follower.databaseCalls("transactOptimistically"))
                .isZero();
    }

    private void kill(VirtualNode node) {
        node.crash();
        cluster.endLease(node);
    }

    private void assertEveryShardTakesWrites(Tao client) {
        for (long id = 0; id < SHARDS; id++) {
            long version = client.objPut("user", id, named("written")).version();
            assertThat(cluster.head((int) id).stamp()).isEqualTo(version);
        }
    }
}
