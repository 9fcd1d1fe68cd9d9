package dev.tao.node.cache;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.SubscribeResponse;

/**
 * The databases as an upstream. It ignores {@code minStamp}, since a database is never behind a cache that is filled
 * from it.
 */
public final class StoreUpstream implements Upstream {
    private final ClusterHolder cluster;
    private final ShardLocator locator;

    public StoreUpstream(Databases databases, Loop loop) {
        this(databases.cluster(), new ShardLocator(databases, loop));
    }

    private StoreUpstream(ClusterHolder cluster, ShardLocator locator) {
        this.cluster = cluster;
        this.locator = locator;
    }

    /**
     * Returns one that does not wait for a move, since the source's and the destination's replicas may lag by different
     * amounts.
     */
    public static StoreUpstream ofReplicas(Databases replicas, Loop loop) {
        return new StoreUpstream(replicas.cluster(), new ShardLocator(replicas, loop, false));
    }

    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        locator.ask(cluster.shardOf(read.key().id()), store -> store.read(read), callback);
    }

    @Override
    public void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
        locator.ask(
                shard,
                store -> store.readLog(shard, afterStamp),
                callback.mapping(log -> new SubscribeResponse(log, 0)));
    }
}
