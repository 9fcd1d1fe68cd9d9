package dev.tao.client.internal.net;

import dev.tao.client.access.Access;
import dev.tao.protocol.Address;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.NetworkThread;
import dev.tao.protocol.net.ByteSocket;
import dev.tao.protocol.net.Connector;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Owns one client's loop and sockets, and so all of its threads. */
public final class JdkConnector implements Connector, AutoCloseable {
    private final Access access;
    private final ClientLoop loop = new ClientLoop();
    private final Set<JdkSocket> sockets = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    /** Reads the token and the authorities once, so that an unusable file is the caller's error and not a node's. */
    public JdkConnector(Access access) {
        var unusedToken = access.token();
        var unusedTls = access.sslContext();
        this.access = access;
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public ByteSocket connect(Address address, ByteSocket.Listener listener) {
        var socket = new JdkSocket(address, loop, listener, sockets::remove);
        if (!closed.isDone()) {
            sockets.add(socket);
            socket.start(access::sslContext);
        }
        return socket;
    }

    @Override
    public String token() {
        return access.token();
    }

    @Override
    public boolean usesTls() {
        return access.usesTls();
    }

    /** Ends the threads after two turns of the loop, in which a router closes its connections and they fail their calls. */
    @Override
    public void close() {
        loop.execute(() -> loop.execute(() -> {
            sockets.forEach(JdkSocket::close);
            loop.close();
            closed.complete(true);
        }));
        if (!NetworkThread.isCurrent()) {
            closed.join();
        }
    }
}
