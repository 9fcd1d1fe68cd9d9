package dev.tao.node.role;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Watermarks;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** What followers ask of a leader, in any region. Misses go straight to its cache. */
public interface LeaderRole extends Role {
    /** Subscribes first and reads the log after, so that no entry can fall between the two. */
    void subscribe(PeerCall.Subscribe call, Subscriber subscriber, Callback<SubscribeResponse> callback);

    /** Returns how fresh each shard is for a subscriber that has applied everything pushed so far. */
    Watermarks watermarks();

    /** Returns the problems that no other node can see. */
    default Stream<NodeProblem> problems() {
        return Stream.empty();
    }

    /** Returns the owner id in its shards' rows, or 0 for a replica leader. */
    default long id() {
        return 0;
    }

    /** Reports the number of writes that each commit decides. */
    default void reportCommitsTo(IntConsumer listener) {}
}
