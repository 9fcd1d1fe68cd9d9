package dev.tao.server;

import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.client.internal.route.Router;
import dev.tao.node.net.NettyLoop;
import dev.tao.node.service.LocalTransport;
import dev.tao.protocol.ClusterHolder;
import dev.tao.server.gateway.GraphClient;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/**
 * The gateway's clients of its follower's tier. An event loop has one of its own, so that a request stays on one thread. They
 * read each other's writes, since an HTTP client's next request may come on another loop.
 */
final class GatewayClients implements AutoCloseable {
    /** Each client connects to every follower of the tier and probes it, so any further loops share these. */
    private static final int CLIENTS_MAX = 4;

    private final ClusterHolder cluster;
    private final RunningNode follower;
    private final List<Client> clients = new ArrayList<>();
    private int loops;

    private record Client(Tao session, Router router, LocalTransport local) {}

    GatewayClients(ClusterHolder cluster, RunningNode follower) {
        this.cluster = cluster;
        this.follower = follower;
    }

    synchronized GraphClient open(NettyLoop loop) {
        if (clients.size() < CLIENTS_MAX) {
            clients.add(start(loop));
        }
        Client client = clients.get(loops++ % CLIENTS_MAX);
        Internals internals = Internals.get();
        return new GraphClient(client.session, new GraphClient.Local(follower.dispatcher(), (id, ticket) -> {
            int shard = cluster.shardOf(id);
            return client.router.routesReadsTo(client.local, shard)
                    ? internals.floor(client.session, shard, ticket)
                    : null;
        }));
    }

    @Override
    public synchronized void close() {
        clients.forEach(client -> client.session.close());
    }

    private Client start(NettyLoop loop) {
        LocalTransport local = follower.local(loop);
        var router = new Router(cluster, List.of(follower.advertised()), loop, follower.dialer(loop, local));
        var unused = router.start();
        Internals internals = Internals.get();
        Tao session = clients.isEmpty()
                ? internals.newSession(cluster, router, loop, new SecureRandom(), Tao.DEFAULT_DEADLINE)
                : internals.newSibling(clients.get(0).session, router, loop, new SecureRandom());
        return new Client(session, router, local);
    }
}
