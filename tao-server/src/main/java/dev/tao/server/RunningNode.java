package dev.tao.server;

import dev.tao.node.net.BinaryServer;
import dev.tao.node.net.ConnectionSettings;
import dev.tao.node.net.EventLoops;
import dev.tao.node.net.MemoryBudgets;
import dev.tao.node.net.NettyConnector;
import dev.tao.node.net.NettyLoop;
import dev.tao.node.placement.Databases;
import dev.tao.node.service.CallDispatcher;
import dev.tao.node.service.CallMeters;
import dev.tao.node.service.LocalTransport;
import dev.tao.node.service.NodeRoles;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.Address;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.net.SocketDialer;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.Transport;
import dev.tao.server.access.ListenerConfig;
import java.security.SecureRandom;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A leader or a follower, with its role's threads and its binary port. The caller closes the databases and the port's threads. */
final class RunningNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);

    /**
     * The role has threads that accept no connection, so that no hit waits for its work. With one processor a hit would wait
     * all the same, so there the role shares the port's thread and saves the hand-offs.
     */
    private final @Nullable EventLoops roleThreads;

    private final ConnectionSettings toPeers;
    private final Databases databases;
    private final Timings timings;
    private final Loop loop;
    private final BinaryServer server;

    private final NodeRoles roles;
    private final CallDispatcher dispatcher;

    private final AtomicBoolean left = new AtomicBoolean();

    /** Binds the port; nothing is served until {@link #serve}. {@code onCrash} gets an exception that has stopped the role for good. */
    RunningNode(
            ListenerConfig listenerConfig,
            EventLoops portThreads,
            ConnectionSettings toPeers,
            Databases databases,
            NodeSettings settings,
            MemoryBudgets memory,
            CallMeters meters,
            Consumer<Throwable> onCrash) {

        this.toPeers = toPeers;
        this.timings = settings.timings();
        this.databases = databases;

        this.server = new BinaryServer(
                portThreads, new Address(listenerConfig.host(), settings.port()), listenerConfig.keyring(), memory);
        if (listenerConfig.certificate() != null) {
            server.useTls(listenerConfig.certificate());
        }
        int partitions = NodeRoles.partitionCount(settings, databases);
        this.roleThreads = portThreads.size() == 1 && partitions == 1
                ? null
                : new EventLoops("tao-" + settings.role().name().toLowerCase(Locale.ROOT), partitions);
        EventLoops threads = roleThreads == null ? portThreads : roleThreads;
        Supplier<NodeRoles.Host> hosts = () -> {
            NettyLoop next = threads.nextFailStop(bug -> {
                skipHandover();
                onCrash.accept(bug);
            });
            return new NodeRoles.Host(next, socketDialer(next));
        };
        Address advertised = settings.advertised();
        String address =
                new Address(advertised.host(), advertised.port() == 0 ? server.port() : advertised.port()).toString();
        this.roles = new NodeRoles(settings, address, databases, hosts, new SecureRandom());
        this.loop = roles.first().loop();
        this.dispatcher = new CallDispatcher(roles, databases, settings.staleMsMax(), timings, meters);
    }

    /** Returns a watchdog for the whole process, on this node's loop. */
    Watchdog newWatchdog() {
        return new Watchdog(roles.self(), databases, loop, timings);
    }

    /** Accepts connections, so that even a node which may not start can say why. */
    void serve(Watchdog ofProcess) {
        dispatcher.answerTo(ofProcess);
        server.serve(dispatcher);
    }

    /** Starts the role. A leader takes over from here, so whatever else can fail should come first. */
    void start() {
        roles.start();
        dispatcher.start();
    }

    /** Returns the port that it listens on, whatever it advertises. */
    int port() {
        return server.port();
    }

    /** Makes new connections use another certificate. */
    void renew(KeyManagerFactory certificate) {
        server.useTls(certificate);
    }

    boolean isReady() {
        return dispatcher.isReady();
    }

    /** Returns a dialer that reaches this node through {@code local}, and the others with the cluster's secret. */
    Dialer dialer(NettyLoop from, Transport local) {
        Dialer sockets = socketDialer(from);
        return (address, onPush, onClosed) ->
                address.equals(advertised()) ? local : sockets.dial(address, onPush, onClosed);
    }

    /** Returns the source of its figures, which must be used on {@link #loop}. */
    InspectCall.Handler inspector() {
        return dispatcher.inspector();
    }

    Loop loop() {
        return loop;
    }

    /** Returns a transport to this node that needs no socket. */
    LocalTransport local(NettyLoop from) {
        return new LocalTransport(dispatcher, from);
    }

    CallDispatcher dispatcher() {
        return dispatcher;
    }

    /** Returns where the catalog tells others to find it. */
    String advertised() {
        return roles.self().address();
    }

    /** Stops being ready and hands its shards over, while it goes on serving. */
    void leave() {
        if (!left.compareAndSet(false, true)) {
            return;
        }
        var done = new CountDownLatch(1);
        roles.leave(done::countDown);
        try {
            if (!done.await(timings.ms(Timing.LEAVE_MAX), TimeUnit.MILLISECONDS)) {
                LOG.warn("could not sign off from the databases; the heartbeat will expire instead");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Makes {@link #close} neither sign off nor wait for a successor. */
    void skipHandover() {
        left.set(true);
    }

    @Override
    public void close() {
        leave();
        server.close();
        if (roleThreads != null) {
            roleThreads.close();
        }
    }

    private Dialer socketDialer(NettyLoop from) {
        return new SocketDialer(
                new NettyConnector(from, toPeers), databases.cluster().current());
    }
}
