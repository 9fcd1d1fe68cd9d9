package dev.tao.protocol.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.protocol.Address;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ConnectionTest {
    @Test
    void aBacklogLeavesWholeAndInOrderWithNoLargeArray() {
        var network = new Network();
        Connection connection = Connection.open(network, "node:1", network);
        network.run();
        network.written.clear();

        var call = new ClientCall.ReadRows(Collections.nCopies(1000, new ObjectKey(Long.MAX_VALUE, 1)));
        var expected = new ByteWriter();
        for (int id = 1; id <= 300; id++) {
            connection.send(call, Long.MAX_VALUE, Callback.completing(new CompletableFuture<>()));
            Frames.writeCall(id, call, expected);
        }
        network.welcome();
        network.run();

        var sent = new ByteWriter();
        network.written.forEach(piece -> sent.raw(piece.array(), 0, piece.size()));
        assertThat(ByteBuffer.wrap(sent.array(), 0, sent.size()))
                .isEqualTo(ByteBuffer.wrap(expected.array(), 0, expected.size()));
        assertThat(network.written).allMatch(piece -> piece.array().length < 1 << 20);
    }

    /** One socket, which takes output once for each request as the real ones do, on a loop whose clock stands still. */
    private static final class Network implements Connector, ByteSocket, Loop, Connection.Listener {
        final List<ByteWriter> written = new ArrayList<>();
        private final Queue<Runnable> tasks = new ArrayDeque<>();
        private ByteSocket.Listener events;

        void run() {
            while (!tasks.isEmpty()) {
                tasks.remove().run();
            }
        }

        void welcome() {
            var cluster = new Cluster(1, 1, SchemaFile.parse("objects: {user: }"));
            var reply = new ByteWriter();
            Frames.writeReply(-1, new ClientCall.Hello(""), new HandshakeResponse(2, 1, true, cluster), reply);
            events.onBytes(ByteBuffer.wrap(reply.array(), 0, reply.size()));
        }

        @Override
        public ByteSocket connect(Address address, ByteSocket.Listener listener) {
            events = listener;
            requestWrite();
            return this;
        }

        @Override
        public void requestWrite() {
            execute(() -> written.add(events.takeOutput()));
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public void onClosed(TaoException cause) {
            throw cause;
        }

        @Override
        public Loop loop() {
            return this;
        }

        @Override
        public String token() {
            return "";
        }

        @Override
        public boolean usesTls() {
            return false;
        }

        @Override
        public long nanoTime() {
            return 0;
        }

        @Override
        public void schedule(long delayMs, Runnable task) {}

        @Override
        public void onWelcome(HandshakeResponse welcome) {}

        @Override
        public void close() {}
    }
}
