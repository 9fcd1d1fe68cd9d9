package dev.tao.server;

import dev.tao.client.net.Address;
import dev.tao.client.net.VertxLoop;
import dev.tao.node.net.NodeSettings;
import dev.tao.node.net.PeerMemory;
import dev.tao.node.net.RunningNode;
import dev.tao.server.gateway.Gateway;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** One server process: its nodes, its gateway, and the threads and databases that they share. */
public final class Server implements AutoCloseable {
    /** Beside a follower in the same process, the leader's cache would mostly hold second copies. */
    private static final int SHARED_LEADER_CACHE_DIVISOR = 8;

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final List<RunningNode> nodes = new ArrayList<>();
    private final String httpUrl;
    private volatile boolean stopping;

    /** Starts serving, and takes the databases over. It becomes ready in the background. */
    public Server(Databases databases, ServerSettings settings) {
        closers.push(databases::close);
        try {
            int eventLoops = Runtime.getRuntime().availableProcessors();
            Vertx vertx = VertxLoop.newVertx(eventLoops);
            closers.push(() -> vertx.close().await());
            boolean follows = settings.roles().contains(Node.Role.FOLLOWER);
            PeerMemory memory = PeerMemory.besideCache(settings.cacheBytes());
            long leaderCache = 0;
            if (settings.roles().contains(Node.Role.LEADER)) {
                leaderCache = settings.cacheBytes() / (follows ? SHARED_LEADER_CACHE_DIVISOR : 1);
                add(new RunningNode(
                        vertx,
                        databases,
                        new NodeSettings(
                                Node.Role.LEADER,
                                settings.host(),
                                follows ? 0 : settings.port(),
                                follows ? new Address(settings.host(), 0) : settings.advertised(),
                                "",
                                settings.region(),
                                leaderCache,
                                eventLoops,
                                settings.staleMsMax(),
                                false),
                        // Sharing with the follower, it would refuse the very writes that the follower had let in.
                        follows ? PeerMemory.besideCache(settings.cacheBytes()) : memory));
            }
            if (follows) {
                add(new RunningNode(
                        vertx,
                        databases,
                        new NodeSettings(
                                Node.Role.FOLLOWER,
                                settings.host(),
                                settings.port(),
                                settings.advertised(),
                                settings.tier(),
                                settings.region(),
                                settings.cacheBytes() - leaderCache,
                                eventLoops,
                                settings.staleMsMax(),
                                settings.standsIn()),
                        memory));
            }
            Gateway gateway = Gateway.start(
                    vertx,
                    eventLoops,
                    settings.host(),
                    settings.httpPort(),
                    follows ? front().localClient() : null,
                    this::isReady,
                    memory);
            closers.push(gateway::close);
            httpUrl = "http://" + new Address(settings.host(), gateway.port());
            // Last, so that a process that cannot have its ports never takes shards from one that has them.
            nodes.forEach(RunningNode::start);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** The binary port, as host:port. */
    public String address() {
        return front().address();
    }

    public String httpUrl() {
        return httpUrl;
    }

    public boolean isReady() {
        return !stopping && nodes.stream().allMatch(RunningNode::isReady);
    }

    /** Stops being ready and hands its work over, but goes on serving whoever still calls. */
    public void leave() {
        stopping = true;
        front().leave();
    }

    /** Closes without handing anything over, which is quicker when the databases are about to be thrown away. */
    public void discard() {
        nodes.forEach(RunningNode::forgoLeaving);
        close();
    }

    @Override
    public synchronized void close() {
        stopping = true;
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    private void add(RunningNode node) {
        nodes.add(node);
        closers.push(node::close);
    }

    private RunningNode front() {
        return nodes.get(nodes.size() - 1);
    }
}
