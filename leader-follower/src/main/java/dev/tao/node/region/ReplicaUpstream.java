package dev.tao.node.region;

import dev.tao.node.cache.Upstream;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.schema.TaoException;

/**
 * The replicas as a cache's upstream. A page of the log says how old it is, and a replica that is down fails at once.
 */
record ReplicaUpstream(
        ClusterHolder cluster, Upstream stores, DatabaseOutages outages, ReplicaLagTracker lag, Loop loop)
        implements Upstream {
    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        TaoException outage = outages.of(cluster.shardOf(read.key().id()));
        if (outage == null) {
            stores.read(read, minStamp, callback);
        } else {
            callback.fail(outage);
        }
    }

    @Override
    public void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
        TaoException outage = outages.of(shard);
        if (outage != null) {
            callback.fail(outage);
            return;
        }
        long askedNanos = loop.nanoTime();
        stores.subscribe(
                shard,
                afterStamp,
                callback.mapping(page -> new SubscribeResponse(
                        page.log(),
                        Math.max(0, askedNanos - lag.asOfNanos(shard, page.log().head())))));
    }
}
