package dev.tao.node.leader;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shards that this leader believes it leads, and their epochs. The belief only saves work: the fence decides. */
final class LedShards {
    private final Databases databases;
    private final Map<Integer, Long> epochs = new HashMap<>();

    LedShards(Databases databases) {
        this.databases = databases;
    }

    boolean leads(int shard) {
        return epochs.containsKey(shard);
    }

    boolean leadsIn(Store store, int shard) {
        return leads(shard) && databases.storeOf(shard).equals(store);
    }

    boolean leadsAny() {
        return !epochs.isEmpty();
    }

    boolean leadsAnyIn(Store store) {
        return epochs.keySet().stream().anyMatch(shard -> leadsIn(store, shard));
    }

    Set<Integer> all() {
        return epochs.keySet();
    }

    /** Returns the epoch of this leader's takeover of a shard, or null if it does not lead the shard. */
    @Nullable
    Long epochOf(int shard) {
        return epochs.get(shard);
    }

    void add(LogEntry takeover) {
        epochs.put(takeover.shard(), takeover.position().epoch());
    }

    void resign(int shard) {
        epochs.remove(shard);
    }

    /** An entry of another epoch means that another leader has taken the shard over. */
    void onApplied(LogEntry entry) {
        epochs.computeIfPresent(
                entry.shard(), (shard, epoch) -> epoch == entry.position().epoch() ? epoch : null);
    }
}
