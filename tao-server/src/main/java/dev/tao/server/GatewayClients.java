package dev.tao.server;

import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.Router;
import dev.tao.node.net.NettyLoop;
import dev.tao.node.service.LocalTransport;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.server.gateway.GraphClient;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/**
 * The gateway's clients of its follower's tier. Each event loop has one, with connections of its own, so a request stays on one
 * thread. They read each other's writes, since an HTTP client's next request may come on another loop.
 */
final class GatewayClients implements AutoCloseable {
    private final ClusterHolder cluster;
    private final RunningNode follower;
    private final List<Tao> sessions = new ArrayList<>();

    GatewayClients(ClusterHolder cluster, RunningNode follower) {
        this.cluster = cluster;
        this.follower = follower;
    }

    synchronized GraphClient open(NettyLoop loop) {
        LocalTransport local = follower.local(loop);
        var router = new Router(cluster, List.of(follower.advertised()), loop, follower.dialer(loop, local));
        var unused = router.start();
        Internals internals = Internals.get();
        Tao session = sessions.isEmpty()
                ? internals.newSession(cluster, router, loop, new SecureRandom(), Tao.DEFAULT_DEADLINE)
                : internals.newSibling(sessions.get(0), router, loop, new SecureRandom());
        sessions.add(session);
        return new GraphClient(session, new GraphClient.Local(local, (read, ticket) -> {
            int shard = cluster.shardOf(read.key().id());
            FreshnessBound floor = router.routesReadsTo(local, shard) ? internals.floor(session, shard, ticket) : null;
            return floor == null ? null : new ClientCall.Query(floor, read);
        }));
    }

    @Override
    public synchronized void close() {
        sessions.forEach(Tao::close);
    }
}
