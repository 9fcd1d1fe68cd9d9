package dev.tao.node.net;

import dev.tao.node.placement.Databases;
import dev.tao.node.service.CallDispatcher;
import dev.tao.node.service.CallMeters;
import dev.tao.node.service.LocalTransport;
import dev.tao.node.service.NodeRoles;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.Address;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.net.SocketDialer;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.Transport;
import io.vertx.core.Vertx;
import io.vertx.core.net.ServerSSLOptions;
import java.security.SecureRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A leader or a follower with its loop and its port. The Vert.x instance and the databases stay the caller's to close. */
public final class RunningNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);
    private static final long LEAVE_SECONDS_MAX = 4;
    private final Vertx vertx;
    private final ConnectionSettings toPeers;
    private final Databases databases;
    private final VertxLoop loop;
    private final BinaryServer server;
    private final Address bound;
    private final NodeRoles roles;
    private final CallDispatcher service;
    private final Transport local;
    private final AtomicBoolean left = new AtomicBoolean();

    /** Binds the port; nothing is served until {@link #serve}. {@code onCrash} hears of an exception that has stopped its role for good. */
    public RunningNode(
            ListenerConfig listenerConfig,
            ConnectionSettings toPeers,
            Databases databases,
            NodeSettings settings,
            PeerMemory memory,
            CallMeters meters,
            Consumer<Throwable> onCrash) {
        this.vertx = listenerConfig.vertx();
        this.toPeers = toPeers;
        this.databases = databases;

        this.server = new BinaryServer(listenerConfig, settings.port(), memory);
        // A thread that accepts no connection, so that no hit waits for the role's work.
        this.loop = new VertxLoop(VertxLoop.newVertx(1), bug -> {
            forgoLeaving();
            onCrash.accept(bug);
        });
        var random = new SecureRandom();
        Dialer dialer = new SocketDialer(
                new VertxConnector(loop, toPeers), databases.cluster().current());
        this.bound = new Address(listenerConfig.host(), server.port());
        Address advertised = settings.advertised();
        String address =
                new Address(advertised.host(), advertised.port() == 0 ? bound.port() : advertised.port()).toString();
        this.roles = NodeRoles.create(settings, address, loop.wallMicros(), databases, loop, random, dialer);
        this.service = new CallDispatcher(roles, databases, settings.staleMsMax(), loop, meters);
        this.local = new LocalTransport(service, new VertxLoop(vertx));
    }

    /** A watchdog for the whole process, on this node's loop. */
    public Watchdog newWatchdog() {
        return new Watchdog(roles.self(), databases, loop);
    }

    /** Accepts connections, so that even a node which may not start can say why. */
    public void serve(Watchdog ofProcess) {
        service.answerTo(ofProcess);
        server.serve(service);
    }

    /** Starts the role. A leader takes over from here, so whatever else can fail should come first. */
    public void start() {
        roles.all().forEach(each -> loop.execute(each::start));
        loop.execute(service::start);
    }

    /** Where it listens, whatever it advertises. */
    public String address() {
        return bound.toString();
    }

    /** Has new connections use another certificate. It blocks. */
    public void renew(ServerSSLOptions tls) {
        server.renew(tls);
    }

    public boolean isReady() {
        return service.isReady();
    }

    /** Reaches this node without a socket, and the others as a node. */
    public Dialer dialer(VertxLoop from) {

        var sockets = new SocketDialer(
                new VertxConnector(from, toPeers), databases.cluster().current());
        return (address, onEntry, onClosed) ->
                address.equals(advertised()) ? local : sockets.dial(address, onEntry, onClosed);
    }

    /** Returns the source of its figures, which must be used on {@link #loop}. */
    public InspectCall.Handler inspector() {
        return service.inspector();
    }

    public Loop loop() {
        return loop;
    }

    public Transport local() {
        return local;
    }

    /** Where the catalog tells others to find it. */
    public String advertised() {
        return roles.self().address();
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
