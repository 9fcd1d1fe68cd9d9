package dev.tao.protocol;

import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;

/**
 * A cluster's identity, with one version of its schema. {@link ClusterHolder} has the latest.
 *
 * @param id fixed by {@code tao init}, as is the shard count
 */
public record Cluster(long id, int shardCount, Schema schema) {
    public static final int DEFAULT_SHARDS = 251;

    public int shardOf(long objectId) {
        return Ids.shardOf(objectId, shardCount);
    }

    public void write(ByteWriter out) {
        schema.write(out.i64(id).varint(shardCount));
    }

    public static Cluster read(ByteReader in) {
        var cluster = new Cluster(in.i64(), in.small(), Schema.read(in));
        if (cluster.shardCount < 1 || cluster.shardCount > Limits.SHARDS) {
            throw new MalformedException("a cluster cannot have " + cluster.shardCount + " shards");
        }
        return cluster;
    }

    /** Throws {@code invalid_request} unless the cluster has this shard. */
    public void requireShard(int shard) {
        if (shard < 0 || shard >= shardCount) {
            throw TaoException.invalid(
                    "there is no shard " + shard + "; they are numbered from 0 to " + (shardCount - 1));
        }
    }
}
