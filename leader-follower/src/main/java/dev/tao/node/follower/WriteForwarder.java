package dev.tao.node.follower;

import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;

/** Sends a follower's writes to their shards' leaders. */
record WriteForwarder(ClusterHolder cluster, LeaderLinks links, LeaderStatus leaders, Loop loop, Timings timings)
        implements WriteRouter {
    @Override
    public void route(WriteRequest request, Callback<WriteResult> callback) {
        int shard = cluster.shardOf(request.change().routedBy());
        if (leaders.isSilent(shard)) {
            // Refused at once, so that the client can try another follower rather than wait for a dead connection.
            callback.fail(TaoException.unavailable("this follower cannot reach the leader of shard " + shard));
        } else {
            links.send(
                    shard,
                    new PeerCall.Commit(request),
                    loop.nanoTime() + timings.nanos(Timing.FOLLOWER_WRITE_TIMEOUT),
                    callback);
        }
    }
}
