package dev.tao.schema;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;

/** What every node and client of one cluster agrees on. The id and the shard count are fixed by {@code tao init}. */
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
}
