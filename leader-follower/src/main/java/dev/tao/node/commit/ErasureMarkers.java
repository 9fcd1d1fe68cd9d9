package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.node.derive.Inverses;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The markers of erasures on the shards that a commit has locked. */
record ErasureMarkers(Cluster cluster, Map<Integer, LockedShard> shards, WriteBatch batch) {
    /** Returns the keys of the markers that a write of this row may ask for, so that the commit can read them beforehand. */
    static List<Key> keysOver(Key key, Cluster cluster) {
        return key instanceof EdgeKey edge
                ? List.of(ErasureRows.markerOfSource(cluster, edge), ErasureRows.markerOfTarget(cluster, edge))
                : List.of();
    }

    /** Returns the marker, on an inverse's own shard, of an erasure that covers it. */
    Optional<Row> overInverse(EdgeKey inverse) {
        return hasErasures(inverse) ? find(ErasureRows.markerOfSource(cluster, inverse)) : Optional.empty();
    }

    /** Whether an end of this edge has been erased, as far as the locked shards show. */
    boolean coverAnEndOf(EdgeKey edge) {
        if (hasErasures(edge)
                && (find(ErasureRows.markerOfSource(cluster, edge)).isPresent()
                        || find(ErasureRows.markerOfTarget(cluster, edge)).isPresent())) {
            return true;
        }
        EdgeKey inverse = Inverses.keyOf(edge, cluster.schema());
        return inverse != null && overInverse(inverse).isPresent();
    }

    private boolean hasErasures(Key key) {
        LockedShard shard = shards.get(cluster.shardOf(key.id()));
        return shard != null && shard.gates().hasErasures();
    }

    /** A marker outlives a purge for a while, but then only hides old fields in the log. */
    private Optional<Row> find(EdgeKey key) {
        long purgeEnded =
                requireNonNull(shards.get(cluster.shardOf(key.id()))).gates().purgeEnded();
        return Optional.ofNullable(batch.latest(key)).filter(marker -> marker.version() > purgeEnded);
    }
}
