package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Admin;
import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.node.cache.GraphCache;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What is still on its way when a database loses its last commits. */
class LossRaceTest {
    private static final Schema SCHEMA = SchemaFile.parse("""
        objects:
          user:
        associations:
          follows: {from: user, to: user, inverse: followed_by}
        """);

    private SimCluster sim;
    private Tao tao;

    @Test
    void aLostInverseThatWaitsForASlowCommitIsStillMended() {
        start(1);
        SimDatabase.Backup backup = sim.databaseOf(0).backUp();
        sim.databaseOf(1).stallCommits(1800);
        var unused = tao.assocAddAsync(0, "follows", 1);
        sim.scheduler.runFor(50);

        sim.databaseOf(0).restore(backup, 0);
        sim.scheduler.runFor(8000);

        assertThat(sim.await(tao.assocCountAsync(1, "followed_by"))).isOne();
        assertThat(sim.await(tao.assocCountAsync(0, "follows"))).isOne();
    }

    @Test
    void mendingLeavesANewWriteToItsOutbox() {
        for (int lateMs = 0; lateMs < 1000; lateMs += 200) {
            start(2);
            sim.scheduler.runFor(lateMs);
            List<SimNode> leaders =
                    sim.nodes().stream().filter(node -> !node.isFollower()).toList();
            leaders.forEach(one -> leaders.forEach(other -> sim.network.cut(one.address, other.address, 100)));
            List<Inverse> inverses = LongStream.of(1, 2, 3)
                    .mapToObj(id -> tao.submit(Op.assocAdd(0, "follows", id, Fields.NONE)))
                    .toList()
                    .stream()
                    .map(write -> sim.await(write).inverse())
                    .toList();
            assertThat(inverses).contains(Inverse.PENDING);

            Job job = sim.await(tao.callAsync(Admin.resendHalves()));
            sim.scheduler.runFor(5000);

            assertThat(sim.await(tao.jobAsync(job.id())))
                    .get()
                    .extracting(Job::done, Job::rows)
                    .containsExactly(true, 0L);
        }
    }

    @Test
    void aSubscriberIsNeverTakenPastItsLeadersCache() {
        start(1);
        GraphCache cache = sim.node("leader-0").roles.role().cache();
        Position held = cache.position(0);
        var lost = new SubscribeResponse(new LogPage(new Position(held.epoch(), held.stamp() + 1), List.of()), 0);
        var passed = new CompletableFuture<SubscribeResponse>();

        cache.passOn(0, lost, Callback.completing(passed));

        assertThatThrownBy(() -> sim.await(passed)).hasMessageContaining("gone back");
    }

    @Test
    void aFarFollowerLetsGoOfWhatItsReplicaLostBeforeAnyNewEpoch() {
        start(1);
        sim.addReplicas();
        sim.startLeader(Network.FAR + "leader", 1 << 20);
        sim.startFollower(Network.FAR + "follower", "a", 1 << 20, false);
        sim.awaitReady();
        Tao far = sim.client(Network.FAR + "client", List.of(Network.FAR + "follower"), Duration.ofSeconds(10));
        SimDatabase.Backup backup = sim.databaseOf(0).backUp();
        sim.await(tao.objPutAsync("user", 0, Fields.NONE));
        sim.scheduler.runFor(1000);
        assertThat(sim.await(far.objGetAsync("user", 0))).isPresent();

        sim.node("leader-0").crash();
        sim.databaseOf(0).restore(backup, 0);
        sim.scheduler.runFor(3000);

        assertThat(sim.await(far.objGetAsync("user", 0))).isEmpty();
    }

    private void start(int leaders) {
        sim = new SimCluster(1, SCHEMA, 4, 2);
        IntStream.range(0, leaders).forEach(i -> sim.startLeader("leader-" + i, 1 << 20));
        sim.startFollower("follower", "a", 1 << 20, false);
        sim.awaitReady();
        tao = sim.client("client", List.of("follower"), Duration.ofSeconds(10));
        sim.scheduler.runFor(2000);
    }
}
