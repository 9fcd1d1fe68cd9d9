package dev.tao.node.role;

import dev.tao.protocol.shard.LogEntry;

/** A follower's connection, as a leader sees it. */
public interface Subscriber {
    /** Sends an entry behind every earlier push and reply. A subscriber that falls behind closes itself. */
    void push(LogEntry entry);

    boolean isClosed();
}
