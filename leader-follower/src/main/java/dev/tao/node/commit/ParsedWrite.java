package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import org.jspecify.annotations.Nullable;

/** A write with its handler and its write set. Both depend on the schema, so they are made once for each version of it. */
public final class ParsedWrite {
    private final WriteRequest request;
    private final Cluster cluster;
    private final @Nullable Decision decision;
    private final WriteHandler handler;
    private final WriteSet writeSet;
    private final boolean hasFailed;

    public ParsedWrite(WriteRequest request, Cluster cluster) {
        this(request, cluster, null, false);
    }

    private ParsedWrite(WriteRequest request, Cluster cluster, @Nullable Decision decision, boolean hasFailed) {
        this.request = request;
        this.cluster = cluster;
        this.decision = decision;
        this.hasFailed = hasFailed;
        WriteHandler whole = WriteHandlers.of(request.change(), cluster);
        this.handler = decision == null
                ? whole
                : new DecisionHandler(
                        whole,
                        decision,
                        decision.own() == null
                                ? null
                                : WriteHandlers.ofPart(decision.own().write(), cluster));
        this.writeSet = handler.writeSet(cluster.schema());
    }

    private ParsedWrite(ParsedWrite failed) {
        this.request = failed.request;
        this.cluster = failed.cluster;
        this.decision = failed.decision;
        this.handler = failed.handler;
        this.writeSet = failed.writeSet;
        this.hasFailed = true;
    }

    /** Returns the same write under another schema, which it may no longer fit. */
    public ParsedWrite under(Cluster current) {
        if (current.schema().version() == cluster.schema().version()) {
            return this;
        }
        var newer = new ParsedWrite(request, current, decision, hasFailed);
        WriteValidator.check(newer);
        return newer;
    }

    /** Returns the write as it is tried after its batch has failed, perhaps because its own retry had overtaken it. */
    public ParsedWrite again() {
        return new ParsedWrite(this);
    }

    /** Returns the write as the decision of a transaction whose other parts are prepared. */
    public ParsedWrite deciding(Decision made) {
        return new ParsedWrite(request, cluster, made, hasFailed);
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
