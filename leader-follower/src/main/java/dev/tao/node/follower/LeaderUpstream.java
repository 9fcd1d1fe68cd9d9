package dev.tao.node.follower;

import dev.tao.node.cache.Upstream;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A follower's upstream: the shard's leader, or the database itself while the leader does not answer.
 *
 * @param databases null beside replicas, whose lag only a replica leader knows
 */
record LeaderUpstream(
        ClusterHolder cluster,
        LeaderLinks links,
        LeaderStatus leaders,
        @Nullable Upstream databases,
        Loop loop,
        Timings timings)
        implements Upstream {
    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        int shard = cluster.shardOf(read.key().id());
        Consumer<Upstream> direct = store -> store.read(read, minStamp, callback);
        Node leader = leaders.answeringLeaderOf(shard);
        if (leader == null) {
            bypass(direct, callback, noLeader(shard));
            return;
        }
        links.linkTo(leader)
                .send(
                        new PeerCall.Fill(minStamp, read),
                        loop.nanoTime() + timings.nanos(Timing.FILL_TIMEOUT),
                        Callback.of(callback::succeed, failure -> {
                            // A leader that still sends watermarks is only slow, and bypassing it would move its load
                            // to the database.
                            if (leaders.hasFreshWatermark(shard)) {
                                callback.fail(failure);
                            } else {
                                bypass(direct, callback, failure);
                            }
                        }));
    }

    @Override
    public void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
        Consumer<Upstream> direct = store -> store.subscribe(shard, afterStamp, callback);
        Node leader = leaders.answeringLeaderOf(shard);
        if (leader == null) {
            bypass(direct, callback, noLeader(shard));
            return;
        }
        Transport link = links.linkTo(leader);
        link.send(
                new PeerCall.Subscribe(shard, afterStamp),
                loop.nanoTime() + timings.nanos(Timing.LOG_TIMEOUT),
                Callback.of(
                        page -> {
                            leaders.markSubscribed(shard, link);
                            callback.succeed(page);
                        },
                        failure -> bypass(direct, callback, failure)));
    }

    /** Asks the database if the leader was unavailable. A leader that is shedding load is never bypassed. */
    private void bypass(Consumer<Upstream> direct, Callback<?> callback, TaoException failure) {
        if (databases != null && failure.code() == ErrorCode.UNAVAILABLE) {
            direct.accept(databases);
        } else {
            callback.fail(failure);
        }
    }

    private static TaoException noLeader(int shard) {
        return TaoException.unavailable("no leader of this region answers for shard " + shard);
    }
}
