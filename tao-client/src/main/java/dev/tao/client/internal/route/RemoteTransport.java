package dev.tao.client.internal.route;

import dev.tao.client.access.Access;
import dev.tao.client.internal.net.JdkConnector;
import dev.tao.protocol.Address;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.net.Connection;
import dev.tao.protocol.net.SocketDialer;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** A transport from outside the cluster, which owns its sockets and threads. */
public final class RemoteTransport implements Transport {
    private record Handshake(String address, Connection connection, Cluster cluster) {}

    private final JdkConnector connector;
    private final ClusterHolder cluster;
    private final Transport inner;
    private volatile boolean closed;

    private RemoteTransport(JdkConnector connector, ClusterHolder cluster, Transport inner) {
        this.connector = connector;
        this.cluster = cluster;
        this.inner = inner;
    }

    /** Routes to the tier of the first of these followers that answers. */
    public static RemoteTransport connect(List<String> followers, Access access) {
        checkAddresses(followers);
        return await(access, connector -> connectAsync(followers, connector));
    }

    /** As {@link #connect}, without blocking. The connector stays open after a failure, for another attempt. */
    public static CompletableFuture<RemoteTransport> connectAsync(List<String> followers, JdkConnector connector) {
        return firstHandshake(connector, followers).thenCompose(first -> {
            first.connection().close();
            var cluster = new ClusterHolder(first.cluster());
            var router = new Router(
                    cluster,
                    Stream.concat(Stream.of(first.address()), followers.stream())
                            .toList(),
                    connector.loop(),
                    new SocketDialer(connector, first.cluster()));
            return router.start().thenApply(started -> new RemoteTransport(connector, cluster, router));
        });
    }

    /** Opens one connection to one node, leader or follower. */
    public static RemoteTransport connectToAnyRole(String node, Access access) {
        return await(
                access,
                connector -> handshake(connector, node, false)
                        .thenApply(done ->
                                new RemoteTransport(connector, new ClusterHolder(done.cluster()), done.connection())));
    }

    public static void checkAddresses(List<String> followers) {
        if (followers.isEmpty()) {
            throw TaoException.invalid("give the address of at least one follower");
        }
        followers.forEach(Address::parse);
    }

    public ClusterHolder cluster() {
        return cluster;
    }

    public Loop loop() {
        return connector.loop();
    }

    /** Returns a dialer for the cluster's other nodes, whose sockets close with this transport. */
    public Dialer dialer() {
        return new SocketDialer(connector, cluster.current());
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        if (closed) {
            callback.fail(TaoException.unavailable("the client is closed"));
        } else {
            inner.send(call, deadline, callback);
        }
    }

    @Override
    public <R> void detour(int failures, Call<R> call, long deadline, Callback<R> callback) {
        if (closed) {
            send(call, deadline, callback);
        } else {
            inner.detour(failures, call, deadline, callback);
        }
    }

    @Override
    public void close() {
        closed = true;
        inner.close();
        connector.close();
    }

    private static RemoteTransport await(
            Access access, Function<JdkConnector, CompletableFuture<RemoteTransport>> connect) {
        Futures.checkMayBlock();
        var connector = new JdkConnector(access);
        try {
            return Futures.await(connect.apply(connector));
        } catch (RuntimeException e) {
            connector.close();
            throw e;
        }
    }

    /** Tries the followers in order. If none answers, the failure gives each one's reason. */
    private static CompletableFuture<Handshake> firstHandshake(JdkConnector connector, List<String> followers) {
        CompletableFuture<Handshake> first = handshake(connector, followers.get(0), true);
        return followers.size() == 1
                ? first
                : first.exceptionallyCompose(failure -> firstHandshake(
                                connector, followers.subList(1, followers.size()))
                        .exceptionally(rest -> {
                            throw combine(TaoException.from(failure), TaoException.from(rest));
                        }));
    }

    private static TaoException combine(TaoException first, TaoException rest) {
        return new TaoException(
                first.code() == ErrorCode.UNAUTHORIZED ? first.code() : rest.code(),
                first.getMessage() + "; " + rest.getMessage());
    }

    private static CompletableFuture<Handshake> handshake(
            JdkConnector connector, String address, boolean followersOnly) {
        var cluster = new CompletableFuture<Cluster>();
        Connection connection = Connection.open(connector, address, new Connection.Listener() {
            @Override
            public void onWelcome(HandshakeResponse welcome) {
                if (followersOnly && !welcome.follower()) {
                    throw TaoException.invalid("is a leader; give a follower's --port");
                }
                cluster.complete(welcome.cluster());
            }

            @Override
            public void onClosed(TaoException cause) {
                cluster.completeExceptionally(cause);
            }
        });
        return cluster.thenApply(known -> new Handshake(address, connection, known));
    }
}
