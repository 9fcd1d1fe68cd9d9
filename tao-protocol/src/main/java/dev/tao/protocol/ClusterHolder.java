package dev.tao.protocol;

import dev.tao.schema.Schema;

/** Holds a cluster with the newest schema that this node or client has seen. Safe on any thread. */
public final class ClusterHolder {
    private final int shardCount;
    private volatile Cluster current;

    public ClusterHolder(Cluster initial) {
        this.shardCount = initial.shardCount();
        this.current = initial;
    }

    /** Returns a value that later changes of the schema do not affect. */
    public Cluster current() {
        return current;
    }

    public Schema schema() {
        return current.schema();
    }

    /** Replaces the schema, unless the one held is at least as new. */
    public synchronized void adopt(Schema schema) {
        Cluster old = current;
        if (schema.version() > old.schema().version()) {
            current = new Cluster(old.id(), shardCount, schema);
        }
    }

    public int shardCount() {
        return shardCount;
    }

    public int shardOf(long objectId) {
        return Ids.shardOf(objectId, shardCount);
    }
}
