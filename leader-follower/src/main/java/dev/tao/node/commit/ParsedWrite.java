package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A write with its handler and its write set. Both depend on the schema, so they are made once for each version of it. */
public final class ParsedWrite {
    private final WriteRequest request;
    private final Cluster cluster;
    private final @Nullable Decision decision;
    private final WriteHandler handler;
    private final WriteSet writeSet;
    private final boolean hasFailed;
    private final boolean hasWaited;

    public ParsedWrite(WriteRequest request, Cluster cluster) {
        this(request, cluster, null, false, false);
    }

    private ParsedWrite(
            WriteRequest request, Cluster cluster, @Nullable Decision decision, boolean hasFailed, boolean hasWaited) {
        this.request = request;
        this.cluster = cluster;
        this.decision = decision;
        this.hasFailed = hasFailed;
        this.hasWaited = hasWaited;
        WriteHandler whole = WriteHandlers.of(request.change(), cluster);
        this.handler = decision == null ? whole : DecisionHandler.of(whole, decision, cluster);
        this.writeSet = handler.writeSet(cluster.schema());
    }

    private ParsedWrite(ParsedWrite same, boolean hasFailed, boolean hasWaited) {
        this.request = same.request;
        this.cluster = same.cluster;
        this.decision = same.decision;
        this.handler = same.handler;
        this.writeSet = same.writeSet;
        this.hasFailed = hasFailed;
        this.hasWaited = hasWaited;
    }

    /** Returns the same write under another schema, which it may no longer fit. */
    public ParsedWrite under(Cluster current) {
        if (current.schema().version() == cluster.schema().version()) {
            return this;
        }
        var newer = new ParsedWrite(request, current, decision, hasFailed, hasWaited);
        WriteValidator.check(newer);
        return newer;
    }

    /** Returns the write as it is tried after its batch has failed, perhaps because its own retry had overtaken it. */
    public ParsedWrite again() {
        return new ParsedWrite(this, true, hasWaited);
    }

    /** Returns the write as it is tried after waiting for an intent. */
    public ParsedWrite woken() {
        return new ParsedWrite(this, hasFailed, true);
    }

    /** Returns the rows for which it waits if an intent holds them. */
    public Stream<Key> awaitedRows() {
        return handler.waitsForIntents() ? writeSet.rowsOn(shard(), cluster) : Stream.empty();
    }

    /**
     * Returns the rows that later writes must leave alone while this one is parked. One that has to wait a second time
     * reserves all of its rows, or others could take them in turn for ever.
     */
    public Stream<Key> reservedRows() {
        return hasWaited ? awaitedRows() : Stream.empty();
    }

    /** Returns the write as the decision of a transaction whose other parts are prepared. */
    public ParsedWrite deciding(Decision made) {
        return new ParsedWrite(request, cluster, made, hasFailed, hasWaited);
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
