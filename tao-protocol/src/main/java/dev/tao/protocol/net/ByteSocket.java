package dev.tao.protocol.net;

import dev.tao.schema.bytes.ByteWriter;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A TCP socket, with or without TLS, whose methods do not wait for the peer. It pulls its output when it has room, so small
 * calls that were queued meanwhile leave in one write.
 */
public interface ByteSocket {
    /** Receives a socket's events. All but {@link #takeOutput} are called on the connector's loop. */
    interface Listener {
        /** Returns the bytes to write next, or null if there are none. Called on any thread, first once connected. */
        @Nullable
        ByteWriter takeOutput();

        /** The buffer is valid only during the call. */
        void onBytes(ByteBuffer bytes);

        /** A {@link java.net.ConnectException} must mean that the host refused the connection. */
        void onConnectFailed(Throwable cause);

        /** The cause is null if the peer closed the socket. */
        void onClosed(@Nullable Throwable cause);
    }

    /** Has {@link Listener#takeOutput} called once the socket can write. Any thread may call it. */
    void requestWrite();

    /** The same, for output that is sure to fit the socket's buffer. The calling thread may write it, and so must hold no lock. */
    default void writeSmallOutput() {
        requestWrite();
    }

    /** Closes the socket or stops connecting, and drops unwritten bytes. Called on the loop. */
    void close();
}
