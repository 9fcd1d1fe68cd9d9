package dev.tao.node.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Tao;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TakeoverTest extends SimStory {
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void writesResumeWithinASecondAndAHalfOfAKill(int leaders) {
        for (int phaseMs = 0; phaseMs < 200; phaseMs += 20) {
            Tao tao = start(leaders, true);
            sim.scheduler.runFor(phaseMs);

            sim.node("leader-0").crash();

            assertThat(msToWriteEveryShard(tao)).isLessThan(1500);
        }
    }

    @Test
    void leadersThatKeepStallingKeepTheirShardsAndGetTheShortLeaseBack() {
        Tao tao = start(2, false);
        stallEachInTurn(3);
        long takeovers = sim.counters().get(NodeStats.TAKEOVERS);

        stallEachInTurn(5);

        assertThat(sim.counters()).containsEntry(NodeStats.TAKEOVERS, takeovers);
        assertThat(msToWriteEveryShard(tao)).isLessThan(500);

        sim.scheduler.runFor(61_000);
        sim.node("leader-0").freeze(60_000);
        assertThat(msToWriteEveryShard(tao)).isLessThan(4500);
    }

    @ParameterizedTest
    @ValueSource(longs = {-600_000, 600_000})
    void aJumpOfTheDatabasesClockDeposesNobody(long ms) {
        start(2, true);
        long takeovers = sim.counters().get(NodeStats.TAKEOVERS);

        sim.databases.get(0).stepClock(ms);
        sim.scheduler.runFor(5000);

        assertThat(sim.counters()).containsEntry(NodeStats.TAKEOVERS, takeovers);
    }

    @Test
    void aLeaderTakesNoShardUntilItsAddressLeadsToIt() {
        Tao tao = start(1, false);
        sim.network.block("moved", "moved", 10_000);
        SimNode moved = sim.startLeader("moved", CACHE_BYTES);
        sim.scheduler.runFor(8000);

        assertThat(moved.isReady()).isFalse();
        assertThat(moved.counters()).doesNotContainKey(NodeStats.TAKEOVERS);
        assertThat(sim.await(moved.ask(new Call.Diagnose())).problems())
                .singleElement()
                .matches(problem -> problem.message().contains("advertises moved"));
        assertThat(msToWriteEveryShard(tao)).isLessThan(500);

        sim.awaitReady();
        assertThat(moved.counters().get(NodeStats.TAKEOVERS)).isPositive();
    }

    @Test
    void aRequestIdSentTwiceAsAFirstAttemptFailsNoNeighbour() {
        start(1, false);
        SimNode follower = sim.node("follower");
        int user = sim.schema().objectType("user").number();
        var twice =
                new Call.Apply(new RequestId(1, 1, false), true, 0, new Write.Allocate(Key.of(0, user), Blob.EMPTY));
        WriteResult first = sim.await(follower.ask(twice));

        List<CompletableFuture<WriteResult>> batch = IntStream.range(0, 20)
                .mapToObj(i -> follower.ask(
                        i == 10 ? twice : new Call.Apply(new RequestId(2, i, false), true, 0, twice.change())))
                .toList();

        assertThat(sim.await(Joins.all(batch)))
                .allMatch(result -> result.outcome() == Outcome.CREATED)
                .containsOnlyOnce(first);
    }

    private Tao start(int leaders, boolean standsIn) {
        create(SCHEMA, 8, 2);
        IntStream.range(0, leaders).forEach(i -> sim.startLeader("leader-" + i, CACHE_BYTES));
        sim.awaitReady();
        sim.startFollower("follower", "a", CACHE_BYTES, standsIn);
        sim.awaitReady();
        return clientOf("follower");
    }

    private void stallEachInTurn(int rounds) {
        for (int i = 0; i < 2 * rounds; i++) {
            sim.node("leader-" + i % 2).freeze(4000);
            sim.scheduler.runFor(5000);
        }
    }

    private long msToWriteEveryShard(Tao tao) {
        long start = sim.scheduler.now();
        sim.await(Joins.all(IntStream.range(0, 8)
                .mapToObj(id -> tao.submit(rename(id, "ada")))
                .toList()));
        return (sim.scheduler.now() - start) / Scheduler.MS;
    }
}
