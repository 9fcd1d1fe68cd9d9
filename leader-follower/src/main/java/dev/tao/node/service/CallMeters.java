package dev.tao.node.service;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.schema.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records the calls that a node serves. Any thread may use it. */
public interface CallMeters {
    CallMeters NONE = new CallMeters() {};

    /** This is on the hit path. */
    default void onHit(Read read, long arrivedNanos) {}

    /** Records a call that was not a hit. {@code failure} is null if it succeeded. */
    default void onAnswered(Call<?> call, long tookNanos, @Nullable ErrorCode failure) {}

    default void onCommit(int writes) {}

    default List<ReadActivity.HotKey> hotKeys() {
        return List.of();
    }
}
