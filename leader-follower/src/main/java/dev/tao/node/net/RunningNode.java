package dev.tao.node.net;

import dev.tao.client.Session;
import dev.tao.client.Tao;
import dev.tao.client.async.Futures;
import dev.tao.client.net.Address;
import dev.tao.client.net.SocketDialer;
import dev.tao.client.net.VertxLoop;
import dev.tao.client.route.Router;
import dev.tao.client.wire.Dialer;
import dev.tao.node.follower.Follower;
import dev.tao.node.leader.Leader;
import dev.tao.node.role.Role;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import io.vertx.core.Vertx;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A leader or a follower with its loop and its port. The Vert.x instance and the databases stay the caller's to close. */
public final class RunningNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);
    private static final long LEAVE_SECONDS_MAX = 4;
    /** Followers read the databases themselves while one of them stands in, so its cache only spares its commits some reads. */
    private static final int STAND_IN_CACHE_DIVISOR = 64;

    private final Vertx vertx;
    private final Databases databases;
    private final VertxLoop loop;
    private final BinaryServer server;
    private final Address bound;
    private final Node self;
    private final Role role;
    private final @Nullable Leader leader;
    private final Service service;
    private final AtomicBoolean left = new AtomicBoolean();

    /** Binds the port; nothing is served until {@link #start}. */
    public RunningNode(Vertx vertx, Databases databases, NodeSettings settings) {
        this.vertx = vertx;
        this.databases = databases;
        long startedMicros = Futures.await(databases.catalog().survey()).clockMicros();
        this.server = new BinaryServer(vertx, settings.eventLoops(), settings.host(), settings.port());
        // A thread that accepts no connection, so that no hit waits for the role's work.
        this.loop = new VertxLoop(VertxLoop.newVertx(1));
        var random = new SecureRandom();
        Dialer dialer = new SocketDialer(loop, databases.cluster());
        this.bound = new Address(settings.host(), server.port());
        Address advertised = settings.advertised();
        String address =
                new Address(advertised.host(), advertised.port() == 0 ? bound.port() : advertised.port()).toString();
        this.self =
                new Node(random.nextLong(1, Long.MAX_VALUE), settings.role(), address, settings.tier(), startedMicros);
        if (settings.role() == Node.Role.LEADER) {
            this.leader = new Leader(self, databases, settings.cacheBytes(), loop, random, dialer);
            this.role = leader;
        } else {
            var standIn = new Node(random.nextLong(1, Long.MAX_VALUE), Node.Role.STAND_IN, address, "", startedMicros);
            long standInBytes = settings.standsIn() ? settings.cacheBytes() / STAND_IN_CACHE_DIVISOR : 0;
            this.leader =
                    settings.standsIn() ? new Leader(standIn, databases, standInBytes, loop, random, dialer) : null;
            this.role = new Follower(
                    self,
                    databases,
                    settings.cacheBytes() - standInBytes,
                    loop,
                    dialer,
                    leader == null ? store -> {} : leader::standIn);
        }
        this.service = new Service(self, databases, role, leader, settings.staleMsMax(), loop);
    }

    /** Starts the role and accepts connections. A leader takes over from here, so whatever else can fail should come first. */
    public void start() {
        server.serve(service);
        roles().forEach(each -> loop.execute(each::start));
    }

    /** Where it listens, whatever it advertises. */
    public String address() {
        return bound.toString();
    }

    public boolean isReady() {
        return role.isReady();
    }

    /** A client of this follower's tier, which reaches this node without a socket. */
    public Tao localClient() {
        var clientLoop = new VertxLoop(vertx);
        var local = new LocalTransport(service, clientLoop);
        var sockets = new SocketDialer(clientLoop, databases.cluster());
        var router = new Router(
                databases.cluster(),
                List.of(self.address()),
                clientLoop,
                (address, onEntry, onClosed) ->
                        address.equals(self.address()) ? local : sockets.dial(address, onEntry, onClosed));
        var unused = router.start();
        return new Session(databases.cluster(), router, clientLoop, new SecureRandom(), Tao.DEFAULT_DEADLINE);
    }

    /** Stops being ready and hands its shards over, while it goes on serving. */
    public void leave() {
        if (!left.compareAndSet(false, true)) {
            return;
        }
        var done = new CountDownLatch(roles().size());
        roles().forEach(each -> loop.execute(() -> each.leave(done::countDown)));
        try {
            if (!done.await(LEAVE_SECONDS_MAX, TimeUnit.SECONDS)) {
                LOG.warn("could not sign off from the databases; the heartbeat will expire instead");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        leave();
        server.close();
        loop.vertx().close();
    }

    private List<Role> roles() {
        return leader == null || leader.equals(role) ? List.of(role) : List.of(role, leader);
    }
}
