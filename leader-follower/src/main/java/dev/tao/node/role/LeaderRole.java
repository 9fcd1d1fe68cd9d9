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
    void follow(PeerCall.Subscribe call, Subscriber subscriber, Callback<SubscribeResponse> callback);

    Watermarks watermarks();

    /** What it finds wrong that no other node can see. */
    default Stream<NodeProblem> problems() {
        return Stream.empty();
    }

    /** What its shards' rows name it by; 0 for one that owns none. */
    default long id() {
        return 0;
    }

    /** Has it tell how many writes each of its commits decides. */
    default void reportCommitsTo(IntConsumer listener) {}
}
