package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.harness.Network;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Messages that are still in flight when a database loses its last commits. */
class LossRaceTest extends Story<SimCluster> {
    @Test
    void aLostInverseThatWaitsForASlowCommitIsStillRepaired() {
        start(1);
        SimDatabase.Backup backup = cluster.databaseOf(0).backUp();
        cluster.databaseOf(1).stallCommits(1800);
        var unused = tao.assocAddAsync(0, "follows", 1);
        cluster.scheduler.runFor(50);

        cluster.databaseOf(0).restore(backup, 0);
        cluster.scheduler.runFor(8000);

        assertThat(cluster.await(tao.assocCountAsync(1, "followed_by"))).isOne();
        assertThat(cluster.await(tao.assocCountAsync(0, "follows"))).isOne();
    }

    @Test
    void aRepairLeavesANewWriteToItsOutbox() {
        for (int lateMs = 0; lateMs < 1000; lateMs += 200) {
            start(2);
            cluster.scheduler.runFor(lateMs);
            List<VirtualNode> leaders =
                    cluster.nodes().stream().filter(node -> !node.isFollower()).toList();
            leaders.forEach(one -> leaders.forEach(other -> cluster.network.cut(one.address, other.address, 100)));
            List<Inverse> inverses = LongStream.of(1, 2, 3)
                    .mapToObj(id -> tao.submit(Op.assocAdd(0, "follows", id, Fields.NONE)))
                    .toList()
                    .stream()
                    .map(write -> cluster.await(write).inverse())
                    .toList();
            assertThat(inverses).contains(Inverse.PENDING);

            Job job = cluster.await(tao.callAsync(Admin.resendInverses()));
            cluster.scheduler.runFor(5000);

            assertThat(cluster.await(tao.jobAsync(job.id())))
                    .get()
                    .extracting(Job::done, Job::rows)
                    .containsExactly(true, 0L);
        }
    }

    @Test
    void aSubscriberIsNeverTakenPastItsLeadersCache() {
        start(1);
        GraphCache cache = cluster.node("leader-0").cacheOf(0);
        Position held = cache.position(0);
        var lost = new SubscribeResponse(new LogPage(new Position(held.epoch(), held.stamp() + 1), List.of()), 0);
        var passed = new CompletableFuture<SubscribeResponse>();

        cache.passOn(0, lost, Callback.completing(passed));

        assertThatThrownBy(() -> cluster.await(passed)).hasMessageContaining("gone back");
    }

    @Test
    void aFarFollowerLetsGoOfWhatItsReplicaLostBeforeAnyNewEpoch() {
        start(1);
        cluster.addReplicas();
        cluster.startLeader(Network.FAR + "leader", CACHE_BYTES);
        cluster.startFollower(Network.FAR + "follower", "a", CACHE_BYTES, false);
        cluster.awaitReady();
        Tao far = cluster.client(Network.FAR + "client", List.of(Network.FAR + "follower"), Duration.ofSeconds(10));
        SimDatabase.Backup backup = cluster.databaseOf(0).backUp();
        cluster.await(tao.objPutAsync("user", 0, Fields.NONE));
        cluster.scheduler.runFor(1000);
        assertThat(cluster.await(far.objGetAsync("user", 0))).isPresent();

        cluster.node("leader-0").crash();
        cluster.databaseOf(0).restore(backup, 0);
        cluster.scheduler.runFor(3000);

        assertThat(cluster.await(far.objGetAsync("user", 0))).isEmpty();
    }

    private void start(int leaders) {
        cluster = new SimCluster(1, SchemaFile.parse(SCHEMA), 4, 2);
        IntStream.range(0, leaders).forEach(i -> cluster.startLeader("leader-" + i, CACHE_BYTES));
        cluster.startFollower("follower", "a", CACHE_BYTES, false);
        cluster.awaitReady();
        tao = cluster.client("client", List.of("follower"), Duration.ofSeconds(10));
        cluster.scheduler.runFor(2000);
    }
}
