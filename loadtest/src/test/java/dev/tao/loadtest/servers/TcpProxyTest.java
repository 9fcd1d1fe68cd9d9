package dev.tao.loadtest.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TcpProxyTest {
    private static final int SILENCE_MS = 50;

    private ServerSocket listener;
    private TcpProxy proxy;
    private Socket client;
    private Socket server;

    @BeforeEach
    void connectThroughAProxy() throws IOException {
        listener = new ServerSocket(0, 8, ProcessEnvironment.address(0).getAddress());
        proxy = TcpProxy.to(listener.getLocalPort());
        client = dial();
        server = listener.accept();
    }

    @AfterEach
    void close() throws IOException {
        proxy.close();
        client.close();
        server.close();
        listener.close();
    }

    @Test
    void oneWayStallHoldsOnlyThatDirectionAndDeliversLate() throws IOException {
        proxy.stallOneWay(TcpProxy.Direction.TO_CLIENT);

        server.getOutputStream().write(1);
        assertPasses(client, server);
        assertSilent(client);

        proxy.resume();
        assertThat(client.getInputStream().read()).isEqualTo(1);
    }

    @Test
    void stallOfOpenConnectionsSparesNewOnes() throws IOException {
        proxy.stallHalf();

        client.getOutputStream().write(1);
        try (Socket second = dial();
                Socket accepted = listener.accept()) {
            assertPasses(second, accepted);
        }
        assertSilent(server);
    }

    @Test
    void refusalClosesOldAndNewConnectionsUntilResumed() throws IOException {
        proxy.refuse();

        assertThat(client.getInputStream().read()).isEqualTo(-1);
        try (Socket refused = dial()) {
            assertThat(refused.getInputStream().read()).isEqualTo(-1);
        }

        proxy.resume();
        try (Socket again = dial();
                Socket accepted = listener.accept()) {
            assertPasses(again, accepted);
        }
    }

    @Test
    void delayedBytesArriveNoSooner() throws IOException {
        proxy.delay(SILENCE_MS);
        long start = System.nanoTime();

        assertPasses(client, server);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(SILENCE_MS));
    }

    private Socket dial() throws IOException {
        return new Socket(listener.getInetAddress(), proxy.port());
    }

    private static void assertPasses(Socket from, Socket to) throws IOException {
        from.getOutputStream().write(7);
        assertThat(to.getInputStream().read()).isEqualTo(7);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(SILENCE_MS);
        assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout(0);
    }
}
