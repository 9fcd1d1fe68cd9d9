package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.counters.RoleCounters;
import dev.tao.node.role.CachedRead;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A follower beside replicas. Its cache never runs ahead of them, so it can always be filled without the primary
 * region. A read that they cannot answer is forwarded to the primary region, and its answer is not cached.
 */
record ReplicaRegion(
        ClusterHolder cluster,
        GraphCache cache,
        LeaderLinks links,
        ReplicaLeaderPicker picker,
        Loop loop,
        Timings timings,
        RoleCounters counters)
        implements Region {
    @Override
    public void start() {
        picker.start();
    }

    @Override
    public void findLeaders() {
        picker.reassign();
    }

    @Override
    public void onRefused(int shard) {}

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return null;
    }

    /**
     * Does not wait, since replication may have stopped. The writer's next read names the stamp, and can be forwarded.
     */
    @Override
    public void beforeReply(Write write, WriteResult result, Callback<Boolean> then) {
        then.succeed(true);
    }

    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = cluster.shardOf(query.routedBy());
        long arrivedNanos = loop.nanoTime();
        Position held = cache.position(shard);
        if (query.freshness().latest()) {
            forward(query, callback);
        } else if (held != null && cache.ageNanos(shard, arrivedNanos) > timings.nanos(Timing.FRESHNESS)) {
            // The replica is lagging, so waiting for it to reach the stamp is unlikely to help.
            answerAt(held, query, arrivedNanos, callback);
        } else {
            cache.reach(
                    shard,
                    query.freshness().minStamp(),
                    Callback.of(
                            reached -> answerAt(reached, query, arrivedNanos, callback),
                            failure -> forwardAfter(failure, query, callback)));
        }
    }

    private void answerAt(
            Position reached, ClientCall.Query query, long arrivedNanos, Callback<ReadResponse> callback) {
        int shard = cluster.shardOf(query.routedBy());
        long ageNanos = cache.ageNanos(shard, arrivedNanos);
        if (reached.stamp() < query.freshness().minStamp()) {
            forward(query, callback);
        } else if (!query.freshness().allows(ageNanos)) {
            forward(
                    query,
                    Callback.of(
                            callback::succeed,
                            failure -> callback.fail(CachedRead.tooStale(shard, ageNanos, failure))));
        } else if (ageNanos > timings.nanos(Timing.REPLICA_LAG_MAX) && !cache.holds(query.read())) {
            forward(query, Callback.of(callback::succeed, failure -> readHere(query, arrivedNanos, callback)));
        } else {
            readHere(
                    query,
                    arrivedNanos,
                    Callback.of(callback::succeed, failure -> forwardAfter(failure, query, callback)));
        }
    }

    /**
     * Checks the freshness again afterwards, since a replica that was set up anew may have taken the shard back in
     * time.
     */
    private void readHere(ClientCall.Query query, long arrivedNanos, Callback<ReadResponse> callback) {
        int shard = cluster.shardOf(query.routedBy());
        long ageBefore = cache.ageNanos(shard, arrivedNanos);
        cache.read(query.read(), 0, callback.after(found -> {
            long ageNanos = Math.max(ageBefore, cache.ageNanos(shard, arrivedNanos));
            if (query.freshness().allows(ageNanos)
                    && found.position().stamp() >= query.freshness().minStamp()) {
                callback.succeed(
                        new ReadResponse(found.position().stamp(), ReadResponse.staleMs(ageNanos), found.answer()));
            } else {
                callback.fail(TaoException.unavailable("the replica of shard " + shard + " has gone back"));
            }
        }));
    }

    /** Does not forward after an overload, which would only move the load to the primary region. */
    private void forwardAfter(TaoException failure, ClientCall.Query query, Callback<ReadResponse> callback) {
        if (failure.code() == ErrorCode.UNAVAILABLE) {
            forward(query, callback);
        } else {
            callback.fail(failure);
        }
    }

    /** Tries again if the shard's leader has changed, since that closes the connection to the old one. */
    private void forward(ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = cluster.shardOf(query.routedBy());
        Node asked = links.leaderOf(shard);
        counters.increment(Stat.FORWARDED_READS);
        links.send(
                shard,
                new PeerCall.ForwardQuery(query),
                loop.nanoTime() + timings.nanos(Timing.FILL_TIMEOUT),
                Callback.of(callback::succeed, failure -> {
                    if (Objects.equals(asked, links.leaderOf(shard))) {
                        callback.fail(failure);
                    } else {
                        forwardAfter(failure, query, callback);
                    }
                }));
    }
}
