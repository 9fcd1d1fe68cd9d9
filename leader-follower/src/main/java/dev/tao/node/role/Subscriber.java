package dev.tao.node.role;

import dev.tao.protocol.shard.Push;

/** A follower's connection, as a leader sees it. */
public interface Subscriber {
    /** Sends a push, in order with all earlier pushes and replies. A subscriber that falls behind closes itself. */
    void push(Push push);

    boolean isClosed();
}
