package dev.tao.node.follower;

import dev.tao.node.cache.Upstream;
import dev.tao.node.role.LeaderLinks;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A follower's upstream: the shard's leader, or the database itself while no leader vouches for the shard.
 *
 * @param databases null beside replicas, whose age only a leader knows
 */
record LeaderUpstream(
        ClusterHolder cluster,
        LeaderLinks links,
        Subscriptions subscriptions,
        @Nullable Upstream databases,
        Loop loop) implements Upstream {
    private static final long FILL_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(8);
    /** Short, because a shard grows stale while it waits for its log from a leader that has frozen. */
    private static final long LOG_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        ask(
                cluster.shardOf(read.key().id()),
                new PeerCall.Fill(minStamp, read),
                callback,
                link -> {},
                direct -> direct.read(read, minStamp, callback));
    }

    @Override
    public void follow(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
        ask(
                shard,
                new PeerCall.Subscribe(shard, afterStamp),
                callback,
                link -> subscriptions.onFollowed(shard, link),
                direct -> direct.follow(shard, afterStamp, callback));
    }

    private <R> void ask(
            int shard, Call<R> call, Callback<R> callback, Consumer<Transport> onAnswered, Consumer<Upstream> direct) {
        Node leader = subscriptions.answeringLeaderOf(shard);
        if (leader == null) {
            goRound(direct, callback, TaoException.unavailable("no leader of this region answers for shard " + shard));
            return;
        }
        Transport link = links.linkTo(leader);
        boolean forLog = call instanceof PeerCall.Subscribe;
        link.send(
                call,
                loop.nanoTime() + (forLog ? LOG_TIMEOUT_NANOS : FILL_TIMEOUT_NANOS),
                Callback.of(
                        reply -> {
                            onAnswered.accept(link);
                            callback.succeed(reply);
                        },
                        failure -> {
                            // Going round a leader that is shedding load would only put that load on the database.
                            if (failure.code() == ErrorCode.UNAVAILABLE
                                    && (forLog || !subscriptions.isVouchedFor(shard))) {
                                goRound(direct, callback, failure);
                            } else {
                                callback.fail(failure);
                            }
                        }));
    }

    private void goRound(Consumer<Upstream> direct, Callback<?> callback, TaoException why) {
        if (databases == null) {
            callback.fail(why);
        } else {
            direct.accept(databases);
        }
    }
}
