package dev.tao.protocol;

import dev.tao.schema.Limits;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;

/** What every node and client of one cluster agrees on. The id and the shard count are fixed by {@code tao init}. */
public final class Cluster {
    public static final int DEFAULT_SHARDS = 251;

    private final long id;
    private final int shardCount;
    private volatile Schema schema;

    public Cluster(long id, int shardCount, Schema schema) {
        this.id = id;
        this.shardCount = shardCount;
        this.schema = schema;
    }

    public long id() {
        return id;
    }

    public int shardCount() {
        return shardCount;
    }

    /** The latest that this process has heard of. */
    public Schema schema() {
        return schema;
    }

    /** Moves on to a schema, unless it is no newer than the present one. */
    public synchronized void adopt(Schema heard) {
        if (heard.version() > schema.version()) {
            schema = heard;
        }
    }

    /** A copy that later schemas do not reach. */
    public Cluster copy() {
        return new Cluster(id, shardCount, schema);
    }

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
