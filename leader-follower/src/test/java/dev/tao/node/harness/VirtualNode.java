package dev.tao.node.harness;

import dev.tao.client.Tao;
import dev.tao.client.internal.Internals;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.Takeover;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Subscriber;
import dev.tao.node.service.CallDispatcher;
import dev.tao.node.service.CallMeters;
import dev.tao.node.service.NodeRoles;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.service.Partition;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;

/** One process of a leader or a follower, from its start to its crash, with taps on its connections and its stores. */
public final class VirtualNode {
    public final String address;

    /** Writes on their way to a leader. */
    public final Tap<PeerCall.Commit> writes;

    /** Log entries from a leader. */
    public final Tap<LogEntry> pushes;

    public final Tap<PeerCall.Fill> fillReplies;
    public final Tap<PeerCall.Subscribe> logReplies;

    /** Database queries, before they run. */
    public final Tap<Read> queries;

    public final Tap<Read> queryReplies;

    /** Batches of writes, before their transaction begins. */
    public final Tap<GroupCommit> commits;

    public final Tap<GroupCommit> commitReplies;

    /** Takeovers, before their transaction begins. */
    public final Tap<Takeover> takeovers;

    /** The steps of moves, by the name of the {@link ShardCopier} method, before they run. */
    public final Tap<String> moveSteps;

    public final NodeSettings settings;
    public final NodeRoles roles;

    /** Stands for the threads that read sockets and answer hits, which can run while the role's loop is stalled. */
    final Scheduler.NodeLoop io;

    final List<Tap<?>> requestTaps = new ArrayList<>();
    final List<Tap<?>> replyTaps = new ArrayList<>();
    private final List<Scheduler.NodeLoop> loops = new ArrayList<>();
    private final Scheduler.NodeLoop loop;
    private final VirtualCluster cluster;
    private final StoreInterceptor stores = new StoreInterceptor(requestTaps, replyTaps, this::databaseMicros);
    private final Databases databases;
    private final CallDispatcher dispatcher;

    /** Null if the databases keep real time. */
    private final Watchdog watchdog;

    private LongUnaryOperator clock = LongUnaryOperator.identity();
    private LongUnaryOperator databaseClock = LongUnaryOperator.identity();
    private boolean dead;
    private boolean cutOff;
    private long sheddingUntil;

    VirtualNode(VirtualCluster cluster, String address, NodeSettings settings, VirtualCluster.Connector connector) {
        this.cluster = cluster;
        this.address = address;
        this.settings = settings;
        this.writes = tap(requestTaps, PeerCall.Commit.class);
        this.pushes = tap(replyTaps, LogEntry.class);
        this.fillReplies = tap(replyTaps, PeerCall.Fill.class);
        this.logReplies = tap(replyTaps, PeerCall.Subscribe.class);
        this.queries = tap(requestTaps, Read.class);
        this.queryReplies = tap(replyTaps, Read.class);
        this.commits = tap(requestTaps, GroupCommit.class);
        this.commitReplies = tap(replyTaps, GroupCommit.class);
        this.takeovers = tap(requestTaps, Takeover.class);
        this.moveSteps = tap(requestTaps, String.class);
        long originNanos = cluster.random.nextLong();
        LongSupplier wallMicros = () -> shownMicros(cluster.wallMicrosAt(address));
        this.io = cluster.scheduler.newLoop(originNanos, wallMicros);

        this.databases = connector.connect(address, io, stores::wrap);
        this.roles = new NodeRoles(
                settings,
                address,
                databases,
                () -> {
                    Scheduler.NodeLoop next = cluster.scheduler.newLoop(originNanos, wallMicros);
                    loops.add(next);
                    return new NodeRoles.Host(next, (to, onPush, onClosed) -> dial(next, to, onPush, onClosed));
                },
                cluster.random);
        this.loop = loops.get(0);
        this.dispatcher =
                new CallDispatcher(roles, databases, settings.staleMsMax(), settings.timings(), CallMeters.NONE);
        if (cluster.simulatesDatabaseTime()) {
            this.watchdog = new Watchdog(roles.self(), databases, loop, settings.timings());
            dispatcher.answerTo(watchdog);
            watchdog.start(() -> {
                roles.start();
                dispatcher.start();
            });
        } else {
            // A watchdog compares the databases' clocks with the scheduler's, so it cannot run here. The schema is not
            // polled either, so that the story decides when a node learns of a change.
            this.watchdog = null;
            roles.start();
        }
    }

    public boolean isDead() {
        return dead;
    }

    public boolean isReady() {
        return !dead && dispatcher.pong().ready();
    }

    public boolean isFollower() {
        return settings.role() == Node.Role.FOLLOWER;
    }

    public boolean isFar() {
        return address.startsWith(Network.FAR);
    }

    public long nanoTime() {
        return loop.nanoTime();
    }

    public GraphCache cacheOf(int shard) {
        return roles.of(shard).role().cache();
    }

    /** Returns the id by which the rows of the shards that it leads name it. */
    public long ownerId() {
        return roles.first().leader().id();
    }

    /** Returns a new client with no network in between. See {@link SteppingClient}. */
    public Tao client() {
        return client(Tao.DEFAULT_DEADLINE);
    }

    /** Returns a client with no time to retry, which therefore shows the first failure. */
    public Tao clientWithoutRetries() {
        return client(Duration.ofNanos(1));
    }

    /** Starts following the schema and the mirror's mark, which a node on real databases otherwise does not. */
    public void startPolling() {
        dispatcher.start();
    }

    /** Makes it read the catalog's schema. On real databases a node starts with the first schema and does not poll. */
    public Schema refreshSchema() {
        return cluster.await(send(new ClientCall.GetSchema(true)));
    }

    public Map<Stat, Long> counters() {
        Map<Stat, Long> all = new TreeMap<>();
        roles.partitions().stream()
                .map(Partition::counters)
                .forEach(own -> own.forEach((stat, value) -> all.merge(stat, value, Long::sum)));
        return all;
    }

    public List<NodeProblem> problems() {
        return watchdog.problems();
    }

    public void crash() {
        if (!dead) {
            dead = true;
            io.kill();
            loops.forEach(Scheduler.NodeLoop::kill);
            cluster.network.breakLinks(link -> link.from.equals(address) || link.to.equals(address));
        }
    }

    /** Hands over its shards, and then ends. Like {@link #problems}, it needs the watchdog. */
    public void stop() {
        var unused = leave().thenRun(() -> watchdog.stop(this::crash));
    }

    /** Begins to hand over its shards. The future completes when the process could exit. */
    public CompletableFuture<Void> leave() {
        var left = new CompletableFuture<Void>();
        roles.leave(() -> left.complete(null));
        return left;
    }

    public void freeze() {
        loops.forEach(Scheduler.NodeLoop::freeze);
        io.freeze();
    }

    public void thaw() {
        loops.forEach(Scheduler.NodeLoop::thaw);
        io.thaw();
    }

    /** Stops the whole process for a while. */
    public void freeze(long ms) {
        freeze();
        cluster.scheduler.after(ms, this::thaw);
    }

    /** Stops one of the role's loops alone, while hits go on. */
    public void stallRole(long ms) {
        stall(loops.get(cluster.random.nextInt(loops.size())), ms);
    }

    public void stallEveryLoop(long ms) {
        loops.forEach(each -> stall(each, ms));
    }

    private void stall(Scheduler.NodeLoop stalled, long ms) {
        stalled.freeze();
        cluster.scheduler.after(ms, stalled::thaw);
    }

    /** Refuses some calls for a while, and drops the replies to some reads, as a node that is short of memory does. */
    public void shed(long ms) {
        sheddingUntil = cluster.scheduler.now() + ms * Scheduler.MS;
    }

    /** Breaks its connections to other nodes and fails new ones. It still reaches the databases. */
    public void cutOff() {
        cutOff = true;
        cluster.network.breakLinks(link -> link.from.equals(address));
        cluster.scheduler.settle();
    }

    public void reconnect() {
        cutOff = false;
    }

    /** Fails all its calls to the databases, which other nodes still reach. */
    public void loseDatabases() {
        databases.stores().forEach(store -> stores.unreachable.add(store.name()));
    }

    public void loseCatalog() {
        stores.unreachable.add(databases.catalog().name());
    }

    public void regainDatabases() {
        stores.unreachable.clear();
    }

    /** Returns how often it has called this method of a {@link Store}. */
    public int databaseCalls(String method) {
        return stores.callsOf(method);
    }

    /** Makes the next batch fail after it has written all of its rows. */
    public void rollBackNextCommit() {
        stores.rollBackNext = true;
    }

    /** Changes the time of day, in microseconds, that it reads from its own clock and from the databases'. */
    public void skewClock(LongUnaryOperator skewed) {
        skewClocks(skewed, skewed);
    }

    public void skewClocks(LongUnaryOperator own, LongUnaryOperator ofDatabases) {
        clock = own;
        databaseClock = ofDatabases;
    }

    /** Makes a call with no network in between. */
    public <R> CompletableFuture<R> send(Call<R> call) {
        var reply = new CompletableFuture<R>();
        serve(call, null, Callback.completing(reply));
        return reply;
    }

    boolean isCutOff() {
        return cutOff;
    }

    <R> void serve(Call<R> call, Subscriber sender, Callback<R> callback) {
        if (cluster.scheduler.now() >= sheddingUntil
                || call instanceof ClientCall.Ping
                || cluster.random.nextBoolean()) {
            answer(call, sender, callback);
            return;
        }
        var refusal = new TaoException(ErrorCode.OVERLOADED, address + " is short of memory");
        if (call.writes() || cluster.random.nextBoolean()) {
            callback.fail(refusal);
        } else {
            answer(call, sender, callback.after(reply -> callback.fail(refusal)));
        }
    }

    /** Like a server connection, it answers pings and hits without waiting for the role's loop. */
    private <R> void answer(Call<R> call, Subscriber sender, Callback<R> callback) {
        if (call instanceof ClientCall.Ping) {
            @SuppressWarnings("unchecked")
            R pong = (R) dispatcher.pong();
            callback.succeed(pong);
        } else if (call instanceof ClientCall.Query query) {
            long arrivedNanos = cluster.scheduler.now();
            Callback<R> watched = callback.after(reply -> {
                cluster.onAnswered(this, query, (ReadResponse) reply, arrivedNanos);
                callback.succeed(reply);
            });
            var out = new ByteWriter(128);
            if (dispatcher.tryAnswer(query, io.nanoTime(), out)) {
                watched.succeed(call.kind().readReply().apply(out.reader()));
            } else {
                dispatcher.handle(call, sender, watched);
            }
        } else {
            var out = new ByteWriter(128);
            if (call instanceof PeerCall.Fill fill && dispatcher.tryFill(fill, out)) {
                callback.succeed(call.kind().readReply().apply(out.reader()));
            } else {
                dispatcher.handle(call, sender, callback);
            }
        }
    }

    private <T> Tap<T> tap(List<Tap<?>> among, Class<T> type) {
        var tap = new Tap<>(cluster.scheduler, type);
        among.add(tap);
        return tap;
    }

    private long databaseMicros(long trueMicros) {
        return databaseClock.applyAsLong(trueMicros);
    }

    private long shownMicros(long trueMicros) {
        return clock.applyAsLong(trueMicros);
    }

    private Transport dial(Scheduler.NodeLoop from, String to, Consumer<Push> onEntry, Runnable onClosed) {
        return new VirtualLink(
                cluster,
                this,
                address,
                from,
                to,
                entry -> {
                    entry.accept(logged -> cluster.onPushed(this, logged), dropped -> {});
                    onEntry.accept(entry);
                },
                onClosed);
    }

    private Tao client(Duration deadline) {
        var transport = new Transport() {
            @Override
            public <R> void send(Call<R> call, long unwatchedDeadline, Callback<R> callback) {
                serve(call, null, callback);
            }

            @Override
            public void close() {}
        };
        return new SteppingClient(
                Internals.get()
                        .newSession(
                                new ClusterHolder(databases.cluster().current()),
                                transport,
                                cluster.loopAt(address, 0),
                                cluster.random,
                                deadline),
                cluster.scheduler);
    }
}
