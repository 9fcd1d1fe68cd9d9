package dev.tao.node.cache;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.SubscribeResponse;

/**
 * Where a cache is filled from: the databases for a leader, the leaders for a follower. Callbacks run on the role's
 * loop.
 */
public interface Upstream {
    /** Answers as of {@code minStamp} or later, if the shard's history goes that far. */
    void read(Read read, long minStamp, Callback<Snapshot> callback);

    /** Reads the database's log past a stamp, and subscribes the cache to later entries. */
    void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback);
}
