package dev.tao.node.follower;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import org.jspecify.annotations.Nullable;

/** What a follower does differently in the primary region and in a region of replicas. */
interface Region {
    default void start() {}

    /** Updates which leader has each shard. It is called a few times a second. */
    void findLeaders();

    /** Reports that a write did not reach a shard's leader, or that the leader refused it. */
    void onRefused(int shard);

    /** Returns why a shard's database did not answer when it was last tried, or null if it did. */
    @Nullable
    TaoException outageOf(int shard);

    /** Calls back when a committed write may be answered. */
    void beforeReply(Write write, WriteResult result, Callback<Boolean> then);

    void answer(ClientCall.Query query, Callback<ReadResponse> callback);
}
