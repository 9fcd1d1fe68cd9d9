package dev.tao.system.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.access.AccessSettings;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Detour;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** A client, a follower and a leader, each of which meets the next as a peer that knows more fields. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RollingUpgradeTest {
    private static TestCluster cluster;
    private static NewerRelay toLeader;
    private static NewerRelay toFollower;
    private static Server follower;
    private static Tao tao;

    @BeforeAll
    static void start() throws IOException {
        cluster = Stage.cluster(Engine.SQLITE);
        toLeader = new NewerRelay().to(cluster.leader().address());
        toFollower = new NewerRelay();
        // It advertises the relay, or clients would go round that.
        follower = new Server(
                Detour.open(cluster.databases().urls(), leader -> toLeader.address()),
                new ServerSettings(
                        Set.of(Node.Role.FOLLOWER),
                        "127.0.0.1",
                        0,
                        0,
                        Address.parse(toFollower.address()),
                        "apart",
                        "",
                        Stage.CACHE_BYTES,
                        FreshnessBound.UNLIMITED_MS,
                        1,
                        false,
                        AccessSettings.NONE,
                        Timings.DEFAULT));
        toFollower.to(follower.address());
        Stage.eventually().until(follower::isReady);
        tao = Tao.connect(List.of(toFollower.address()), Stage.PATIENCE);
    }

    @AfterAll
    static void stop() throws IOException {
        tao.close();
        follower.discard();
        toFollower.close();
        toLeader.close();
        cluster.close();
    }

    @AfterEach
    void requireNothing() {
        toFollower.requiredIn = -1;
        toLeader.requiredIn = -1;
    }

    @Test
    void optionalFieldsAndUnknownPushesAreSkippedByEveryone() {
        cluster.tao().objPut("user", 1, Stage.named("Ada"));
        assertThat(Stage.name(tao.call(Op.objGet("user", 1).latest()))).contains("Ada");
        tao.objPut("user", 1, Stage.named("Grace"));
        assertThat(Stage.name(tao.objGet("user", 1))).contains("Grace");
        Stage.eventually().until(() -> toLeader.calls.contains("GetWatermarks"));

        // Until the leader has confirmed a shard, the follower reads it from the database.
        var id = new AtomicLong(100);
        Stage.eventually().until(() -> {
            tao.objGet("user", id.incrementAndGet());
            tao.objPut("user", id.get(), Stage.named("new"));
            return toLeader.calls.contains("Fill") && toLeader.answers.contains(Frames.PUSH);
        });

        try (Admin admin = Admin.connect(toFollower.address())) {
            assertThat(admin.status().databases()).hasSize(2);
            assertThat(admin.stats().get(Stat.HITS)).isPositive();
            Stage.assertFails(ErrorCode.INVALID_REQUEST, () -> admin.move(99, "db1", 0, Duration.ZERO));
        }
        assertThat(toFollower.calls).contains("Hello", "ListFollowers", "Query", "Apply", "GetStatus", "MoveShard");
        assertThat(toLeader.calls).contains("Hello", "Subscribe", "Commit");
    }

    @Test
    void writeWithAnUnknownRequiredFieldIsRefusedByEitherNodeAndNotApplied() {
        toFollower.requiredIn =
                new ClientCall.Apply(new WriteRequest(null, null)).kind().frameType();
        assertRefused(2);
        toFollower.requiredIn = -1;
        toLeader.requiredIn = new PeerCall.Commit(null).kind().frameType();
        assertRefused(2);
        toLeader.requiredIn = -1;

        assertThat(tao.call(Op.objGet("user", 2).latest())).isEmpty();
        tao.objPut("user", 2, Stage.named("accepted"));
        assertThat(Stage.name(tao.objGet("user", 2))).contains("accepted");
    }

    @Test
    void replyWithAnUnknownRequiredFieldOrFrameTypeFailsItsCall() throws IOException {
        try (var relay = new NewerRelay().to(follower.address());
                Admin admin = Admin.connect(relay.address())) {
            relay.requiredIn = Frames.REPLY;
            assertThatThrownBy(admin::stats).hasMessageContaining("required field that only a later release");

            relay.requiredIn = -1;
            relay.replyType = 0xf1;
            assertThatThrownBy(admin::stats).hasMessageContaining("no reply has the frame type 241");

            relay.replyType = Frames.REPLY;
            assertThat(admin.stats().get(Stat.PID))
                    .isEqualTo(ProcessHandle.current().pid());
        }
    }

    /** Last, since it breaks the follower's connection, which would leave another test's write in doubt. */
    @Test
    @Order(Integer.MAX_VALUE)
    void followerThatCannotReadAPushReconnectsAndStaysFresh() {
        tao.objPut("user", 3, Stage.named("old"));
        assertThat(Stage.name(tao.objGet("user", 3))).contains("old");
        int connections = toLeader.connections();

        toLeader.requiredIn = Frames.PUSH;
        Stage.eventually().until(() -> {
            cluster.tao().objPut("user", 3, Stage.named("again"));
            return toLeader.connections() > connections;
        });
        cluster.tao().objPut("user", 3, Stage.named("new"));

        Stage.eventually().until(() -> Stage.name(tao.objGet("user", 3)), Optional.of("new")::equals);
    }

    private static void assertRefused(long id) {
        assertThatThrownBy(() -> tao.objPut("user", id, Stage.named("refused")))
                .hasMessageContainingAll("required field", "upgrade the node")
                .isInstanceOfSatisfying(
                        TaoException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED));
    }
}
