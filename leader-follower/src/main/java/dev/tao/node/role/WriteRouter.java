package dev.tao.node.role;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;

/** Sends a write that a node makes itself to the leader of its shard, which may be this node. */
public interface WriteRouter {
    void route(WriteRequest request, Callback<WriteResult> callback);
}
