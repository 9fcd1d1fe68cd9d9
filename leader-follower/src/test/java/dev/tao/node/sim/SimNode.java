package dev.tao.node.sim;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.Subscriber;
import dev.tao.node.service.CallDispatcher;
import dev.tao.node.service.CallMeters;
import dev.tao.node.service.NodeRoles;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** One life of a leader's or a follower's process. */
public final class SimNode {
    public final String address;

    /** Stands for the threads that read sockets and answer hits, which can run while the role's own is held up. */
    final Scheduler.NodeLoop io;

    final Scheduler.NodeLoop loop;
    final NodeSettings settings;
    final NodeRoles roles;
    private final SimCluster cluster;
    private final CallDispatcher service;
    private final Watchdog watchdog;

    /** When each push of an entry that was already lost arrived, by shard and stamp. */
    private final Map<List<Long>, Long> lostPushes = new HashMap<>();

    private boolean dead;
    private long sheddingUntil;

    SimNode(SimCluster cluster, String address, NodeSettings settings, List<SimDatabase> primaries) {
        this.cluster = cluster;
        this.address = address;
        this.settings = settings;
        long originNanos = cluster.random.nextLong();
        this.io = cluster.loopOn(address, originNanos);
        this.loop = cluster.loopOn(address, originNanos);
        Databases databases = cluster.connectTo(primaries, address, io);
        this.roles = NodeRoles.create(
                settings,
                address,
                loop.wallMicros(),
                databases,
                loop,
                cluster.random,
                (to, onEntry, onClosed) -> cluster.dialer(address, loop)
                        .dial(
                                to,
                                entry -> {
                                    noteIfLost(entry);
                                    onEntry.accept(entry);
                                },
                                onClosed));
        this.service = new CallDispatcher(roles, databases, settings.staleMsMax(), loop, CallMeters.NONE);
        this.watchdog = new Watchdog(roles.self(), databases, loop);
        service.answerTo(watchdog);
        watchdog.start(() -> {
            roles.all().forEach(role -> loop.execute(role::start));
            loop.execute(service::start);
        });
    }

    public boolean isDead() {
        return dead;
    }

    public boolean isReady() {
        return !dead && service.pong().ready();
    }

    public boolean isFollower() {
        return settings.role() == Node.Role.FOLLOWER;
    }

    public boolean isFar() {
        return address.startsWith(Network.FAR);
    }

    public Map<String, Long> counters() {
        Map<String, Long> all = new TreeMap<>(roles.role().cache().counters());
        all.putAll(roles.role().counters());
        return all;
    }

    public List<NodeProblem> problems() {
        return watchdog.problems();
    }

    public void crash() {
        if (!dead) {
            dead = true;
            io.kill();
            loop.kill();
            cluster.network.breakLinks(link -> link.from.equals(address) || link.to.equals(address));
        }
    }

    /** Hands over what it can, and then ends. */
    public void stop() {
        var left = new AtomicInteger(roles.all().size());
        roles.all()
                .forEach(role -> loop.execute(() -> role.leave(() -> {
                    if (left.decrementAndGet() == 0) {
                        var unused = watchdog.stop().thenRun(this::crash);
                    }
                })));
    }

    /** Stops the whole process for a while. */
    public void freeze(long ms) {
        stallRole(ms);
        io.freeze();
        cluster.scheduler.after(ms, io::thaw);
    }

    /** Stops the role's loop alone, while hits go on. */
    public void stallRole(long ms) {
        loop.freeze();
        cluster.scheduler.after(ms, loop::thaw);
    }

    /** Refuses some calls for a while, and drops the replies to some reads, as a node that is short of memory does. */
    public void shed(long ms) {
        sheddingUntil = cluster.scheduler.now() + ms * Scheduler.MS;
    }

    /** Makes a call with no network in between. */
    public <R> CompletableFuture<R> ask(Call<R> call) {
        var reply = new CompletableFuture<R>();
        serve(call, null, Callback.completing(reply));
        return reply;
    }

    <R> void serve(Call<R> call, Subscriber sender, Callback<R> callback) {
        if (cluster.scheduler.now() >= sheddingUntil || call instanceof Call.Ping || cluster.random.nextBoolean()) {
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

    private <R> void answer(Call<R> call, Subscriber sender, Callback<R> callback) {
        if (call instanceof Call.Ping) {
            @SuppressWarnings("unchecked")
            R pong = (R) service.pong();
            callback.succeed(pong);
        } else if (call instanceof Call.Query query) {
            long arrivedNanos = cluster.scheduler.now();
            Callback<R> watched = callback.after(reply -> {
                refuseLostHistory(query, (ReadResponse) reply, arrivedNanos);
                callback.succeed(reply);
            });
            var out = new ByteWriter(128);
            if (service.tryAnswer(query, io.nanoTime(), out)) {
                watched.succeed(call.kind().readReply().apply(out.reader()));
            } else {
                service.handle(call, sender, watched);
            }
        } else {
            service.handle(call, sender, callback);
        }
    }

    /** A push that was held up until after a restore follows from the restored position, so only the next look can tell. */
    private void noteIfLost(LogEntry entry) {
        if (cluster.databaseOf(entry.shard())
                        .lostAtNanos(entry.shard(), entry.position().stamp())
                != null) {
            lostPushes.put(List.of((long) entry.shard(), entry.position().stamp()), cluster.scheduler.now());
        }
    }

    /** A client cannot tell which writes a restore undid, so this rule is held here and not by the history checker. */
    private void refuseLostHistory(Call.Query query, ReadResponse reply, long arrivedNanos) {
        int shard = cluster.cluster.shardOf(query.read().key().id());
        Long lostAt = cluster.databaseOf(shard).lostAtNanos(shard, reply.stamp());
        long claimedMs = query.minStamp() == Call.Query.LATEST ? 0 : Math.max(ReadResponse.FRESH_MS, reply.staleMs());
        if (lostAt != null
                && !cluster.losesTrackOfHistory
                && arrivedNanos - claimedMs * Scheduler.MS
                        > lostPushes.getOrDefault(List.of((long) shard, reply.stamp()), lostAt)) {
            throw new AssertionError("%s answered %s from history that was lost %d ms before, as at most %d ms stale"
                    .formatted(address, query, (arrivedNanos - lostAt) / Scheduler.MS, claimedMs));
        }
    }
}
