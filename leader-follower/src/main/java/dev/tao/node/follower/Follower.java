package dev.tao.node.follower;

import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.counters.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Lifecycle;
import dev.tao.node.role.Membership;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.Role;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The follower's role. It serves clients from its cache, and sends their misses and writes to each shard's leader. A
 * process has one for each of its event loops, and gives each the requests of different shards.
 */
public final class Follower implements Role {

    private final FollowerProcess process;
    private final Node self;
    private final Databases databases;
    private final RoleLoop loop;
    private final Timings timings;
    private final LeaderLinks links;
    private final LeaderStatus leaders;
    private final WriteForwarder forwarder;
    private final GraphCache cache;
    private final WatermarkPoller watermarks;
    private final Membership membership;
    private final Region region;

    private final RoleCounters counters = new RoleCounters();
    private final Lifecycle lifecycle = new Lifecycle();

    public Follower(
            FollowerProcess process,
            Databases databases,
            long cacheBytes,
            RoleLoop loop,
            Timings timings,
            Dialer dialer) {
        this.process = process;
        this.self = process.self();
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        ClusterHolder cluster = databases.cluster();
        links = new LeaderLinks(cluster.shardCount(), dialer);
        leaders = new LeaderStatus(cluster.shardCount(), links, loop, timings);
        forwarder = new WriteForwarder(cluster, links, leaders, loop, timings);
        var upstream = new LeaderUpstream(
                cluster,
                links,
                leaders,
                databases.hasReplicas() ? null : new StoreUpstream(databases, loop),
                loop,
                timings);
        cache = new GraphCache(
                cluster,
                cacheBytes,
                new FairUpstream(upstream, databases.local(), loop, timings),
                loop,
                timings,
                // A replica that goes back in time has lost nothing.
                databases.hasReplicas()
                        ? GraphCache.Listener.NONE
                        : repairingAfterLoss(new RepairTrigger(loop, timings, forwarder)));
        watermarks =
                new WatermarkPoller(links, leaders, cache, new LeaseRevoker(databases, loop, timings), loop, timings);
        membership = process.membership();
        region = databases.hasReplicas()
                ? new ReplicaRegion(
                        cluster,
                        cache,
                        links,
                        new ReplicaLeaderPicker(
                                self.as(Node.Role.REPLICA_LEADER, self.id()),
                                membership,
                                links,
                                leaders,
                                watermarks,
                                loop,
                                timings),
                        loop,
                        timings,
                        counters)
                : new PrimaryRegion(process, databases, cache, links, leaders, watermarks, loop, timings);
        links.listen(cache::onPush, leaders::markSilent);
    }

    @Override
    public void start() {
        loop.requireCurrent();
        process.start();
        region.start();
        new Periodic(loop, this::runRound).start();
    }

    /** Keeps serving, while clients notice that it is no longer ready and turn to other followers. */
    @Override
    public void leave(Runnable then) {
        loop.requireCurrent();
        lifecycle.markLeaving();
        process.leave(then);
    }

    @Override
    public boolean isReady() {
        return lifecycle.isReady();
    }

    @Override
    public Stream<Node> knownNodes() {
        return Stream.concat(membership.known(), links.leaders().stream().filter(leader -> leader.id() != self.id()));
    }

    @Override
    public GraphCache cache() {
        return cache;
    }

    /** Safe on any thread. */
    public FollowerList followers() {
        return membership.followers(databases.cluster().schema().version());
    }

    /** Returns over how many followers each hot shard's reads should be spread. Safe on any thread. */
    public Map<Integer, Integer> hotShards() {
        return process.hotShards();
    }

    @Override
    public Map<Stat, Long> counters() {
        Map<Stat, Long> sums = counters.sums();
        sums.put(Stat.HOT_SHARDS, (long) hotShards().size());
        return sums;
    }

    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        loop.requireCurrent();
        region.answer(query, callback);
    }

    @Override
    public void apply(WriteRequest request, Callback<WriteResult> callback) {
        loop.requireCurrent();
        Write write = request.change();
        forwarder.route(request, Callback.of(result -> onCommitted(write, result, callback), failure -> {
            if (failure.code() == ErrorCode.UNAVAILABLE) {
                region.onRefused(databases.cluster().shardOf(write.routedBy()));
            }
            callback.fail(failure);
        }));
    }

    private void onCommitted(Write write, WriteResult result, Callback<WriteResult> callback) {
        region.beforeReply(
                write,
                result,
                Callback.of(
                        reached -> callback.succeed(result),
                        failure -> callback.fail(new TaoException(
                                ErrorCode.OUTCOME_UNKNOWN,
                                "the follower could not catch up with the write: " + failure.getMessage()))));
    }

    private void runRound(Periodic.Round round) {
        watermarks.askLeaders();
        region.findLeaders();
        if (lifecycle.isStarting()
                && membership.isAnnounced()
                && IntStream.range(0, databases.cluster().shardCount()).allMatch(this::isAccountedFor)) {
            lifecycle.markReady();
        }
        round.repeatAfter(timings.ms(lifecycle.isStarting() ? Timing.FAST_POLL : Timing.WATERMARK_POLL));
    }

    /**
     * A shard that is down or that no database holds does not delay readiness: an operator needs a follower to repair
     * it.
     */
    private boolean isAccountedFor(int shard) {
        return leaders.hasWatermark(shard)
                || region.outageOf(shard) != null
                || databases.location(shard).holder().isEmpty();
    }

    private static GraphCache.Listener repairingAfterLoss(RepairTrigger repair) {
        return new GraphCache.Listener() {
            @Override
            public void onHistoryLost() {
                repair.raise();
            }
        };
    }
}
