package dev.tao.node.cache;

import static java.util.Objects.requireNonNull;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.Map;

/**
 * The databases as an upstream. It ignores {@code minStamp}, since a database is never behind a cache that is filled
 * from it.
 */
public final class StoreUpstream implements Upstream {
    private final Databases databases;
    private final ShardLocator locator;
    private final Map<Store, ReadBatcher> batchers = new HashMap<>();

    public StoreUpstream(Databases databases, Loop loop) {
        this(databases, loop, new ShardLocator(databases, loop));
    }

    private StoreUpstream(Databases databases, Loop loop, ShardLocator locator) {
        this.databases = databases;
        this.locator = locator;
        databases.stores().forEach(store -> batchers.put(store, new ReadBatcher(store, loop)));
    }

    /**
     * Returns one that does not wait for a move, since the source's and the destination's replicas may lag by different
     * amounts.
     */
    public static StoreUpstream ofReplicas(Databases replicas, Loop loop) {
        return new StoreUpstream(replicas, loop, new ShardLocator(replicas, loop, false));
    }

    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        int shard = databases.cluster().shardOf(read.key().id());
        locator.ask(
                done -> requireNonNull(batchers.get(databases.storeOf(shard))).read(read, done), callback);
    }

    @Override
    public void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
        locator.ask(
                shard,
                store -> store.readLog(shard, afterStamp),
                callback.mapping(log -> new SubscribeResponse(log, 0)));
    }
}
