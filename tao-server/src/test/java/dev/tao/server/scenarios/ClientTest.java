package dev.tao.server.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Tao;
import dev.tao.client.async.Futures;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.schema.ErrorCode;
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
