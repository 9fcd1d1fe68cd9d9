package dev.tao.system.scenarios;

import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Stands before a node's port and adds tagged fields to every frame in both directions, as if each end were of a later release. */
final class NewerRelay implements AutoCloseable {
    /** A frame that a later release might push. */
    private static final int NEW_PUSH = 0xf0;

    /** The simple names of the calls that it has relayed. */
    final Set<String> calls = ConcurrentHashMap.newKeySet();

    /** The types of the frames that nodes have sent through it. */
    final Set<Integer> answers = ConcurrentHashMap.newKeySet();

    /** The frame type whose new field is marked as required, if any. */
    volatile int requiredIn = -1;

    /** The type that it gives to the frames of successful replies. */
    volatile int replyType = Frames.REPLY;

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<String> node = new CompletableFuture<>();

    private interface Work {
        void run() throws IOException;
    }

    NewerRelay() throws IOException {
        inBackground(server, () -> {
            while (true) {
                relay(server.accept());
            }
        });
    }

    NewerRelay to(String address) {
        node.complete(address);
        return this;
    }

    int connections() {
        return sockets.size() / 2;
    }

    String address() {
        return "127.0.0.1:" + server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void relay(Socket caller) throws IOException {
        var callee = new Socket(InetAddress.getLoopbackAddress(), Stage.port(node.join()));
        sockets.addAll(List.of(caller, callee));
        Set<Integer> subscribeIds = ConcurrentHashMap.newKeySet();
        inBackground(callee, () -> copy(caller, callee, subscribeIds));
        inBackground(caller, () -> copy(callee, caller, subscribeIds));
    }

    private void copy(Socket from, Socket to, Set<Integer> subscribeIds) throws IOException {
        to.setTcpNoDelay(true);
        var in = new DataInputStream(from.getInputStream());
        while (true) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            var frame = new ByteReader(bytes);
            int type = frame.u8();
            int id = frame.i32();
            var out = new ByteWriter();
            if (type >= Frames.REPLY) {
                answers.add(type);
                Frames.end(Frames.begin(NEW_PUSH, Frames.NO_CALL, out), out);
            } else {
                Call<?> call = Frames.readCall(type, frame);
                calls.add(call.getClass().getSimpleName());
                if (call instanceof PeerCall.Subscribe) {
                    subscribeIds.add(id);
                }
            }
            // The reply to a subscription ends in tagged fields already, so the new ones go before its last byte.
            int kept = type == Frames.REPLY && subscribeIds.remove(id) ? bytes.length - 1 : bytes.length;
            bytes[0] = (byte) (type == Frames.REPLY ? replyType : type);
            int start = out.size();
            var fields = new TaggedWriter(out.i32(0).raw(bytes, 0, kept)).string(40, "from a later release");
            (type == requiredIn ? fields.required() : fields).varint(41, 7).end();
            Frames.end(start, out);
            to.getOutputStream().write(out.array(), 0, out.size());
        }
    }

    /** Runs until a socket closes, and then closes {@code owned}, so that the other end sees it too. */
    private static void inBackground(Closeable owned, Work work) {
        var thread = new Thread(() -> {
            try (owned) {
                work.run();
            } catch (IOException closed) {
                // The usual end of a connection.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
