package dev.tao.node.story;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Session;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.leader.Leader;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Role;
import dev.tao.node.service.CallDispatcher;
import dev.tao.node.service.CallMeters;
import dev.tao.node.service.NodeRoles;
import dev.tao.node.sim.Scheduler;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** What a story can do with either role. */
public abstract class StoryNode {
    public final Tap<LogEntry> pushes;
    public final Tap<Read> fillReplies;
    public final Tap<Call.Follow> logReplies;

    /** Writes on their way to a leader. */
    public final Tap<Call.Apply> writes;

    final Scheduler scheduler;
    final Scheduler.NodeLoop loop;
    final Databases databases;
    final Node self;

    private final Function<String, StoryNode> nodeAt;
    private final List<Link> outgoing = new ArrayList<>();
    private final List<Link> incoming = new ArrayList<>();
    private final List<String> databaseCalls = new ArrayList<>();
    private boolean cutOff;
    private boolean crashed;
    private final Set<Store> lost = new HashSet<>();

    StoryNode(Scheduler scheduler, Databases databases, Node self, Function<String, StoryNode> nodeAt) {
        this.scheduler = scheduler;
        this.loop = scheduler.newLoop();
        this.databases = InlineStore.wrap(
                databases, new ClusterHolder(databases.cluster().current()), store -> store);
        this.self = self;
        this.nodeAt = nodeAt;
        this.pushes = new Tap<>(scheduler);
        this.fillReplies = new Tap<>(scheduler);
        this.logReplies = new Tap<>(scheduler);
        this.writes = new Tap<>(scheduler);
    }

    abstract Role role();

    /** Its role, or its stand-in; null if it never leads. */
    abstract Leader leader();

    /** The id that it has, or would have, in the rows of its shards. */
    abstract long ownerId();

    public GraphCache cache() {
        return role().cache();
    }

    /** A new client of this node. Its blocking calls run the cluster until they end, and the others let it settle. */
    public Tao client() {
        return client(Tao.DEFAULT_DEADLINE);
    }

    /** A client with no time to retry, which therefore shows the first failure. */
    public Tao clientWithoutRetries() {
        return client(Duration.ofNanos(1));
    }

    /** Makes a call as an operator's command would. */
    public <R> CompletableFuture<R> send(Call<R> call) {
        var reply = new CompletableFuture<R>();
        service().handle(call, null, Callback.completing(reply));
        return reply;
    }

    /** Has it read the catalog's schema. A story's nodes start with the first schema, and do not poll. */
    public Schema hearOfSchema() {
        return scheduler.await(send(new Call.Describe(true)));
    }

    public void freeze() {
        loop.freeze();
    }

    public void thaw() {
        loop.thaw();
    }

    /** Stops for good, with no farewell to the databases. */
    public void crash() {
        crashed = true;
        freeze();
        incoming.forEach(Link::close);
        scheduler.settle();
    }

    /** Breaks its connections to leaders and refuses new ones. It still reaches the databases. */
    public void cutOff() {
        cutOff = true;
        outgoing.forEach(Link::close);
        scheduler.settle();
    }

    public void reconnect() {
        cutOff = false;
    }

    /** Fails all its calls to the databases, which other nodes still reach. */
    public void loseDatabases() {
        lost.addAll(databases.stores());
    }

    public void loseCatalog() {
        lost.add(databases.catalog());
    }

    public void regainDatabases() {
        lost.clear();
    }

    /** How often it has called this method of a {@link Store}. */
    public int databaseCalls(String method) {
        return Collections.frequency(databaseCalls, method);
    }

    /** Begins a clean stop. The future ends when the process would. */
    public CompletableFuture<Boolean> leave() {
        var left = new CompletableFuture<Boolean>();
        loop.execute(() -> role().leave(() -> left.complete(true)));
        scheduler.settle();
        return left;
    }

    void start() {
        loop.execute(role()::start);
    }

    CallDispatcher service() {
        return new CallDispatcher(
                new NodeRoles(self, role(), leader()),
                InlineStore.wrap(databases, store -> new InlineStore(reached(store))),
                Call.Query.UNLIMITED,
                loop,
                CallMeters.NONE);
    }

    Transport dial(String address, Consumer<LogEntry> onEntry, Runnable onClosed) {
        StoryNode other = nodeAt.apply(address);
        var link = new Link(this, other, !cutOff && !other.crashed, onEntry, onClosed);
        outgoing.add(link);
        other.incoming.add(link);
        return link;
    }

    /** A store as this node reaches it. */
    Store reached(Store real) {
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    databaseCalls.add(method.getName());
                    return lost.contains(real) && method.getReturnType() == CompletableFuture.class
                            ? CompletableFuture.failedFuture(TaoException.unavailable(real.name() + " is down"))
                            : method.invoke(real, arguments);
                });
    }

    private Tao client(Duration deadline) {
        CallDispatcher service = service();
        var transport = new Transport() {
            @Override
            public <R> void send(Call<R> call, long unwatchedDeadline, Callback<R> callback) {
                service.handle(call, null, callback);
            }

            @Override
            public void close() {}
        };
        var session = new Session(
                new ClusterHolder(databases.cluster().current()),
                transport,
                scheduler.newLoop(),
                new Random(),
                deadline);
        return new Tao() {
            @Override
            public Schema schema() {
                return session.schema();
            }

            @Override
            public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
                CompletableFuture<Result<T>> result = session.submit(op);
                scheduler.settle();
                return result;
            }

            @Override
            public <T> T call(Op<T> op) {
                return scheduler.await(session.submit(op)).value();
            }

            /** Everything is sent before anything runs, so writes to one database share a commit, in order. */
            @Override
            public Batch batch(List<? extends Op<?>> ops) {
                return scheduler.await(session.batchAsync(ops));
            }

            @Override
            public Ticket ticket() {
                return session.ticket();
            }

            @Override
            public void adopt(Ticket ticket) {
                session.adopt(ticket);
            }

            @Override
            public void close() {
                session.close();
            }
        };
    }
}
