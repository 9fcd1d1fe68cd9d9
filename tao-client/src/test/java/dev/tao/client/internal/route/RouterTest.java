package dev.tao.client.internal.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.internal.route.ScriptedFollowers.State;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.Rendezvous;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.SchemaFile;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tier "a" has three followers and tier "b" has two. */
class RouterTest {
    private static final int SHARDS = 64;
    private static final long A_WHILE_MS = 5000;

    private final ScriptedFollowers followers = new ScriptedFollowers();
    private Router router;

    @BeforeEach
    void addFollowers() {
        List.of("a1", "a2", "a3", "b1", "b2").forEach(address -> followers.add(address, address.substring(0, 1)));
    }

    @Test
    void splitsTheShardsOverTheFirstAddressesTierAndDialsNoOther() {
        start("a2", "b1");
        assertRoutesTo("a1", "a2", "a3");

        followers.runFor(A_WHILE_MS);
        assertThat(followers.connected()).containsExactlyInAnyOrder("a1", "a2", "a3", "b1");
        assertThat(followers.dialled).doesNotContain("b2");
    }

    @Test
    void callThatKeepsFailingTriesItsTierAndThenTheOthers() {
        start("a1");
        router.detour(2, read(0), followers.nanoTime(), Callback.of(reply -> {}, failure -> {}));
        followers.runFor(A_WHILE_MS);
        followers.served.clear();

        for (int failures = 1; failures <= 5; failures++) {
            router.detour(failures, read(0), followers.nanoTime(), Callback.of(reply -> {}, failure -> {}));
            followers.runFor(0);
        }

        assertThat(followers.served.subList(0, 3)).containsExactlyInAnyOrder("a1", "a2", "a3");
        assertThat(followers.served.subList(3, 5)).containsExactlyInAnyOrder("b1", "b2");
    }

    @Test
    void writeGoesWhereTheReadsOfItsShardGo() {
        start("a1");
        for (long id = SHARDS; id < 2 * SHARDS; id++) {
            var unused = send(new ClientCall.Apply(
                    new WriteRequest(null, new Write.Delete(new ObjectKey(id, 1), Condition.NONE))));
        }

        assertThat(followers.served).isEqualTo(owners(List.of("a1", "a2", "a3")));
    }

    @Test
    void failsOverAtOnceWithinTheTierThenToAnotherAndComesBack() {
        start("a1");

        followers.set("a1", State.DEAD);
        assertRoutesTo("a2", "a3");
        followers.set("a2", State.DEAD);
        followers.set("a3", State.DEAD);
        assertRoutesTo("b1", "b2");

        followers.set("a3", State.READY);
        followers.runFor(A_WHILE_MS);
        assertRoutesTo("a3");
    }

    @ParameterizedTest
    @EnumSource(names = {"NOT_READY", "SILENT"})
    void followerIsPassedOverUntilItIsReadyAgain(State trouble) {
        start("a1");

        followers.set("a2", trouble);
        followers.runFor(2000);
        assertRoutesTo("a1", "a3");

        followers.set("a2", State.READY);
        followers.runFor(2000);
        assertRoutesTo("a1", "a2", "a3");
    }

    @Test
    void followerThatIsNotReadyIsBetterThanNone() {
        start("a1");
        List.of("a1", "a3", "b1", "b2").forEach(address -> followers.set(address, State.DEAD));
        followers.set("a2", State.NOT_READY);
        followers.runFor(A_WHILE_MS);

        assertRoutesTo("a2");
    }

    @Test
    void findsTheSuccessorOfAFollowerThatIsNoLongerReady() {
        List.of("a2", "a3", "b1", "b2").forEach(followers::unlist);
        start("a1");
        followers.set("a1", State.NOT_READY);
        followers.runFor(A_WHILE_MS);

        followers.add("a4", "a");
        followers.runFor(A_WHILE_MS);

        assertRoutesTo("a4");
    }

    @Test
    void withEveryFollowerDeadCallsFailAtOnceAndDialsStayFew() {
        start("a1");
        List.of("a1", "a2", "a3", "b1", "b2").forEach(address -> followers.set(address, State.DEAD));
        followers.dialled.clear();
        followers.runFor(3000);

        assertThatThrownBy(() -> send(read(0)).getNow(null)).hasMessageContaining("is gone");
        assertThat(followers.dialled).hasSizeBetween(5, 5 * 11);
    }

    @Test
    void learnsOfANewcomerAndForgetsAFollowerThatLeft() {
        start("a1");
        followers.add("a4", "a");
        followers.unlist("a2");
        followers.set("a2", State.DEAD);
        followers.runFor(A_WHILE_MS);
        followers.dialled.clear();
        followers.runFor(A_WHILE_MS);

        assertRoutesTo("a1", "a3", "a4");
        assertThat(followers.dialled).isEmpty();
    }

    @Test
    void followerThatAnswersIsKeptThoughItsHeartbeatLapsed() {
        start("a1");
        followers.unlist("a2");
        followers.runFor(A_WHILE_MS);

        assertRoutesTo("a1", "a2", "a3");
    }

    @Test
    void seedThroughATunnelStandsForItsFollower() {
        followers.tunnel("near", "a1");
        followers.tunnel("also-near", "a2");
        start("near", "also-near");
        followers.runFor(A_WHILE_MS);

        assertRoutesTo("a1", "a2", "a3");
        assertThat(followers.connected()).containsExactlyInAnyOrder("a1", "a2", "a3");
        assertThat(followers.dialled).doesNotContain("a1");
    }

    @Test
    void readsOfAHotShardAreSpreadForAsLongAsItsOwnFollowerAsks() {
        List<String> tier = List.of("a1", "a2", "a3");
        String home = owners(tier).get(5);
        start("a1");
        tier.forEach(follower -> followers.hot.put(follower, Map.of(5, follower.equals(home) ? 2 : 3, SHARDS, 3)));
        followers.runFor(1000);

        IntStream.range(0, 200).forEach(i -> assertThat(send(read(5))).isCompleted());
        assertThat(Set.copyOf(followers.served)).hasSize(2).contains(home);
        assertThat(Collections.frequency(followers.served, home)).isBetween(80, 120);

        followers.served.clear();
        IntStream.range(0, 20)
                .forEach(i -> assertThat(send(new ClientCall.Apply(
                                new WriteRequest(null, new Write.Delete(new ObjectKey(5, 1), Condition.NONE)))))
                        .isCompleted());
        assertThat(followers.served).containsOnly(home);

        followers.hot.remove(home);
        followers.runFor(1000);
        assertRoutesTo("a1", "a2", "a3");
    }

    @Test
    void aTierOfTheSameNameInAnotherRegionIsUsedOnlyWhenThisRegionHasNobody() {
        followers.unlist("b1");
        followers.unlist("b2");
        followers.add("far", "a", "west");
        followers.add("c1", "c");
        start("a1");
        assertRoutesTo("a1", "a2", "a3");

        List.of("a1", "a2", "a3").forEach(address -> followers.set(address, State.DEAD));
        followers.runFor(A_WHILE_MS);
        assertRoutesTo("c1");
        followers.set("c1", State.DEAD);
        assertRoutesTo("far");
    }

    @Test
    void closingHangsUpAndDialsNoMore() {
        start("a1");
        followers.dialled.clear();

        router.close();
        followers.runFor(A_WHILE_MS);

        assertThat(followers.connected()).isEmpty();
        assertThat(followers.dialled).isEmpty();
        assertThatThrownBy(() -> send(read(0)).getNow(null)).hasMessageContaining("the client is closed");
    }

    private void start(String... seeds) {
        router = new Router(
                new ClusterHolder(new Cluster(1, SHARDS, SchemaFile.parse("objects: {user: }"))),
                List.of(seeds),
                followers,
                followers);
        var started = router.start();
        followers.runFor(0);
        assertThat(started).isCompleted();
    }

    private void assertRoutesTo(String... addresses) {
        followers.served.clear();
        for (int shard = 0; shard < SHARDS; shard++) {
            assertThat(send(read(shard))).isCompleted();
        }
        assertThat(followers.served).isEqualTo(owners(List.of(addresses)));
    }

    private <R> CompletableFuture<R> send(Call<R> call) {
        var reply = new CompletableFuture<R>();
        router.send(call, followers.nanoTime(), Callback.completing(reply));
        followers.runFor(0);
        return reply;
    }

    private static ClientCall.Query read(long id) {
        return new ClientCall.Query(new Read.Get(new ObjectKey(id, 1)));
    }

    private static List<String> owners(List<String> addresses) {
        return IntStream.of(Rendezvous.assign(addresses, SHARDS))
                .mapToObj(addresses::get)
                .toList();
    }
}
