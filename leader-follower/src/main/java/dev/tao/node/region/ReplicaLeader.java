package dev.tao.node.region;

import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.cache.Upstream;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Membership;
import dev.tao.node.role.Subscriber;
import dev.tao.node.role.Subscribers;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a region's followers from its replicas and pushes them the log as it arrives there. It passes writes, and the reads
 * that the replicas cannot answer, to the primary region. It changes nothing, so it needs no lease, and any number may run.
 */
public final class ReplicaLeader implements LeaderRole {
    private static final int QUERIES_IN_FLIGHT_MAX = 16;
    private static final long WRITE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(12);
    private static final long READ_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(6);

    /** Shards whose ages are this close are vouched for together, with the greater. */
    private static final long AGE_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** How long it waits to learn the replicas' lag before it serves without. */
    private static final long FIRST_LOOK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long STAND_IN_IDLE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final RegionParts parts;
    private final Upstream replicas;
    private final Upstream primaries;
    private final Subscribers subscribers;
    private final List<ReplicaPoller> tails;

    /** Null for a follower's stand-in, which is not announced and works only while it is asked. */
    private final @Nullable Membership membership;

    private OptionalLong startedNanos = OptionalLong.empty();
    private long askedNanos;
    private volatile boolean joined;
    private volatile boolean leaving;

    public ReplicaLeader(Node self, Databases databases, long cacheBytes, Loop loop, Dialer dialer) {
        int shardCount = databases.cluster().shardCount();
        subscribers = new Subscribers(shardCount);
        membership = self.role() == Node.Role.STAND_IN ? null : new Membership(self, databases.catalog(), loop);
        primaries = new FairUpstream(new StoreUpstream(databases, loop), databases, loop, QUERIES_IN_FLIGHT_MAX);
        replicas = new Replicas(StoreUpstream.ofReplicas(databases.local(), loop));
        var cache = new GraphCache(
                databases.cluster(),
                cacheBytes,
                new FairUpstream(replicas, databases.local(), loop, QUERIES_IN_FLIGHT_MAX),
                loop,
                new GraphCache.Listener() {
                    @Override
                    public void onApplied(LogEntry entry) {
                        subscribers.push(entry);
                    }

                    @Override
                    public void onDropped(int shard) {
                        subscribers.push(new Push.CacheDropped(shard));
                    }
                });
        parts = new RegionParts(
                databases,
                loop,
                cache,
                new ReplicaLagTracker(shardCount, databases.stores().size(), loop),
                new LeaderLinks(shardCount, dialer, entry -> {}, leader -> {}));
        tails = IntStream.range(0, databases.stores().size())
                .mapToObj(database -> new ReplicaPoller(database, parts, this::isWanted))
                .toList();
    }

    @Override
    public void start() {
        if (membership != null) {
            membership.round();
            wake();
            awaitFirstLook();
        }
    }

    @Override
    public void leave(Runnable then) {
        leaving = true;
        if (membership == null) {
            then.run();
        } else {
            membership.leave(then);
        }
    }

    @Override
    public boolean isReady() {
        return joined && !leaving;
    }

    @Override
    public Stream<Node> knownNodes() {
        return membership == null ? Stream.empty() : membership.known();
    }

    @Override
    public GraphCache cache() {
        return parts.cache();
    }

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return tailOf(parts.replicas(), shard).replicaOutage();
    }

    @Override
    public Map<Stat, Long> counters() {
        return membership == null
                ? Map.of()
                : Map.of(Stat.REPLICA_LAG_MS, parts.lag().worstNanos() / 1_000_000);
    }

    /** It vouches for every shard, however old, since a follower could do no better by itself. */
    @Override
    public Watermarks watermarks() {
        wake();
        long now = parts.loop().nanoTime();
        Map<Long, BitSet> byAge = new TreeMap<>();
        for (int shard = hasLooked() ? parts.primaries().cluster().shardCount() - 1 : -1; shard >= 0; shard--) {
            long ageNanos = parts.cache().position(shard) == null
                    ? ReplicaLagTracker.UNKNOWN_NANOS
                    : parts.cache().ageNanos(shard, now);
            byAge.computeIfAbsent(ageNanos / AGE_STEP_NANOS + 1, first -> new BitSet())
                    .set(shard);
        }
        return new Watermarks(byAge.entrySet().stream()
                .map(group -> new Watermarks.Watermark(group.getValue(), group.getKey() * AGE_STEP_NANOS))
                .toList());
    }

    @Override
    public void follow(PeerCall.Subscribe call, Subscriber subscriber, Callback<SubscribeResponse> callback) {
        subscribers.add(call.shard(), subscriber);
        replicas.follow(
                call.shard(),
                call.afterStamp(),
                callback.after(page -> parts.cache().passOn(call.shard(), page, callback)));
    }

    @Override
    public void apply(WriteRequest call, Callback<WriteResult> callback) {
        forward(shardOf(call.change().routedBy()), new PeerCall.Commit(call), WRITE_TIMEOUT_NANOS, callback);
    }

    /** From the primary region's leader, or while there is none, from the database itself. */
    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = shardOf(query.read().key().id());
        var fresh = new ClientCall.Query(query.freshness().noStalerThan(ReadResponse.FRESH_MS), query.read());
        forward(shard, new PeerCall.ForwardQuery(fresh), READ_TIMEOUT_NANOS, Callback.of(callback::succeed, failure -> {
            if (failure.code() == ErrorCode.OVERLOADED
                    || tailOf(parts.primaries(), shard).primaryOutage() != null) {
                callback.fail(failure);
            } else {
                primaries.read(
                        query.read(),
                        0,
                        callback.after(found -> callback.succeed(
                                new ReadResponse(found.position().stamp(), 0, found.answer()))));
            }
        }));
    }

    private <R> void forward(int shard, Call<R> call, long timeoutNanos, Callback<R> callback) {
        wake();
        TaoException outage = tailOf(parts.primaries(), shard).primaryOutage();
        if (outage == null) {
            parts.links().send(shard, call, parts.loop().nanoTime() + timeoutNanos, callback);
        } else {
            callback.fail(TaoException.unavailable("the primary region cannot be reached: " + outage.getMessage()));
        }
    }

    private void wake() {
        askedNanos = parts.loop().nanoTime();
        startedNanos = OptionalLong.of(startedNanos.orElse(askedNanos));
        tails.forEach(ReplicaPoller::wake);
    }

    private boolean isWanted() {
        return membership != null || parts.loop().nanoTime() - askedNanos < STAND_IN_IDLE_NANOS;
    }

    private boolean hasLooked() {
        return parts.lag().knowsEveryShard() || parts.loop().nanoTime() - startedNanos.orElseThrow() > FIRST_LOOK_NANOS;
    }

    private void awaitFirstLook() {
        joined = hasLooked();
        if (!joined) {
            parts.loop().schedule(25, this::awaitFirstLook);
        }
    }

    private int shardOf(long id) {
        return parts.primaries().cluster().shardOf(id);
    }

    private ReplicaPoller tailOf(Databases side, int shard) {
        return tails.get(side.stores().indexOf(side.storeOf(shard)));
    }

    /** The replicas as an upstream: they say how old their log is, and one that is down is not waited for. */
    private final class Replicas implements Upstream {
        private final Upstream stores;

        Replicas(Upstream stores) {
            this.stores = stores;
        }

        @Override
        public void read(Read read, long minStamp, Callback<Snapshot> callback) {
            unlessDown(
                    parts.primaries().cluster().shardOf(read.key().id()),
                    callback,
                    () -> stores.read(read, minStamp, callback));
        }

        @Override
        public void follow(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
            long askedAtNanos = parts.loop().nanoTime();
            unlessDown(
                    shard,
                    callback,
                    () -> stores.follow(
                            shard,
                            afterStamp,
                            callback.after(found -> callback.succeed(new SubscribeResponse(
                                    found.log(),
                                    Math.max(
                                            0,
                                            askedAtNanos
                                                    - parts.lag()
                                                            .asOfNanos(
                                                                    shard,
                                                                    found.log().head())))))));
        }

        private void unlessDown(int shard, Callback<?> callback, Runnable ask) {
            TaoException outage = outageOf(shard);
            if (outage == null) {
                ask.run();
            } else {
                callback.fail(outage);
            }
        }
    }
}
