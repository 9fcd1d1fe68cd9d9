package dev.tao.system.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.bytes.Blob;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
    void anotherVersionIsToldWhichOneTheNodeSpeaks() throws IOException {
        try (var peer = new RawPeer(cluster.address())) {
            peer.send(
                    out -> out.i32(10).u8(1).i32(1).raw("TAO!".getBytes(UTF_8)).varint(99));

            assertThat(peer.farewell()).contains("version " + Call.Hello.VERSION, "not 99");
        }
    }

    @Test
    void callBeforeTheHandshakeIsRefused() throws IOException {
        try (var peer = new RawPeer(cluster.address())) {
            peer.send(1, new Call.Ping());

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

    /** Empty; no whole id; an unknown call; a ping with a body; a query cut short; an unknown read; an unknown write. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0300",
                "7f00000001",
                "020000000100",
                "030000000100",
                "030000000100090101",
                "0400000001007f010100"
            })
    void malformedFrameEndsTheConnectionWithAReason(String hex) throws IOException {
        byte[] frame = HexFormat.of().parseHex(hex);
        try (var peer = RawPeer.greeted(cluster.address())) {
            peer.send(out -> out.i32(frame.length).raw(frame));

            assertThat(peer.farewell()).isNotBlank();
        }
    }

    @Test
    void callThatDoesNotFitTheSchemaFailsAloneAndWritesNothing() throws IOException {
        Key user = Key.of(7, cluster.tao().schema().objectType("user").number());
        var garbled = new Write.Put(user, OptionalLong.empty(), Blob.wrap(new byte[] {-1}), Condition.NONE);
        var notAnEdge = new Write.Deliver(List.of(new KeyedRow(user, Row.tombstone(Long.MAX_VALUE - 1, 0))), 1);
        try (var peer = RawPeer.greeted(cluster.address(), cluster.secret())) {
            Stage.assertFails(ErrorCode.UNKNOWN_TYPE, () -> peer.call(new Call.Query(0, new Read.Get(Key.of(7, 999)))));
            Stage.assertFails(
                    ErrorCode.UNKNOWN_TYPE, () -> peer.call(new Call.Query(0, new Read.Range(user, Window.newest(1)))));
            Stage.assertFails(ErrorCode.INVALID_REQUEST, () -> peer.call(new Call.Apply(null, garbled)));
            Stage.assertFails(ErrorCode.INVALID_REQUEST, () -> peer.call(new Call.Apply(null, notAnEdge)));
            Stage.assertFails(ErrorCode.UNAVAILABLE, () -> peer.call(new Call.Follow(0, 0)));

            assertThat(peer.call(new Call.Ping()).ready()).isTrue();
        }
    }
}
