package dev.tao.node.region;

import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.cache.Upstream;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Lifecycle;
import dev.tao.node.role.Membership;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.role.Subscriber;
import dev.tao.node.role.Subscribers;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a region's followers from its replicas, and pushes them the log as it arrives there. It forwards writes, and
 * the reads that the replicas cannot answer, to the primary region. It writes nothing, so it needs no lease and any
 * number may run.
 */
public final class ReplicaLeader implements LeaderRole {

    /** Ages are rounded up to this step, so that many shards share one watermark. */
    private static final long AGE_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final ClusterHolder cluster;
    private final RoleLoop loop;
    private final Timings timings;
    private final Subscribers subscribers;
    private final LeaderLinks primaryLeaders;
    private final DatabaseOutages primaryOutages;

    private final ReplicaLagTracker lag;
    private final Upstream primaries;
    private final Upstream replicas;
    private final GraphCache cache;
    private final ReplicaPoller poller;
    private final Lifecycle lifecycle = new Lifecycle();

    /** Null for a follower's stand-in, which is not announced and polls only while it is used. */
    private final @Nullable Membership membership;

    private OptionalLong firstUsedNanos = OptionalLong.empty();

    public ReplicaLeader(
            Node self, Databases databases, long cacheBytes, RoleLoop loop, Timings timings, Dialer dialer) {
        this.loop = loop;
        this.timings = timings;
        boolean standsIn = self.role() == Node.Role.STAND_IN;
        cluster = databases.cluster();
        subscribers = new Subscribers(cluster.shardCount());
        membership = standsIn ? null : new Membership(self, databases.catalog(), loop, timings);
        primaryLeaders = new LeaderLinks(cluster.shardCount(), dialer);
        primaryOutages = new DatabaseOutages(databases, loop, timings);
        var replicaOutages = new DatabaseOutages(databases.local(), loop, timings);
        lag = new ReplicaLagTracker(cluster.shardCount(), databases.stores().size(), loop);
        primaries = new FairUpstream(new StoreUpstream(databases, loop), databases, loop, timings);
        replicas = new ReplicaUpstream(
                cluster, StoreUpstream.ofReplicas(databases.local(), loop), replicaOutages, lag, loop);
        cache = new GraphCache(
                cluster,
                cacheBytes,
                new FairUpstream(replicas, databases.local(), loop, timings),
                loop,
                timings,
                pushingTo(subscribers));
        poller = new ReplicaPoller(
                databases, primaryOutages, replicaOutages, cache, lag, primaryLeaders, loop, timings, standsIn);
    }

    @Override
    public void start() {
        loop.requireCurrent();
        if (membership != null) {
            membership.start();
            wake();
            new Periodic(loop, this::awaitLag).start();
        }
    }

    @Override
    public void leave(Runnable then) {
        loop.requireCurrent();
        lifecycle.markLeaving();
        if (membership == null) {
            then.run();
        } else {
            membership.leave(then);
        }
    }

    @Override
    public boolean isReady() {
        return lifecycle.isReady();
    }

    @Override
    public Stream<Node> knownNodes() {
        return membership == null ? Stream.empty() : membership.known();
    }

    @Override
    public GraphCache cache() {
        return cache;
    }

    @Override
    public Map<Stat, Long> counters() {
        return membership == null ? Map.of() : Map.of(Stat.REPLICA_LAG_MS, lag.worstNanos() / 1_000_000);
    }

    /** Covers every shard, however stale, since a follower could do no better by itself. */
    @Override
    public Watermarks watermarks() {
        loop.requireCurrent();
        wake();
        if (!hasWaitedForLag()) {
            return new Watermarks(List.of());
        }
        long now = loop.nanoTime();
        Map<Long, BitSet> byAge = new TreeMap<>();
        for (int shard = 0; shard < cluster.shardCount(); shard++) {
            long ageNanos =
                    cache.position(shard) == null ? ReplicaLagTracker.UNKNOWN_NANOS : cache.ageNanos(shard, now);
            byAge.computeIfAbsent(ageNanos / AGE_STEP_NANOS + 1, first -> new BitSet())
                    .set(shard);
        }
        return new Watermarks(byAge.entrySet().stream()
                .map(group -> new Watermarks.Watermark(group.getValue(), group.getKey() * AGE_STEP_NANOS))
                .toList());
    }

    @Override
    public void subscribe(PeerCall.Subscribe call, Subscriber subscriber, Callback<SubscribeResponse> callback) {
        loop.requireCurrent();
        subscribers.add(call.shard(), subscriber);
        replicas.subscribe(
                call.shard(), call.afterStamp(), callback.after(page -> cache.passOn(call.shard(), page, callback)));
    }

    @Override
    public void apply(WriteRequest request, Callback<WriteResult> callback) {
        loop.requireCurrent();
        forward(
                cluster.shardOf(request.change().routedBy()),
                new PeerCall.Commit(request),
                Timing.REGION_WRITE_TIMEOUT,
                callback);
    }

    /** Answers from the primary region's leader or, while there is none, from the primary database. */
    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        loop.requireCurrent();
        int shard = cluster.shardOf(query.routedBy());
        var fresh = new ClientCall.Query(query.freshness().noStalerThan(ReadResponse.FRESH_MS), query.read());
        forward(
                shard,
                new PeerCall.ForwardQuery(fresh),
                Timing.REGION_READ_TIMEOUT,
                Callback.of(callback::succeed, failure -> {
                    if (failure.code() == ErrorCode.OVERLOADED || primaryOutages.of(shard) != null) {
                        callback.fail(failure);
                    } else {
                        primaries.read(
                                query.read(),
                                0,
                                callback.mapping(found ->
                                        new ReadResponse(found.position().stamp(), 0, found.answer())));
                    }
                }));
    }

    private <R> void forward(int shard, Call<R> call, Timing timeout, Callback<R> callback) {
        wake();
        TaoException outage = primaryOutages.of(shard);
        if (outage == null) {
            primaryLeaders.send(shard, call, loop.nanoTime() + timings.nanos(timeout), callback);
        } else {
            callback.fail(TaoException.unavailable("the primary region cannot be reached: " + outage.getMessage()));
        }
    }

    private void wake() {
        firstUsedNanos = OptionalLong.of(firstUsedNanos.orElse(loop.nanoTime()));
        poller.wake();
    }

    private boolean hasWaitedForLag() {
        return lag.knowsEveryShard()
                || loop.nanoTime() - firstUsedNanos.orElseThrow() > timings.nanos(Timing.FIRST_LAG_WAIT);
    }

    private void awaitLag(Periodic.Round round) {
        if (hasWaitedForLag()) {
            lifecycle.markReady();
            round.stop();
        } else {
            round.repeatAfter(timings.ms(Timing.FAST_POLL));
        }
    }

    private static GraphCache.Listener pushingTo(Subscribers subscribers) {
        return new GraphCache.Listener() {
            @Override
            public void onApplied(LogEntry entry) {
                subscribers.push(entry);
            }

            @Override
            public void onDropped(int shard) {
                subscribers.push(new Push.CacheDropped(shard));
            }
        };
    }
}
