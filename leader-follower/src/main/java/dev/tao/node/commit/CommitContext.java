package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Write;
import dev.tao.sql.Transaction;
import java.util.List;
import java.util.Map;

/**
 * What the handlers of one commit share.
 *
 * @param earliestMicros the earlier of the database's clock and the leader's
 * @param shards the shards that passed the fence, by number
 */
record CommitContext(
        Cluster cluster,
        long nowMicros,
        long earliestMicros,
        Map<Integer, LockedShard> shards,
        WriteBatch batch,
        IdAllocator ids,
        ErasureMarkers markers,
        Intents intents,
        IndexWriter indexes,
        DerivingWriter writer,
        Transaction transaction) {
    /** Returns the shard of a write that was admitted to this commit. */
    LockedShard shardOf(Write write) {
        return requireNonNull(shards.get(cluster.shardOf(write.routedBy())));
    }

    /**
     * Returns the stamp for a write of these rows. It is also past the stamps of the locked shards that get
     * their derived rows, so that those are sure to win there.
     */
    long nextStamp(LockedShard shard, List<Key> rows, long minStamp) {
        long stamp = shard.nextStamp(minStamp);
        for (Key derived : Inverses.keysOf(rows, cluster.schema())) {
            LockedShard other = shards.get(cluster.shardOf(derived.id()));
            stamp = other == null ? stamp : other.nextStamp(stamp);
        }
        return stamp;
    }
}
