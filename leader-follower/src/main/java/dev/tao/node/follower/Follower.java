package dev.tao.node.follower;

import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.RoleCounters;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Membership;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.Role;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves clients from its cache, and sends their misses and writes to each shard's leader. */
public final class Follower implements Role {
    private static final long ROUND_MS = 200;
    private static final long FIRST_ROUNDS_MS = 25;
    private static final long HEAT_ROUND_MS = 1000;
    private static final long LEADER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(15);
    private static final int FILLS_IN_FLIGHT_MAX = 128;
    private static final Duration TWO_HEARTBEATS = Duration.ofMillis(450);

    private final Node self;
    private final FollowerParts parts;
    private final Region region;
    private final HotShardDetector hotShardDetector;
    private final Set<Map.Entry<Store, Node>> evicting = new HashSet<>();
    private volatile boolean ready;
    private volatile boolean leaving;

    /** {@code onLeaderless} hears, again and again, of a primary database that has no live leader. */
    public Follower(
            Node self, Databases databases, long cacheBytes, Loop loop, Dialer dialer, Consumer<Store> onLeaderless) {
        ClusterHolder cluster = databases.cluster();
        this.self = self;
        var links = new LeaderLinks(cluster.shardCount(), dialer, entry -> cache().onPush(entry), this::onLinkClosed);
        var subscriptions = new Subscriptions(
                cluster.shardCount(),
                links,
                this::cache,
                loop,
                this::checkReady,
                this::onSilent,
                this::onConnectionRefused);
        var upstream = new LeaderUpstream(
                cluster,
                links,
                subscriptions,
                databases.hasReplicas() ? null : new StoreUpstream(databases, loop),
                loop);
        var alarm = new RepairTrigger(loop, Timings.DEFAULT, this::apply);
        var cache = new GraphCache(
                cluster,
                cacheBytes,
                new FairUpstream(upstream, databases.local(), loop, FILLS_IN_FLIGHT_MAX),
                loop,
                new GraphCache.Listener() {
                    /** A replica that goes back has lost nothing. */
                    @Override
                    public void onHistoryLost() {
                        if (!databases.hasReplicas()) {
                            alarm.raise();
                        }
                    }
                });
        this.parts = new FollowerParts(
                databases,
                loop,
                cache,
                links,
                subscriptions,
                new Membership(self, databases.catalog(), loop),
                new RoleCounters());
        this.region = databases.hasReplicas()
                ? new ReplicaRegion(parts, self.as(Node.Role.REPLICA_LEADER, self.id()))
                : new PrimaryRegion(parts, store -> {
                    if (!leaving) {
                        onLeaderless.accept(store);
                    }
                });
        this.hotShardDetector = new HotShardDetector(cluster.shardCount());
    }

    @Override
    public void start() {
        parts.membership().round();
        round();
        measureHeatSoon();
    }

    /** It goes on serving, while clients notice that it is no longer ready and turn to others. */
    @Override
    public void leave(Runnable then) {
        leaving = true;
        parts.membership().leave(then);
    }

    @Override
    public boolean isReady() {
        return ready && !leaving;
    }

    @Override
    public Stream<Node> knownNodes() {
        return Stream.concat(
                parts.membership().known(),
                parts.links().leaders().stream().filter(leader -> leader.id() != self.id()));
    }

    @Override
    public GraphCache cache() {
        return parts.cache();
    }

    /** Safe on any thread. */
    public FollowerList roster() {
        return parts.membership().roster(parts.cluster().schema().version());
    }

    /** Over how many followers each hot shard's reads should be spread. Safe on any thread. */
    public Map<Integer, Integer> hotShards() {
        return hotShardDetector.widths();
    }

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return region.outageOf(shard);
    }

    @Override
    public Map<Stat, Long> counters() {
        Map<Stat, Long> sums = parts.counters().sums();
        sums.put(Stat.HOT_SHARDS, (long) hotShards().size());
        return sums;
    }

    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        region.answer(this, query, callback);
    }

    @Override
    public void apply(WriteRequest call, Callback<WriteResult> callback) {
        int shard = parts.cluster().shardOf(call.change().routedBy());
        if (parts.subscriptions().isSilent(shard)) {
            // Refused at once, so that the client can try another follower rather than wait out a dead link.
            region.onRefused(shard);
            callback.fail(TaoException.unavailable("this follower cannot reach the leader of shard " + shard));
            return;
        }
        parts.links()
                .send(
                        shard,
                        new PeerCall.Commit(call),
                        parts.loop().nanoTime() + LEADER_TIMEOUT_NANOS,
                        Callback.of(
                                result -> region.beforeReply(
                                        call.change(),
                                        result,
                                        Callback.of(
                                                reached -> callback.succeed(result),
                                                failure -> callback.fail(new TaoException(
                                                        ErrorCode.OUTCOME_UNKNOWN,
                                                        "the follower could not catch up with the write: "
                                                                + failure.getMessage())))),
                                failure -> {
                                    if (failure.code() == ErrorCode.UNAVAILABLE) {
                                        region.onRefused(shard);
                                    }
                                    callback.fail(failure);
                                }));
    }

    private void round() {
        parts.subscriptions().askLeaders();
        region.round();
        checkReady();
        parts.loop().schedule(ready ? ROUND_MS : FIRST_ROUNDS_MS, this::round);
    }

    private void measureHeatSoon() {
        long sinceNanos = parts.loop().nanoTime();
        parts.loop().schedule(HEAT_ROUND_MS, () -> {
            hotShardDetector.measure(parts.cache()::reads, (parts.loop().nanoTime() - sinceNanos) / 1e9, (int)
                    parts.membership()
                            .neighbours(Node.Role.FOLLOWER)
                            .filter(node -> node.tier().equals(self.tier()))
                            .count());
            measureHeatSoon();
        });
    }

    private void onLinkClosed(Node leader) {
        parts.subscriptions().onSilent(leader);
    }

    /**
     * A port that refuses connections has lost its process, so its lease need not be waited out. The heartbeat must have
     * stopped too, since a firewall or an old DNS record can refuse only this follower.
     */
    private void onConnectionRefused(Node leader) {
        for (Store store : parts.databases().stores()) {
            var eviction = Map.entry(store, leader);
            if (leader.role().commits() && evicting.add(eviction)) {
                parts.loop()
                        .when(
                                store.evict(leader.id(), TWO_HEARTBEATS),
                                done -> evicting.remove(eviction),
                                leftToExpire -> evicting.remove(eviction));
            }
        }
    }

    private void onSilent(Node leader) {
        region.onSilent(leader);
    }

    /** A shard whose database is down, or that none holds, waits for an operator, who needs a follower to reach the cluster by. */
    private void checkReady() {
        ready = ready
                || (parts.membership().isAnnounced()
                        && IntStream.range(0, parts.cluster().shardCount())
                                .allMatch(shard -> parts.subscriptions().hasWordOn(shard)
                                        || outageOf(shard) != null
                                        || isUnclaimed(shard)));
    }

    private boolean isUnclaimed(int shard) {
        return parts.databases().location(shard).holder().isEmpty();
    }
}
