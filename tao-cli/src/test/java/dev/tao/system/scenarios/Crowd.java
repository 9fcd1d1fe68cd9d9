package dev.tao.system.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;

/** Many connections to one port of a test's node, which each send the same bytes and then neither send nor read. */
final class Crowd implements AutoCloseable {
    private final List<Socket> sockets = new ArrayList<>();

    Crowd(int port, int size, byte[] bytes) throws IOException {
        while (sockets.size() < size) {
            var socket = new Socket();
            sockets.add(socket);
            socket.setReceiveBufferSize(4096);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            send(socket, bytes);
        }
    }

    /** Sends to each, and counts those whose next bytes hold this text. */
    int countAnswering(byte[] bytes, String text) throws IOException {
        for (Socket socket : sockets) {
            send(socket, bytes);
        }
        int count = 0;
        byte[] reply = new byte[1024];
        for (Socket socket : sockets) {
            socket.setSoTimeout((int) Stage.PATIENCE.toMillis());
            int length = socket.getInputStream().read(reply);
            count += length > 0 && new String(reply, 0, length, UTF_8).contains(text) ? 1 : 0;
        }
        return count;
    }

    /** Reads at last, until it meets a connection that the node has closed. */
    boolean isAnyCutOff() throws IOException {
        for (Socket socket : sockets) {
            socket.setSoTimeout(5);
            try {
                socket.getInputStream().transferTo(java.io.OutputStream.nullOutputStream());
                return true;
            } catch (SocketException reset) {
                return true;
            } catch (SocketTimeoutException stillOpen) {
                // The next one may not be.
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private static void send(Socket socket, byte[] bytes) throws IOException {
        try {
            socket.getOutputStream().write(bytes);
        } catch (SocketException refused) {
            // The node may hang up before all is sent, which isAnyCutOff finds too.
        }
    }
}
