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
    private final boolean hasFailed;

    public PreparedWrite(WriteRequest request, Cluster cluster) {
        this(request, cluster, WriteHandlers.of(request.change(), cluster), false);
    }

    private PreparedWrite(WriteRequest request, Cluster cluster, WriteHandler handler, boolean hasFailed) {
        this(request, cluster, handler, handler.writeSet(cluster.schema()), hasFailed);
    }

    private PreparedWrite(
            WriteRequest request, Cluster cluster, WriteHandler handler, WriteSet writeSet, boolean hasFailed) {
        this.request = request;
        this.cluster = cluster;
        this.handler = handler;
        this.writeSet = writeSet;
        this.hasFailed = hasFailed;
    }

    /** Returns the same write under another schema. */
    public PreparedWrite under(Cluster current) {
        return current.schema().version() == cluster.schema().version()
                ? this
                : new PreparedWrite(request, current, WriteHandlers.of(change(), current), hasFailed);
    }

    /** Returns the write as it is tried after its batch has failed, perhaps because its own retry had overtaken it. */
    public PreparedWrite again() {
        return new PreparedWrite(request, cluster, handler, writeSet, true);
    }

    /** Whether the table of request ids may have this one. */
    boolean needsLookUp() {
        return request.requestId() != null && (hasFailed || !request.firstAttempt());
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
