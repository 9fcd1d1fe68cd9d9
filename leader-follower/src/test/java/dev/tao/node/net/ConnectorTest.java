package dev.tao.node.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.access.Access;
import dev.tao.client.internal.net.JdkConnector;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.net.Connector;
import dev.tao.protocol.net.SocketDialer;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ConnectionRefused;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ConnectorTest {
    @Test
    void aNodeTellsAPortThatNobodyListensOnFromOneThatHangsUp() throws IOException {
        try (var threads = new EventLoops("test", 1)) {
            assertTellsRefusalFromHangUp(new NettyConnector(threads.next(), ConnectionSettings.NONE));
        }
    }

    @Test
    void aClientTellsAPortThatNobodyListensOnFromOneThatHangsUp() throws IOException {
        try (var connector = new JdkConnector(Access.NONE)) {
            assertTellsRefusalFromHangUp(connector);
        }
    }

    private static void assertTellsRefusalFromHangUp(Connector connector) throws IOException {
        var dialer = new SocketDialer(connector, new Cluster(1, 1, SchemaFile.parse("objects: {user: }")));
        String address;
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + server.getLocalPort();
            CompletableFuture<Boolean> hungUpOn = isRefused(dialer, address);
            server.accept().close();
            assertThat(hungUpOn.join()).isFalse();
        }

        assertThat(isRefused(dialer, address).join()).isTrue();
    }

    private static CompletableFuture<Boolean> isRefused(SocketDialer dialer, String address) {
        return dialer.dial(address, entry -> {}, () -> {})
                .ask(new ClientCall.Ping(), Duration.ofMinutes(1))
                .handle((pong, failure) -> ConnectionRefused.caused(TaoException.from(failure)));
    }
}
