package dev.tao.client.route;

import dev.tao.client.access.Access;
import dev.tao.protocol.Address;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.net.ClientTls;
import dev.tao.protocol.net.Connection;
import dev.tao.protocol.net.SocketDialer;
import dev.tao.protocol.net.VertxLoop;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import io.vertx.core.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A way to the cluster from outside it, on a thread of its own. */
public final class RemoteTransport implements Transport {
    private record Greeted(String address, Connection connection, Cluster cluster) {}

    private final VertxLoop loop;
    private final ClusterHolder cluster;
    private final Transport inner;
    private final AtomicBoolean closed = new AtomicBoolean();

    private RemoteTransport(VertxLoop loop, ClusterHolder cluster, Transport inner) {
        this.loop = loop;
        this.cluster = cluster;
        this.inner = inner;
    }

    /** Routes to the tier of the first of these followers that answers. */
    public static RemoteTransport connect(List<String> followers, Access access) {
        VertxLoop loop = newLoop(followers, access);
        Greeted first = greetAny(loop, followers, access, true);
        first.connection().close();
        var cluster = new ClusterHolder(first.cluster());
        var router = new Router(
                cluster,
                Stream.concat(Stream.of(first.address()), followers.stream()).toList(),
                loop,
                new SocketDialer(loop, first.cluster(), access));
        Futures.await(router.start());
        return new RemoteTransport(loop, cluster, router);
    }

    /** One connection to one node, leader or follower. */
    public static RemoteTransport connectToAnyRole(String node, Access access) {
        VertxLoop loop = newLoop(List.of(node), access);
        Greeted greeted = greetAny(loop, List.of(node), access, false);
        return new RemoteTransport(loop, new ClusterHolder(greeted.cluster()), greeted.connection());
    }

    public ClusterHolder cluster() {
        return cluster;
    }

    public VertxLoop loop() {
        return loop;
    }

    @Override
    public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
        if (closed.get()) {
            callback.fail(TaoException.unavailable("the client is closed"));
        } else {
            inner.send(call, deadline, callback);
        }
    }

    @Override
    public <R> void detour(int failures, Call<R> call, long deadline, Callback<R> callback) {
        if (closed.get()) {
            send(call, deadline, callback);
        } else {
            inner.detour(failures, call, deadline, callback);
        }
    }

    @Override
    public void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        inner.close();
        // Two turns of the loop: a router closes its connections, and they fail their calls.
        var drained = new CompletableFuture<Boolean>();
        loop.execute(() -> loop.execute(() -> {
            drained.complete(true);
            loop.vertx().close();
        }));
        if (!Context.isOnEventLoopThread()) {
            drained.join();
        }
    }

    private static VertxLoop newLoop(List<String> addresses, Access access) {
        Futures.checkMayBlock();
        if (addresses.isEmpty()) {
            throw TaoException.invalid("give the address of at least one follower");
        }
        addresses.forEach(Address::parse);
        // A file that cannot be used is the caller's mistake, and no fault of a node.
        var unusedToken = access.token();
        var unusedTrust = ClientTls.of(access);
        return new VertxLoop(VertxLoop.newVertx(1));
    }

    /** Ends the loop's thread if nobody answers. */
    private static Greeted greetAny(VertxLoop loop, List<String> addresses, Access access, boolean followersOnly) {
        List<TaoException> failures = new ArrayList<>();
        for (String address : addresses) {
            var handshake = new CompletableFuture<Cluster>();
            Connection connection =
                    Connection.open(Connection.newClient(loop), loop, address, access, new Connection.Listener() {
                        @Override
                        public void onWelcome(HandshakeResponse welcome) {
                            if (followersOnly && !welcome.follower()) {
                                throw TaoException.invalid("is a leader; give a follower's --port");
                            }
                            handshake.complete(welcome.cluster());
                        }

                        @Override
                        public void onClosed(TaoException cause) {
                            handshake.completeExceptionally(cause);
                        }
                    });
            try {
                return new Greeted(address, connection, Futures.await(handshake));
            } catch (TaoException e) {
                failures.add(e);
            }
        }
        loop.vertx().close();
        throw new TaoException(
                failures.stream().anyMatch(failure -> failure.code() == ErrorCode.UNAUTHORIZED)
                        ? ErrorCode.UNAUTHORIZED
                        : ErrorCode.UNAVAILABLE,
                failures.stream().map(TaoException::getMessage).collect(Collectors.joining("; ")));
    }
}
