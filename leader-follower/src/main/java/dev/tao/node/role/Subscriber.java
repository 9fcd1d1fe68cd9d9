package dev.tao.node.role;

import dev.tao.protocol.shard.Push;

/** A follower's connection, as a leader sees it. */
public interface Subscriber {
    /** Sends an entry behind every earlier push and reply. A subscriber that falls behind closes itself. */
    void push(Push entry);

    boolean isClosed();
}
