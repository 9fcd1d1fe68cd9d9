package dev.tao.server.gateway;

import static java.util.Objects.requireNonNull;

import dev.tao.node.net.MemoryBudgets;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.server.access.ListenerConfig;
import dev.tao.server.graphql.PlanCache;
import io.netty.channel.EventLoop;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;

/** A node's HTTP port, served by several event loops. */
public final class Gateway implements AutoCloseable {
    private static final Duration CLOSE_GRACE = Duration.ofSeconds(2);
    /** Longer than a load balancer keeps an idle connection (Google's, 600 s), or it could send a request on one that is closing. */
    private static final int IDLE_SECONDS = 620;
    /** Vert.x gives the servers that ask for the same negative port one free port between them. */
    private static final AtomicInteger FREE_PORT_GROUPS = new AtomicInteger();

    private final List<HttpServer> servers;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Gateway(List<HttpServer> servers) {
        this.servers = servers;
    }

    /** Returns a Vert.x instance that writes no files and does not keep the JVM alive. */
    public static Vertx newVertx(int eventLoops) {
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(eventLoops)
                .setPreferNativeTransport(true)
                .setUseDaemonThread(true)
                .setFileSystemOptions(
                        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
    }

    /** Returns once it listens, on any free port if given 0. */
    public static Gateway start(
            Vertx vertx,
            int eventLoops,
            ListenerConfig listenerConfig,
            int port,
            Backend backend,
            MemoryBudgets memory) {

        int sharedPort = port == 0 ? FREE_PORT_GROUPS.decrementAndGet() : port;
        List<HttpServer> servers = new ArrayList<>();
        var plans = new PlanCache();
        try {
            for (int i = 0; i < eventLoops; i++) {
                servers.add(listen(vertx, listenerConfig, backend, memory, plans, sharedPort));
            }
        } catch (CompletionException e) {
            new Gateway(servers).close();
            throw new TaoException(
                    ErrorCode.UNAVAILABLE,
                    "cannot listen for HTTP on %s:%d (%s); stop what uses that port, or choose another with --http-port"
                            .formatted(
                                    listenerConfig.host(),
                                    port,
                                    requireNonNull(e.getCause()).getMessage()),
                    e);
        }
        return new Gateway(servers);
    }

    public int port() {
        return servers.get(0).actualPort();
    }

    /** Makes new connections use another certificate. It blocks. */
    public void renew(KeyManagerFactory certificate) {
        ServerSSLOptions tls = new ServerSSLOptions().setKeyCertOptions(KeyCertOptions.wrap(certificate));
        servers.forEach(server -> join(server.updateSSLOptions(tls, true)));
    }

    /** Stops accepting, and gives the requests in flight a moment to finish. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            join(Future.join(
                    servers.stream().map(server -> server.shutdown(CLOSE_GRACE)).toList()));
        }
    }

    static HttpServerOptions options() {
        return new HttpServerOptions()
                .setMaxInitialLineLength(HttpLimits.REQUEST_LINE_BYTES)
                .setMaxHeaderSize(HttpLimits.HEADER_BYTES)
                .setIdleTimeout(IDLE_SECONDS)
                .setHttp2ClearTextEnabled(false)
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false)
                .setStrictThreadMode(true);
    }

    private static HttpServer listen(
            Vertx vertx,
            ListenerConfig listenerConfig,
            Backend backend,
            MemoryBudgets memory,
            PlanCache plans,
            int port) {
        HttpServerOptions options = options();
        if (listenerConfig.certificate() != null) {
            options.setSsl(true).setKeyCertOptions(KeyCertOptions.wrap(listenerConfig.certificate()));
        }
        // A failed handshake is the client's to report. Any stranger could fill the log with them.
        HttpServer server = vertx.createHttpServer(options).exceptionHandler(handshake -> {});
        // Each deployment gets the next event loop, and a server's connections run on the loop that called listen.
        join(vertx.deployVerticle(context -> {
            EventLoop loop = ((ContextInternal) context).nettyEventLoop();
            GraphClient client = backend.clients().apply(loop);
            var router = new HttpRouter(backend, client, listenerConfig.keyring(), plans);
            HitQueue hits = client == null || client.local() == null
                    ? null
                    : new HitQueue(
                            loop,
                            new HitResponder(
                                    client.tao(), client.local(), listenerConfig.keyring(), backend.requests()));
            return server.connectionHandler(connection -> {
                        ConnectionMemory peer = ConnectionMemory.attach(connection, memory);
                        if (hits != null) {
                            HitHandler.attach(peer, hits);
                        }
                    })
                    .requestHandler(router::accept)
                    .invalidRequestHandler(router::refuseMalformed)
                    .listen(port, listenerConfig.host());
        }));
        return server;
    }

    private static <T> T join(Future<T> future) {

        return future.toCompletionStage().toCompletableFuture().join();
    }
}
