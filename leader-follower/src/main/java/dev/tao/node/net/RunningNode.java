package dev.tao.node.net;

import dev.tao.client.Session;
import dev.tao.client.Tao;
import dev.tao.client.async.Futures;
import dev.tao.client.net.Address;
import dev.tao.client.net.SocketDialer;
import dev.tao.client.net.VertxLoop;
import dev.tao.client.route.Router;
import dev.tao.client.wire.Dialer;
import dev.tao.sql.Databases;
import io.vertx.core.Vertx;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A leader or a follower with its loop and its port. The Vert.x instance and the databases stay the caller's to close. */
public final class RunningNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);
    private static final long LEAVE_SECONDS_MAX = 4;
    private final Vertx vertx;
    private final Databases databases;
    private final VertxLoop loop;
    private final BinaryServer server;
    private final Address bound;
    private final Roles roles;
    private final Service service;
    private final AtomicBoolean left = new AtomicBoolean();

    /** Binds the port; nothing is served until {@link #start}. */
    public RunningNode(Vertx vertx, Databases databases, NodeSettings settings, PeerMemory memory) {
        this.vertx = vertx;
        this.databases = databases;
        long startedMicros = Futures.await(databases.catalog().survey()).clockMicros();
        this.server = new BinaryServer(vertx, settings.eventLoops(), settings.host(), settings.port(), memory);
        // A thread that accepts no connection, so that no hit waits for the role's work.
        this.loop = new VertxLoop(VertxLoop.newVertx(1));
        var random = new SecureRandom();
        Dialer dialer = new SocketDialer(loop, databases.cluster());
        this.bound = new Address(settings.host(), server.port());
        Address advertised = settings.advertised();
        String address =
                new Address(advertised.host(), advertised.port() == 0 ? bound.port() : advertised.port()).toString();
        this.roles = Roles.create(settings, address, startedMicros, databases, loop, random, dialer);
        this.service = new Service(roles.self(), databases, roles.role(), roles.leader(), settings.staleMsMax(), loop);
    }

    /** Starts the role and accepts connections. A leader takes over from here, so whatever else can fail should come first. */
    public void start() {
        server.serve(service);
        roles.all().forEach(each -> loop.execute(each::start));
        loop.execute(service::start);
    }

    /** Where it listens, whatever it advertises. */
    public String address() {
        return bound.toString();
    }

    public boolean isReady() {
        return roles.role().isReady();
    }

    /** A client of this follower's tier, which reaches this node without a socket. */
    public Tao localClient() {
        var clientLoop = new VertxLoop(vertx);
        var local = new LocalTransport(service, clientLoop);
        var sockets = new SocketDialer(clientLoop, databases.cluster());
        var router = new Router(
                databases.cluster(),
                List.of(roles.self().address()),
                clientLoop,
                (address, onEntry, onClosed) ->
                        address.equals(roles.self().address()) ? local : sockets.dial(address, onEntry, onClosed));
        var unused = router.start();
        return new Session(databases.cluster(), router, clientLoop, new SecureRandom(), Tao.DEFAULT_DEADLINE);
    }

    /** Stops being ready and hands its shards over, while it goes on serving. */
    public void leave() {
        if (!left.compareAndSet(false, true)) {
            return;
        }
        var done = new CountDownLatch(roles.all().size());
        roles.all().forEach(each -> loop.execute(() -> each.leave(done::countDown)));
        try {
            if (!done.await(LEAVE_SECONDS_MAX, TimeUnit.SECONDS)) {
                LOG.warn("could not sign off from the databases; the heartbeat will expire instead");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Makes {@link #close} neither sign off nor wait for a successor. */
    public void forgoLeaving() {
        left.set(true);
    }

    @Override
    public void close() {
        leave();
        server.close();
        loop.vertx().close();
    }
}
