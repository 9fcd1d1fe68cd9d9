package dev.tao.node.leader;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The shards that this leader believes it leads, and their epochs. The belief only saves work: the fence decides. */
final class LedShards {
    private final Databases databases;
    private final List<Store> own;
    private final Map<Integer, Long> epochs = new HashMap<>();

    LedShards(Databases databases, List<Store> own) {
        this.own = own;
        this.databases = databases;
    }

    /** A shard that has moved to another partition's database is no longer led here. */
    boolean leads(int shard) {
        return epochs.containsKey(shard) && own.contains(databases.storeOf(shard));
    }

    boolean leadsIn(Store store, int shard) {
        return leads(shard) && databases.storeOf(shard).equals(store);
    }

    boolean leadsTogether(int shard, int other) {
        return leads(shard) && leadsIn(databases.storeOf(shard), other);
    }

    boolean leadsAny() {
        return epochs.keySet().stream().anyMatch(this::leads);
    }

    boolean leadsAnyIn(Store store) {
        return epochs.keySet().stream().anyMatch(shard -> leadsIn(store, shard));
    }

    List<Integer> all() {
        return epochs.keySet().stream().filter(this::leads).toList();
    }

    /** Returns the epoch of this leader's takeover of a shard, or null if it does not lead the shard. */
    @Nullable
    Long epochOf(int shard) {
        return leads(shard) ? epochs.get(shard) : null;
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
