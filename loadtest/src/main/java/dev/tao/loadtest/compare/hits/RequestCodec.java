package dev.tao.loadtest.compare.hits;

import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** How one protocol asks for pages, and where its replies end. */
interface RequestCodec {
    /** Performs the protocol's handshake on a new connection, which is still in blocking mode. */
    default void greet(SocketChannel channel) throws IOException {}

    /** Writes a batch of requests, for the first {@code count} ids. */
    void request(long[] id1s, int count, int limit, ByteWriter out);

    /**
     * Consumes reply number {@code index} of a batch of {@code count}, and marks its page. Returns false if the reply
     * is incomplete, and the caller then rewinds the buffer.
     */
    boolean next(ReceiveBuffer in, int index, int count);
}
