package dev.tao.node.cache;

import dev.tao.client.async.Callback;
import dev.tao.client.async.Loop;
import dev.tao.client.wire.Followed;
import dev.tao.schema.Cluster;
import dev.tao.schema.read.Read;
import dev.tao.schema.read.Snapshot;
import dev.tao.sql.Databases;

/** Databases as an upstream. They need no {@code minStamp}, being never behind a cache that is filled from them. */
public final class StoreUpstream implements Upstream {
    private final Cluster cluster;
    private final Locator locator;

    public StoreUpstream(Databases databases, Loop loop) {
        this(databases.cluster(), new Locator(databases, loop));
    }

    private StoreUpstream(Cluster cluster, Locator locator) {
        this.cluster = cluster;
        this.locator = locator;
    }

    /** It does not wait for a move, whose two ends may reach their replicas far apart. */
    public static StoreUpstream ofReplicas(Databases replicas, Loop loop) {
        return new StoreUpstream(replicas.cluster(), new Locator(replicas, loop, false));
    }

    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        locator.ask(cluster.shardOf(read.key().id()), store -> store.read(read), callback);
    }

    @Override
    public void follow(int shard, long afterStamp, Callback<Followed> callback) {
        locator.ask(
                shard,
                store -> store.readLog(shard, afterStamp),
                callback.after(log -> callback.succeed(new Followed(log, 0))));
    }
}
