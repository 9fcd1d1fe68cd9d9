package dev.tao.node.net;

import dev.tao.node.access.Keyring;
import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.async.Futures;
import dev.tao.schema.TaoException;
import io.vertx.core.Future;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A node's binary port, accepting on every event loop. */
final class BinaryServer implements AutoCloseable {
    private static final long CLOSE_WAIT_MS = 1000;

    /** Vert.x shares one free port among the servers that ask for the same negative one. */
    private static final AtomicInteger FREE_PORT_TOKENS = new AtomicInteger(-1000);

    private final List<NetServer> servers = new ArrayList<>();
    private final PeerMemory memory;
    private final Keyring keyring;
    private volatile @Nullable CallDispatcher service;

    /** Binds the port, so that its number is known; connections are turned away until {@link #serve}. */
    BinaryServer(ListenerConfig listenerConfig, int port, PeerMemory memory) {
        this.memory = memory;
        this.keyring = listenerConfig.keyring();
        NetServerOptions options = listenerConfig
                .secure(new NetServerOptions())
                .setHost(listenerConfig.host())
                .setPort(port == 0 ? FREE_PORT_TOKENS.decrementAndGet() : port);
        try {
            for (int i = 0; i < listenerConfig.eventLoops(); i++) {
                servers.add(Futures.await(listen(new VertxLoop(listenerConfig.vertx()), options)));
            }
        } catch (TaoException e) {
            close();
            throw TaoException.unavailable("cannot listen on " + listenerConfig.host() + ":" + port + " ("
                    + e.getMessage() + "); stop what uses it or pick another --port");
        }
    }

    int port() {
        return servers.get(0).actualPort();
    }

    void renew(ServerSSLOptions tls) {
        servers.forEach(server -> server.updateSSLOptions(tls).await());
    }

    void serve(CallDispatcher ready) {
        service = ready;
    }

    @Override
    public void close() {
        // Netty logs an error if the loops stop while a port is still closing.
        Future.join(servers.stream().map(NetServer::close).toList())
                .timeout(CLOSE_WAIT_MS, TimeUnit.MILLISECONDS)
                .otherwiseEmpty()
                .await();
    }

    private CompletableFuture<NetServer> listen(VertxLoop loop, NetServerOptions options) {
        var listening = new CompletableFuture<NetServer>();
        var hits = new HitBatch();
        loop.execute(() -> loop.vertx()
                .createNetServer(options)
                // A failed handshake is the peer's to report. Any stranger could fill the log with them.
                .exceptionHandler(handshake -> {})
                .connectHandler(socket -> {
                    CallDispatcher ready = service;
                    if (ready == null) {
                        socket.close();
                    } else {
                        new ServerConnection(socket, loop, ready, hits, memory, keyring);
                    }
                })
                .listen()
                .onComplete(
                        listening::complete,
                        failure -> listening.completeExceptionally(
                                TaoException.unavailable(String.valueOf(failure.getMessage())))));
        return listening;
    }
}
