package dev.tao.system.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.async.NetworkThread;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.VersionRange;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node does with a peer that breaks the binary protocol. */
class ProtocolTest {
    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = Stage.cluster(Engine.SQLITE);
        cluster.tao().objPut("user", 7, Stage.named("Ada"));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void otherConnectionsAreStillServed() {
        assertThat(Stage.name(cluster.tao().objGet("user", 7))).contains("Ada");
    }

    @Test
    void clientOfVersion1IsToldTheUpgradeStepInAnErrorThatItCanRead() throws IOException {
        try (var peer = new RawPeer(cluster.address())) {
            peer.send(out -> out.i32(11)
                    .u8(1)
                    .i32(1)
                    .raw("TAO!".getBytes(UTF_8))
                    .varint(1)
                    .string(""));

            RawPeer.Frame refusal = peer.receive();
            assertThat(List.of(refusal.type(), refusal.id(), refusal.body().u8()))
                    .containsExactly(0x81, 0, 0);
            assertThat(refusal.body().string()).contains("version 2, not 1", "rebuild the application", "CHANGELOG.md");
        }
    }

    @Test
    void handshakeAgreesOnTheNewestVersionThatBothSidesSpeak() throws IOException {
        try (var peer = new RawPeer(cluster.address())) {
            assertThat(peer.call(new ClientCall.Hello(new VersionRange(2, 99), ""))
                            .version())
                    .isEqualTo(2);
        }
        try (var peer = new RawPeer(cluster.address())) {
            peer.send(1, new ClientCall.Hello(new VersionRange(98, 99), ""));

            assertThat(peer.farewell()).contains("version 2, not 98 to 99", "upgrade the nodes");
        }
    }

    @Test
    void callBeforeTheHandshakeIsRefused() throws IOException {
        try (var peer = new RawPeer(cluster.address())) {
            peer.send(1, new ClientCall.Ping());

            assertThat(peer.farewell()).contains("handshake");
        }
    }

    @Test
    void httpRequestIsToldThatThisIsTheBinaryPort() throws IOException {
        try (var peer = new RawPeer(cluster.address())) {
            peer.send(out -> out.raw("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)));

            assertThat(peer.farewell()).contains("binary protocol");
        }
    }

    @Test
    void oversizeFrameIsRefusedFromItsLengthAlone() throws IOException {
        try (var peer = RawPeer.greeted(cluster.address())) {
            peer.send(out -> out.i32(Frames.CALL_BYTES_MAX + 1));

            assertThat(peer.farewell()).contains("over the limit of " + Frames.CALL_BYTES_MAX);
        }
    }

    /** Empty, and with no whole id. */
    @ParameterizedTest
    @ValueSource(strings = {"", "0300"})
    void malformedFrameEndsTheConnectionWithAReason(String hex) throws IOException {
        byte[] frame = HexFormat.of().parseHex(hex);
        try (var peer = RawPeer.greeted(cluster.address())) {
            peer.send(out -> out.i32(frame.length).raw(frame));

            assertThat(peer.farewell()).isNotBlank();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "7f, '', no call is numbered 127",
        "02, 0000, longer than its content",
        "02, 060100, required field",
        "03, 00, ends early",
        "03, 00090101, no read is numbered 9",
        "04, 000000007f010100, numbered 127",
        "40, 034e6577027b7d, no call is named \"New\"",
        "40, 05436865636b027b7d, its JSON is no Check"
    })
    void callThatCannotBeReadFailsAlone(String type, String body, String reason) throws IOException {
        byte[] frame = HexFormat.of().parseHex(type + "00000009" + body);
        try (var peer = RawPeer.greeted(cluster.address())) {
            peer.send(out -> out.i32(frame.length).raw(frame));

            RawPeer.Frame reply = peer.receive();
            assertThat(List.of(reply.type(), reply.id())).containsExactly(Frames.ERROR, 9);
            TaoException failure = Frames.readError(reply.body());
            assertThat(failure.code()).isEqualTo(ErrorCode.UNSUPPORTED);
            assertThat(failure).hasMessageContainingAll(reason, "upgrade the node");
            assertThat(peer.call(new ClientCall.Ping()).ready()).isTrue();
        }
    }

    @Test
    void operatorsCallWithNumbersOutOfRangeIsRefused() throws IOException {
        try (var peer = RawPeer.greeted(cluster.address())) {
            Stage.assertFails(ErrorCode.INVALID_REQUEST, () -> peer.call(new InspectCall.Check(CheckPart.COUNTS, -1)));
            Stage.assertFails(
                    ErrorCode.INVALID_REQUEST,
                    () -> peer.call(new AdminCall.RecoverShards(true, List.of(Stage.SHARDS))));
        }
    }

    @Test
    void blockingAdminCallOnANetworkThreadThrowsAndIsNotSent() throws Exception {
        try (Admin admin = Admin.connect(cluster.address())) {
            Schema wider = SchemaFile.parse(Stage.SCHEMA.replace("photo: bytes", "photo: bytes, age: int"));
            int version = admin.schema().version();
            var altered = new FutureTask<>(() -> admin.alter(version, wider));
            new NetworkThread("test", altered).start();

            assertThatThrownBy(altered::get)
                    .hasCauseInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("network thread");
            assertThat(admin.alter(version, wider).version()).isEqualTo(version + 1);
        }
    }

    @Test
    void callThatDoesNotFitTheSchemaFailsAloneAndWritesNothing() throws IOException {
        ObjectKey user =
                new ObjectKey(7, cluster.tao().schema().objectType("user").number());
        var garbled = new Write.Put(user, OptionalLong.empty(), Blob.wrap(new byte[] {-1}), Condition.NONE);
        var notAnEdge = new Write.Deliver(
                List.of(new DerivedRow(DerivedRow.Kind.INVERSE, user, Row.tombstone(Long.MAX_VALUE - 1, 0))), 1, false);
        try (var peer = RawPeer.greeted(cluster.address(), cluster.secret())) {
            Stage.assertFails(
                    ErrorCode.UNKNOWN_TYPE, () -> peer.call(new ClientCall.Query(new Read.Get(new ObjectKey(7, 999)))));
            Stage.assertFails(
                    ErrorCode.UNKNOWN_TYPE,
                    () -> peer.call(
                            new ClientCall.Query(new Read.Range(new ListKey(7, user.type()), Window.newest(1)))));
            Stage.assertFails(
                    ErrorCode.INVALID_REQUEST, () -> peer.call(new ClientCall.Apply(new WriteRequest(null, garbled))));
            Stage.assertFails(
                    ErrorCode.INVALID_REQUEST,
                    () -> peer.call(new ClientCall.Apply(new WriteRequest(null, notAnEdge))));
            Stage.assertFails(ErrorCode.UNAVAILABLE, () -> peer.call(new PeerCall.Subscribe(0, 0)));

            assertThat(peer.call(new ClientCall.Ping()).ready()).isTrue();
        }
    }
}
