package dev.tao.server;

import dev.tao.node.net.EventLoops;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.node.net.NettyLoop;
import dev.tao.node.placement.Databases;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.Address;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.Transport;
import dev.tao.server.access.Credentials;
import dev.tao.server.access.ListenerConfig;
import dev.tao.server.gateway.Backend;
import dev.tao.server.gateway.Gateway;
import dev.tao.server.metrics.Metrics;
import dev.tao.server.status.ClusterOverview;
import dev.tao.sql.Node;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server process: its nodes, its gateway, and the threads and databases that they share. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final long SIGN_OFF_MS_MAX = 1000;

    private final Databases databases;
    private final ServerSettings settings;
    private final Metrics metrics = new Metrics();

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final List<RunningNode> nodes = new ArrayList<>();
    private final String httpUrl;
    private final Transport local;
    private final CompletableFuture<Throwable> crash = new CompletableFuture<>();
    private volatile boolean stopping;

    /** Starts serving, and takes the databases over. It becomes ready in the background. */
    public Server(Databases databases, ServerSettings settings) {
        this.databases = databases;
        this.settings = settings;
        closers.push(databases::close);
        closers.push(metrics::close);
        try {
            int eventLoops = Runtime.getRuntime().availableProcessors();
            var portThreads = new EventLoops("tao-port", eventLoops);
            closers.push(portThreads::close);
            Vertx vertx = Gateway.newVertx(eventLoops);
            closers.push(() -> vertx.close().await());
            var credentials = new Credentials(vertx, settings.access(), databases.secret());
            var listenerConfig = new ListenerConfig(settings.host(), credentials.keyring(), credentials.tls());
            MemoryBudgets memory = MemoryBudgets.besideCache(settings.cacheBytes());
            for (NodeSettings node : settings.nodes()) {
                // If it shared the follower's budget, a leader would refuse the very writes that the follower had
                // admitted.
                add(
                        listenerConfig,
                        portThreads,
                        node,
                        node.role() == Node.Role.LEADER && settings.follows()
                                ? MemoryBudgets.besideCache(settings.cacheBytes())
                                : memory);
            }
            Watchdog watchdog = front().newWatchdog();
            NettyLoop localLoop = portThreads.next();
            local = front().local(localLoop);
            Gateway gateway = Gateway.start(
                    vertx, eventLoops, listenerConfig, settings.httpPort(), backend(localLoop, watchdog), memory);
            closers.push(gateway::close);
            httpUrl = (settings.access().usesTls() ? "https://" : "http://")
                    + new Address(settings.ownHost(), gateway.port());
            closers.push(credentials::close);
            credentials.follow(tls -> {
                gateway.renew(tls);
                nodes.forEach(node -> node.renew(tls));
            });
            // Last, so that a process that cannot have its ports never takes shards from one that has them.
            nodes.forEach(node -> node.serve(watchdog));
            watchdog.start(() -> nodes.forEach(RunningNode::start));
            closers.push(() -> signOff(watchdog));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Returns the binary port as host:port, under the same host as {@link #httpUrl}. */
    public String address() {
        return new Address(settings.ownHost(), front().port()).toString();
    }

    public String httpUrl() {
        return httpUrl;
    }

    /** Returns a way to the process's follower that needs no socket and no token, for a mirror in the same process. */
    public Transport localTransport() {
        return local;
    }

    public boolean isReady() {
        return !stopping && !crash.isDone() && nodes.stream().allMatch(RunningNode::isReady);
    }

    /** Completes if a role meets an exception. It has then stopped, so its leases lapse; the process should end. */
    public CompletableFuture<Throwable> crash() {
        return crash.copy();
    }

    /** Stops being ready and hands its work over, but goes on serving whoever still calls. */
    public void leave() {
        stopping = true;
        front().leave();
    }

    /** Closes without handing anything over, which is quicker when the databases are about to be thrown away. */
    public void discard() {
        nodes.forEach(RunningNode::skipHandover);
        close();
    }

    @Override
    public synchronized void close() {
        stopping = true;
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    /** Beacons that are not removed in time lapse by themselves. */
    private static void signOff(Watchdog watchdog) {
        var stopped = new CompletableFuture<Boolean>();
        watchdog.stop(() -> stopped.complete(true));
        stopped.completeOnTimeout(false, SIGN_OFF_MS_MAX, TimeUnit.MILLISECONDS).join();
    }

    private void add(ListenerConfig listenerConfig, EventLoops portThreads, NodeSettings own, MemoryBudgets memory) {
        String role = own.role().name().toLowerCase(Locale.ROOT);
        var node = new RunningNode(
                listenerConfig,
                portThreads,
                settings.access().toPeers(databases.secret()),
                databases,
                own,
                memory,
                metrics.forNode(databases.cluster(), role),
                bug -> {
                    LOG.error("the {} has met a bug in tao and cannot go on", role, bug);
                    crash.complete(bug);
                });
        nodes.add(node);
        closers.push(node::close);
        metrics.watchNode(role, node.inspector(), node.loop());
    }

    private Backend backend(NettyLoop loop, Watchdog watchdog) {
        RunningNode node = front();
        metrics.watchCluster(databases, node.inspector(), node.loop());

        Dialer dialer = node.dialer(loop, local);
        var clients = new GatewayClients(databases.cluster(), node);
        closers.push(clients::close);
        return new Backend(
                thread -> settings.follows() ? clients.open(NettyLoop.on(thread)) : null,
                this::isReady,
                metrics.forGateway(settings.follows() ? "follower" : "leader"),
                metrics::scrape,
                () -> ClusterOverview.gather(databases.cluster().current(), local, dialer),
                () -> Instant.ofEpochMilli(watchdog.nowMicros() / 1000));
    }

    /** Returns the node that has the process's ports: the follower, if there is one. */
    private RunningNode front() {
        return nodes.get(nodes.size() - 1);
    }
}
