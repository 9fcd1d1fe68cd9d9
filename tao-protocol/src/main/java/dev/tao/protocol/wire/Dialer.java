package dev.tao.protocol.wire;

import dev.tao.protocol.shard.Push;
import java.util.function.Consumer;

/** Opens connections to nodes. Replies, pushes and the close all arrive on one loop, in order. */
public interface Dialer {
    /** Returns at once; calls wait for the connection, and fail with it. */
    Transport dial(String address, Consumer<Push> onPush, Runnable onClosed);
}
