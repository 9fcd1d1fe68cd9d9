package dev.tao.node.follower;

import dev.tao.node.role.Role;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import org.jspecify.annotations.Nullable;

/** All that a follower does differently in the primary region and in one of replicas. */
interface Region {
    /** Looks after which leader has each shard, a few times a second. */
    void round();

    /** A leader did not answer, or its connection closed. */
    void onSilent(Node leader);

    /** A shard's leader would not take a write. */
    void onRefused(int shard);

    @Nullable
    TaoException outageOf(int shard);

    /** Calls back when a committed write may be answered. */
    void beforeReply(Write write, WriteResult result, Callback<Boolean> then);

    void answer(Role follower, ClientCall.Query query, Callback<ReadResponse> callback);
}
