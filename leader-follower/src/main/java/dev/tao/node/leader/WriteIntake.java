package dev.tao.node.leader;

import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.commit.WriteValidator;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.StampLimit;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.node.transaction.Coordinator;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;

/** Validates the writes that reach a leader, and passes them to its {@link Coordinator}, which queues each in a {@link Committer}. */
record WriteIntake(
        ClusterHolder cluster,
        SchemaManager schemas,
        StampLimit stampLimit,
        LedShards ledShards,
        Coordinator coordinator,
        LeaderLinks links,
        Loop loop,
        Timings timings)
        implements WriteRouter {
    void accept(WriteRequest request, Callback<WriteResult> callback) {
        schemas.withKnownTypes(
                () -> {
                    var write = new ParsedWrite(request, cluster.current());
                    WriteValidator.check(write);
                    submitIfTicketIsValid(write, callback);
                },
                callback::fail);
    }

    @Override
    public void route(WriteRequest request, Callback<WriteResult> callback) {
        int shard = cluster.shardOf(request.change().routedBy());
        if (ledShards.leads(shard)) {
            accept(request, callback);
        } else {
            links.send(
                    shard,
                    new PeerCall.Commit(request),
                    loop.nanoTime() + timings.nanos(Timing.PEER_WRITE_TIMEOUT),
                    callback);
        }
    }

    /**
     * A ticket that cannot be checked during an outage is refused too. The client then drops its own stamp, so writes
     * to the other databases continue.
     */
    private void submitIfTicketIsValid(ParsedWrite write, Callback<WriteResult> callback) {
        // A job's stamps are the cluster's own, even if a restore has since lost the shard that had them.
        long after =
                write.change() instanceof Write.ByNode ? 0 : write.request().after();
        stampLimit.find(
                after,
                Callback.of(
                        limit -> {
                            if (after <= limit) {
                                coordinator.run(write, callback);
                            } else {
                                refuse(Outcome.FUTURE_TICKET, callback);
                            }
                        },
                        outage -> refuse(Outcome.UNCHECKED_TICKET, callback)));
    }

    private static void refuse(Outcome outcome, Callback<WriteResult> callback) {
        callback.succeed(new WriteResult(outcome, null, null, 0));
    }
}
