package dev.tao.node.leader;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Which shards this leader believes it leads. The belief only saves work; the fence has the last word. */
final class LedShards {
    private final Map<Integer, Long> epochs = new HashMap<>();

    private final Consumer<LogEntry> onAssumed;

    LedShards(Consumer<LogEntry> onAssumed) {
        this.onAssumed = onAssumed;
    }

    boolean leads(int shard) {
        return epochs.containsKey(shard);
    }

    boolean leadsAny() {
        return !epochs.isEmpty();
    }

    boolean leadsAnyOf(Store store, Databases databases) {
        return epochs.keySet().stream()
                .anyMatch(shard -> databases.storeOf(shard).equals(store));
    }

    Set<Integer> shards() {
        return epochs.keySet();
    }

    /** The epoch under which it leads a shard, or null if it does not. */
    @Nullable
    Long epochOf(int shard) {
        return epochs.get(shard);
    }

    void assume(LogEntry takeover) {
        epochs.put(takeover.shard(), takeover.position().epoch());
        onAssumed.accept(takeover);
    }

    void resign(int shard) {
        epochs.remove(shard);
    }

    /** An entry of another epoch means that someone else has taken the shard over. */
    void notice(LogEntry entry) {
        epochs.computeIfPresent(
                entry.shard(), (shard, epoch) -> epoch == entry.position().epoch() ? epoch : null);
    }
}
