package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Sends the inverses of a commit's edges, and stores those that arrive. On each shard the row of higher rank wins. */
record InverseWriter(Cluster cluster, long nowMicros, Map<Integer, ShardWrites> shards, WriteBatch batch) {
    /**
     * Stores the inverses whose shards this commit has locked, at one stamp for each shard, and marks them as done in the
     * result. The others go to the outbox.
     *
     * @param sureToWin whether their version was just chosen past the stamps of all those shards
     */
    WriteDecision send(ShardWrites source, WriteResult result, List<KeyedRow> inverses, boolean sureToWin) {
        List<KeyedRow> outboxRows = new ArrayList<>(0);
        Set<ShardWrites> ticked = new HashSet<>();
        for (KeyedRow inverse : inverses) {
            ShardWrites target = shardOf(inverse.key().id());
            if (target == null) {
                outboxRows.add(addToOutbox(source, inverse));
                continue;
            }
            if (target != source && ticked.add(target)) {
                target.tick(source.stamp());
            }
            if (sureToWin) {
                batch.put(target, inverse.key(), inverse.row());
            } else if (wins(inverse)) {
                store(target, inverse, outboxRows);
            }
        }
        return new WriteDecision(
                result.map(step -> {
                    ShardWrites target = step.inverse() == Inverse.PENDING ? shardOf(step.id2()) : null;
                    return target == null ? step : step.withInverse(Inverse.DONE, target.stamp());
                }),
                outboxRows);
    }

    /** Sends the inverses of rows that an earlier commit wrote. */
    WriteDecision sendAgain(ShardWrites source, WriteResult result, Map<Key, Row> rows) {
        List<KeyedRow> inverses = new ArrayList<>();
        rows.forEach((key, row) -> {
            Key inverse = key.inverse(cluster.schema());
            if (inverse != null) {
                inverses.add(new KeyedRow(inverse, row));
            }
        });
        // The outbox is keyed by stamp.
        source.tick(nowMicros);
        return send(source, result, inverses, false);
    }

    /**
     * Whether a retry must send its first attempt's inverses again. It must not once a purge has begun: the purge waits for
     * them to arrive, and then deletes the tombstones that would stop a second copy.
     */
    static boolean needsReplay(ShardWrites source, WriteResult first) {
        return first.inverse() == Inverse.PENDING
                && first.stamp() > source.gates().purgeBegun();
    }

    WriteDecision receive(ShardWrites shard, Write.Deliver delivery) {
        // A duplicate of a delivery from before a purge would find no tombstone to stop it.
        List<KeyedRow> winners = delivery.sentStamp() <= shard.gates().deliveredUpTo()
                ? List.of()
                : delivery.inverses().stream().filter(this::wins).toList();
        List<KeyedRow> outboxRows = new ArrayList<>(0);
        if (!winners.isEmpty()) {
            // The stamp passes the versions received, so that the next write on this shard outranks them.
            shard.tick(winners.stream()
                    .mapToLong(inverse -> inverse.row().version() + 1)
                    .reduce(nowMicros, Math::max));
            winners.forEach(inverse -> store(shard, inverse, outboxRows));
        }
        return new WriteDecision(
                new WriteResult(winners.isEmpty() ? Outcome.SUPERSEDED : Outcome.REPLACED, null, null, shard.stamp()),
                outboxRows);
    }

    /** Whether an end of this edge has been erased, as far as the locked shards show. */
    boolean touchesErased(EdgeKey edge) {
        EdgeKey inverse = edge.inverse(cluster.schema());
        return marker(ErasureRows::markerOfSource, edge) != null
                || marker(ErasureRows::markerOfTarget, edge) != null
                || (inverse != null && marker(ErasureRows::markerOfSource, inverse) != null);
    }

    /** An inverse that is older than the erasure of its object is stored as the erasure's tombstone, which is also sent back. */
    private void store(ShardWrites shard, KeyedRow inverse, List<KeyedRow> outboxRows) {
        var key = (EdgeKey) inverse.key();
        Row row = inverse.row();
        Row marker = row.deleted() ? null : marker(ErasureRows::markerOfSource, key);
        if (marker == null || row.outranks(marker)) {
            batch.put(shard, key, row);
        } else {
            batch.put(shard, key, marker);
            outboxRows.add(addToOutbox(shard, new KeyedRow(requireNonNull(key.inverse(cluster.schema())), marker)));
        }
    }

    private @Nullable Row marker(BiFunction<Cluster, EdgeKey, EdgeKey> which, EdgeKey edge) {
        ShardWrites shard = shardOf(edge.id());
        if (shard == null || !shard.gates().hasErasures()) {
            return null;
        }
        // A marker outlives a purge for a while, but then only hides old fields in the log.
        Row marker = batch.latest(which.apply(cluster, edge));
        return marker == null || marker.version() <= shard.gates().purgeEnded() ? null : marker;
    }

    private KeyedRow addToOutbox(ShardWrites shard, KeyedRow inverse) {
        shard.addToOutbox(inverse);
        batch.charge(inverse.row().data().size());
        return inverse;
    }

    private boolean wins(KeyedRow inverse) {
        Row current = batch.latest(inverse.key());
        return current == null || inverse.row().outranks(current);
    }

    private @Nullable ShardWrites shardOf(long id) {
        return shards.get(cluster.shardOf(id));
    }
}
