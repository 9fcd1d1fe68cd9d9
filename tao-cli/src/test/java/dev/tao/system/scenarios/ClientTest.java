package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Batch;
import dev.tao.client.BatchException;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.server.Server;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The Java client when its node, or its caller, does the unexpected. */
class ClientTest {
    private static TestCluster cluster;

    private final TcpProxy toFollower = TcpProxy.to(Stage.port(cluster.address()));

    @BeforeAll
    static void start() {
        cluster = Stage.cluster(Engine.SQLITE);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void closeProxy() {
        toFollower.close();
    }

    @Test
    void readsItsOwnWritesAfterFailingOverToAFollowerThatIsBehind() {
        cluster.tao().objPut("user", 7, Stage.named("old"));
        try (TcpProxy toLeader = TcpProxy.to(Stage.port(cluster.leader().address()));
                Server behind = Stage.followerBehind(toLeader, cluster);
                Tao tao = Tao.connect(List.of(Stage.address(toFollower), behind.address()), Stage.PATIENCE)) {
            Tao stranger = cluster.connect(behind);
            assertThat(stranger.objGet("user", 7)).isPresent();

            toLeader.stall();
            tao.objPut("user", 7, Stage.named("new"));
            toFollower.close();

            assertThat(Stage.name(tao.objGet("user", 7))).contains("new");
        }
    }

    @Test
    void aBatchWithAFailedWriteThrowsWithEveryOutcome() {
        Tao tao = cluster.tao();
        Op<TaoObject> put = Op.objPut("user", 201, Stage.named("Ada"));
        Op<Long> badRead = Op.assocCount(201, "nothing");
        List<Op<?>> ops =
                List.of(badRead, put, Op.objUpdate("user", 202, Stage.named("Bob")), Op.objDelete("nobody", 1));

        assertThatThrownBy(() -> tao.batch(ops)).isInstanceOfSatisfying(BatchException.class, thrown -> {
            assertThat(thrown).hasMessageContainingAll("2 of", "index 2", "user 202 does not exist");
            assertThat(thrown.code()).isEqualTo(ErrorCode.NOT_FOUND);
            assertThat(thrown.failedWrites()).containsExactly(2, 3);
            assertThat(thrown.batch().size()).isEqualTo(4);
            assertThat(thrown.batch().failureAt(1)).isEmpty();
            assertThat(thrown.batch().failureAt(3).map(TaoException::code)).contains(ErrorCode.UNKNOWN_TYPE);
            assertThat(tao.objGet("user", 201)).contains(thrown.batch().get(put));
        });
        assertThatThrownBy(tao.batchAsync(ops)::join).hasCauseInstanceOf(BatchException.class);

        Batch onlyAReadFailed = tao.batch(List.of(badRead, put));
        Stage.assertFails(ErrorCode.UNKNOWN_TYPE, () -> onlyAReadFailed.get(badRead));
    }

    @Test
    void anOperationRunsEachTimeThatItIsGiven() {
        Tao tao = cluster.tao();
        WriteOp<TaoObject> add = Op.objAdd("user", Stage.named("triplet"));

        for (Batch batch : List.of(tao.batch(List.of(add, add, add)), tao.transaction(add, add, add))) {
            assertThat(batch.results(add))
                    .map(Result::value)
                    .hasSize(3)
                    .doesNotHaveDuplicates()
                    .endsWith(batch.get(add))
                    .allSatisfy(made -> assertThat(tao.objGet(made.id())).contains(made));
        }
    }

    @Test
    void closingFailsCallsInFlightAndLaterOnes() {
        Tao tao = Tao.connect(List.of(Stage.address(toFollower)), Stage.PATIENCE);
        assertThat(tao.objGet("user", 100)).isEmpty();
        toFollower.stall();
        var read = tao.objGetAsync("user", 1);
        var write = tao.objPutAsync("user", 1, Stage.named("Ada"));

        tao.close();

        assertThat(read).isDone();
        assertThat(write).isDone();
        Stage.assertFails(ErrorCode.UNAVAILABLE, () -> Futures.await(read));
        Stage.assertFails(ErrorCode.OUTCOME_UNKNOWN, () -> Futures.await(write));
        assertThatThrownBy(() -> tao.objGet("user", 1)).hasMessage("the client is closed");
    }

    @Test
    void callToASilentNodeEndsAtItsDeadline() {
        try (Tao tao = Tao.connect(List.of(Stage.address(toFollower)), Duration.ofMillis(200))) {
            toFollower.stall();

            assertThatThrownBy(() -> tao.objGet("user", 1)).hasMessageContaining("did not answer before the deadline");
        }
    }

    @Test
    void blockingOnTheNetworkThreadIsRefused() {
        try (Tao tao = Tao.connect(List.of(Stage.address(toFollower)), Stage.PATIENCE)) {
            toFollower.stall();
            var nested = tao.objGetAsync("user", 1).thenApply(first -> tao.objGet("user", 2));
            toFollower.resume();

            assertThatThrownBy(nested::join)
                    .hasCauseInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("use the Async method");
        }
    }

    @Test
    void leadersPortIsRefusedByName() {
        assertThatThrownBy(() -> Tao.connect(cluster.leader().address()))
                .hasMessage(cluster.leader().address() + " is a leader; give a follower's --port");
    }

    @Test
    void httpPortIsRefusedWithTheCure() {
        String address = cluster.httpUrl().substring("http://".length());

        assertThatThrownBy(() -> Tao.connect(address)).hasMessageContainingAll(address, "--port");
    }

    @Test
    void addressThatDoesNotServeIsPassedOver() {
        try (Tao tao = Tao.connect(List.of(cluster.leader().address(), cluster.address()), Stage.PATIENCE)) {
            assertThat(tao.objGet("user", 100)).isEmpty();
        }
    }
}
