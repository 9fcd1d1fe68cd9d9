package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.index.DueTimes;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.ExpiryIndex;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Keeps the expiry indexes of the rows that a commit changes. */
final class DueTimeWriter {
    private final Cluster cluster;
    private final Map<Integer, LockedShard> shards;
    private final WriteBatch batch;

    /** The rows to look at, and whether the index must be read even if a row's time has not changed. */
    private final Map<Key, Boolean> rows = new LinkedHashMap<>();

    DueTimeWriter(Cluster cluster, Map<Integer, LockedShard> shards, WriteBatch batch) {
        this.cluster = cluster;
        this.shards = shards;
        this.batch = batch;
    }

    void onWritten(Key key) {
        if (cluster.schema().indexes().expiryOf(key.type()) != null) {
            rows.putIfAbsent(key, false);
        }
    }

    void repair(Key key) {
        rows.put(key, true);
    }

    void finish() {
        List<Key> changed = rows.entrySet().stream()
                .filter(row -> row.getValue()
                        || !dueIn(row.getKey(), batch.before(row.getKey()))
                                .equals(dueIn(row.getKey(), batch.now(row.getKey()))))
                .map(Map.Entry::getKey)
                .toList();
        batch.load(changed.stream().map(this::entryOf).toList());
        changed.forEach(this::update);
    }

    private void update(Key key) {
        EdgeKey entry = entryOf(key);
        Row old = batch.now(entry);
        Map<Key, Long> times = DueTimes.listedIn(old);
        OptionalLong due = dueIn(key, batch.now(key));
        boolean isChanged = due.isPresent()
                ? !Long.valueOf(due.getAsLong()).equals(times.put(key, due.getAsLong()))
                : times.remove(key) != null;
        if (isChanged || (old != null && (times.isEmpty() || old.time() != Collections.min(times.values())))) {
            LockedShard shard = requireNonNull(shards.get(cluster.shardOf(key.id())));
            batch.put(shard, entry, DueTimes.toRow(times, shard.stamp(), shard.shard()));
        }
    }

    private EdgeKey entryOf(Key key) {
        return DueTimes.keyOf(indexOf(key), key, cluster);
    }

    private OptionalLong dueIn(Key key, @Nullable Row row) {
        return row == null ? OptionalLong.empty() : indexOf(key).dueIn(row.data());
    }

    private ExpiryIndex indexOf(Key key) {
        return requireNonNull(cluster.schema().indexes().expiryOf(key.type()));
    }
}
