package dev.tao.node.commit;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Tracks the tombstones that only guard a row against late deliveries: those of list entries, of expired rows and of a mirror's deletes. One that no delivery can
 * reach is dropped in its own commit. The others are listed in an edge of {@link SystemTypes#RECLAIMABLE}, for a job to delete later.
 */
final class TombstoneReclaimer {
    private final Cluster cluster;
    private final WriteBatch batch;
    private final Map<LockedShard, Map<Key, Row>> written = new LinkedHashMap<>();
    private final List<Listed> reclaimed = new ArrayList<>(0);

    /** The fields of an edge of {@link SystemTypes#RECLAIMABLE} are a run of these. */
    record Tombstone(Key key, long version) {
        static Tombstone read(ByteReader in) {
            return new Tombstone(Key.read(in), in.natural());
        }

        void write(ByteWriter out) {
            key.write(out);
            out.varint(version);
        }
    }

    private record Listed(LockedShard shard, Tombstone tombstone) {}

    TombstoneReclaimer(Cluster cluster, WriteBatch batch) {
        this.cluster = cluster;
        this.batch = batch;
    }

    void onDeleted(LockedShard shard, Key key, Row tombstone) {
        if (tombstone.isExpired() || (!tombstone.isAbsent() && isEntry(key))) {
            written.computeIfAbsent(shard, first -> new LinkedHashMap<>()).put(key, tombstone);
        }
    }

    void finish() {
        if (!reclaimed.isEmpty()) {
            deleteUnlessReplaced();
        }
        batch.loadCounts(
                written.keySet().stream().map(TombstoneReclaimer::listOf).toList());
        written.forEach((shard, tombstones) -> {
            var kept = new ByteWriter();
            tombstones.forEach((key, tombstone) -> {
                if (cluster.schema().indexes().get(key.type()) != null
                        || Inverses.keyOf(key, cluster.schema()) != null) {
                    new Tombstone(key, tombstone.version()).write(kept);
                } else if (tombstone.equals(batch.latest(key))) {
                    batch.put(shard, key, Row.ABSENT);
                }
            });
            if (kept.size() > 0) {
                batch.put(
                        shard,
                        listOf(shard).edgeTo(shard.stamp()),
                        new Row(false, false, shard.stamp(), shard.stamp(), shard.shard(), Blob.wrap(kept.toArray())));
            }
        });
    }

    /** Deletes one edge of {@link SystemTypes#RECLAIMABLE}. Its tombstones go when the commit ends, so that all are read together. */
    void reclaim(LockedShard shard, EdgeKey list) {
        Blob listed = batch.data(list);
        for (var in = new ByteReader(listed); in.hasMore(); ) {
            reclaimed.add(new Listed(shard, Tombstone.read(in)));
        }
        batch.charge(listed.size());
        batch.put(shard, list, Row.ABSENT);
    }

    private void deleteUnlessReplaced() {
        List<Key> keys = reclaimed.stream()
                .map(each -> each.tombstone().key())
                .distinct()
                .toList();
        batch.load(keys);
        batch.loadTombstones(keys);
        for (Listed each : reclaimed) {
            Key key = each.tombstone().key();
            Row latest = batch.live(key) == null ? batch.latest(key) : null;
            if (latest != null && latest.version() == each.tombstone().version()) {
                batch.put(each.shard(), key, Row.ABSENT);
            }
        }
    }

    private boolean isEntry(Key key) {
        return cluster.schema().indexes().get(key.type()) instanceof ListIndex;
    }

    private static ListKey listOf(LockedShard shard) {
        return new ListKey(shard.shard(), SystemTypes.RECLAIMABLE);
    }
}
