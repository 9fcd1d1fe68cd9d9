package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.harness.Scheduler;
import dev.tao.node.harness.Story;
import dev.tao.node.harness.VirtualNode;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TakeoverTest extends Story<SimCluster> {
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void writesResumeWithinASecondAndAHalfOfAKill(int leaders) {
        for (int phaseMs = 0; phaseMs < 200; phaseMs += 20) {
            start(leaders, true);
            cluster.scheduler.runFor(phaseMs);

            cluster.node("leader-0").crash();

            assertThat(msToWriteEveryShard()).isLessThan(1500);
        }
    }

    @Test
    void aFollowerReportsTheWorkOfItsStandIn() {
        start(1, true);
        VirtualNode follower = cluster.node("follower");
        NodeStats dormant = cluster.await(follower.send(new InspectCall.GetStats()));

        cluster.node("leader-0").crash();
        msToWriteEveryShard();

        NodeStats leading = cluster.await(follower.send(new InspectCall.GetStats()));
        assertThat(dormant.get(Stat.TAKEOVERS)).isZero();
        assertThat(leading.get(Stat.TAKEOVERS)).isEqualTo(8);
        assertThat(leading.get(Stat.WRITES)).isEqualTo(8);
    }

    @Test
    void leadersThatKeepStallingKeepTheirShardsAndGetTheShortLeaseBack() {
        start(2, false);
        stallEachInTurn(3);
        long takeovers = cluster.counters().get(Stat.TAKEOVERS);

        stallEachInTurn(5);

        assertThat(cluster.counters()).containsEntry(Stat.TAKEOVERS, takeovers);
        assertThat(msToWriteEveryShard()).isLessThan(500);

        cluster.scheduler.runFor(61_000);
        cluster.node("leader-0").freeze(60_000);
        assertThat(msToWriteEveryShard()).isLessThan(4500);
    }

    @ParameterizedTest
    @ValueSource(longs = {-600_000, 600_000})
    void aJumpOfTheDatabasesClockDeposesNobody(long ms) {
        start(2, true);
        long takeovers = cluster.counters().get(Stat.TAKEOVERS);

        cluster.databases.get(0).stepClock(ms);
        cluster.scheduler.runFor(5000);

        assertThat(cluster.counters()).containsEntry(Stat.TAKEOVERS, takeovers);
    }

    @Test
    void aClockThatComesBackDoesNotLengthenTheLease() {
        start(3, false);
        cluster.node("leader-0").freeze(2600);
        for (int jump = 0; jump < 2; jump++) {
            cluster.databases.get(0).stepClock(600_000);
            cluster.scheduler.runFor(800);
            cluster.databases.get(0).stepClock(-600_000);
            cluster.scheduler.runFor(300);
        }
        cluster.scheduler.runFor(5000);

        cluster.node("leader-1").freeze(60_000);

        assertThat(msToWriteEveryShard()).isLessThan(4500);
    }

    @Test
    void aLeaderTakesNoShardUntilItsAddressLeadsToIt() {
        start(1, false);
        cluster.network.block("moved", "moved", 10_000);
        VirtualNode moved = cluster.startLeader("moved", CACHE_BYTES);
        cluster.scheduler.runFor(8000);

        assertThat(moved.isReady()).isFalse();
        assertThat(moved.counters()).doesNotContainKey(Stat.TAKEOVERS);
        assertThat(cluster.await(moved.send(new InspectCall.GetHealth())).problems())
                .singleElement()
                .matches(problem -> problem.message().contains("advertises moved"));
        assertThat(msToWriteEveryShard()).isLessThan(500);

        cluster.awaitReady();
        assertThat(moved.counters().get(Stat.TAKEOVERS)).isPositive();
    }

    @Test
    void aRequestIdSentTwiceAsAFirstAttemptFailsNoNeighbour() {
        start(1, false);
        VirtualNode follower = cluster.node("follower");
        int user = cluster.schema().objectType("user").number();
        var twice = new ClientCall.Apply(
                new WriteRequest(new RequestId(1, 1, false), true, 0, 0, new Write.Allocate(0, user, Blob.EMPTY)));
        WriteResult first = cluster.await(follower.send(twice));

        List<CompletableFuture<WriteResult>> batch = IntStream.range(0, 20)
                .mapToObj(i -> follower.send(
                        i == 10
                                ? twice
                                : new ClientCall.Apply(new WriteRequest(
                                        new RequestId(2, i, false),
                                        true,
                                        0,
                                        0,
                                        twice.request().change()))))
                .toList();

        assertThat(cluster.await(Joins.all(batch)))
                .allMatch(result -> result.outcome() == Outcome.CREATED)
                .containsOnlyOnce(first);
    }

    private void start(int leaders, boolean standsIn) {
        cluster = SimCluster.withShortDelays(SCHEMA, 8, 2);
        IntStream.range(0, leaders).forEach(i -> cluster.startLeader("leader-" + i, CACHE_BYTES));
        cluster.awaitReady();
        cluster.startFollower("follower", "a", CACHE_BYTES, standsIn);
        cluster.awaitReady();
        tao = cluster.clientOf("follower");
    }

    private void stallEachInTurn(int rounds) {
        for (int i = 0; i < 2 * rounds; i++) {
            cluster.node("leader-" + i % 2).freeze(4000);
            cluster.scheduler.runFor(5000);
        }
    }

    private long msToWriteEveryShard() {
        long start = cluster.scheduler.now();
        cluster.await(Joins.all(IntStream.range(0, 8)
                .mapToObj(id -> tao.submit(rename(id, "ada")))
                .toList()));
        return (cluster.scheduler.now() - start) / Scheduler.MS;
    }
}
