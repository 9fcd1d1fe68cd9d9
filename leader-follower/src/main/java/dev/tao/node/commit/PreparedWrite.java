package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;

/** A write with its handler and its write set. Both depend on the schema, so they are made once for each version of it. */
public final class PreparedWrite {
    private final WriteRequest request;
    private final Cluster cluster;
    private final WriteHandler handler;
    private final WriteSet writeSet;

    public PreparedWrite(WriteRequest request, Cluster cluster) {
        this.request = request;
        this.cluster = cluster;
        this.handler = WriteHandlers.of(request.change(), cluster);
        this.writeSet = handler.writeSet(cluster.schema());
    }

    /** Returns the same write under another schema. */
    public PreparedWrite under(Cluster current) {
        return current.schema().version() == cluster.schema().version() ? this : new PreparedWrite(request, current);
    }

    /** Returns the write marked as a retry, so that its request id is looked up. */
    public PreparedWrite again() {
        return new PreparedWrite(request.again(), cluster);
    }

    public WriteRequest request() {
        return request;
    }

    public Write change() {
        return request.change();
    }

    public int shard() {
        return cluster.shardOf(change().routedBy());
    }

    public WriteSet writeSet() {
        return writeSet;
    }

    WriteHandler handler() {
        return handler;
    }

    Cluster cluster() {
        return cluster;
    }
}
