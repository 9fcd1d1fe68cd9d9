package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Sends inverses from a transaction's shards and stores those that arrive. On each side the greater rank wins. */
record InverseWriter(Cluster cluster, long clockMicros, Map<Integer, ShardWrites> shards, WriteBatch draft) {
    /**
     * Stores the inverses whose shard this transaction has locked, each shard's at one stamp, and puts the others in the
     * outbox. Says in the result, wherever that calls an inverse pending, how far it has come.
     *
     * @param fresh whether their version has just been taken past the clocks of all those shards, and is sure to win
     */
    WriteDecision send(WriteResult result, List<KeyedRow> inverses, boolean fresh) {
        ShardWrites near = requireNonNull(shardOf(result.key().id()));
        List<KeyedRow> owed = new ArrayList<>(0);
        Set<ShardWrites> ticked = new HashSet<>();
        for (KeyedRow half : inverses) {
            ShardWrites far = shardOf(half.key().id());
            if (far == null) {
                owed.add(owe(near, half));
                continue;
            }
            if (far != near && ticked.add(far)) {
                far.tick(near.stamp());
            }
            if (fresh) {
                draft.put(far, half.key(), half.row());
            } else if (wins(half)) {
                store(far, half, owed);
            }
        }
        return new WriteDecision(
                result.map(step -> {
                    ShardWrites far = step.inverse() == Inverse.PENDING
                            ? shardOf(step.key().id2())
                            : null;
                    return far == null ? step : step.withInverse(Inverse.DONE, far.stamp());
                }),
                owed);
    }

    /** Sends the present rows or tombstones of some edges again. */
    WriteDecision resend(WriteResult result, List<Key> keys) {
        List<KeyedRow> inverses = new ArrayList<>();
        for (Key key : keys) {
            Key inverse = key.inverse(cluster.schema());
            Row row = inverse == null ? null : draft.latest(key);
            if (inverse != null && row != null && !isBeingPurged(key, row)) {
                inverses.add(new KeyedRow(inverse, row));
            }
        }
        return sendAgain(result, inverses);
    }

    /**
     * Sends the inverses of a retried write as it first made them, so that "done" is true of this reply as well. The rows
     * as they are now could be part of a later transaction, which must arrive whole.
     */
    WriteDecision replay(Write write, WriteResult first) {
        ShardWrites near = requireNonNull(shardOf(first.key().id()));
        if (first.stamp() <= near.gates().purgeBegun()) {
            // The purge sees to it that they arrive, and the tombstones that would stop a copy may be gone.
            return new WriteDecision(first, List.of());
        }
        if (write instanceof Write.Import) {
            Row present = draft.latest(write.key());
            return present != null && present.imported() && present.version() == first.stamp()
                    ? resend(first, List.of(write.key()))
                    : new WriteDecision(first, List.of());
        }
        Map<Key, Row> rows = new LinkedHashMap<>();
        Row tombstone = Row.tombstone(first.stamp(), near.shard());
        for (int i = 0; i < write.steps().size(); i++) {
            WriteResult step = first.steps().isEmpty() ? first : first.steps().get(i);
            if (step.inverse() == Inverse.PENDING) {
                rows.put(write.steps().get(i).key(), tombstone);
                rows.put(step.key(), step.row() == null ? tombstone : step.row());
            }
        }
        List<KeyedRow> inverses = new ArrayList<>();
        rows.forEach((key, row) -> Optional.ofNullable(key.inverse(cluster.schema()))
                .ifPresent(inverse -> inverses.add(new KeyedRow(inverse, row))));
        return sendAgain(first, inverses);
    }

    /** Sent to a shard that the purge has passed, such a tombstone would stay at one end only. */
    private boolean isBeingPurged(Key key, Row row) {
        Gates gates = requireNonNull(shardOf(key.id())).gates();
        return row.deleted() && gates.isPurging() && row.version() <= gates.purgeBegun();
    }

    private WriteDecision sendAgain(WriteResult result, List<KeyedRow> inverses) {
        // The outbox is keyed by stamp.
        requireNonNull(shardOf(result.key().id())).tick(clockMicros);
        return send(result, inverses, false);
    }

    WriteDecision receive(Write.Deliver delivery) {
        ShardWrites shard = requireNonNull(shardOf(delivery.key().id()));
        // A copy of what arrived before a purge would find no tombstone to stop it.
        List<KeyedRow> winners = delivery.sentStamp() <= shard.gates().deliveredUpTo()
                ? List.of()
                : delivery.halves().stream().filter(this::wins).toList();
        List<KeyedRow> owed = new ArrayList<>(0);
        if (!winners.isEmpty()) {
            // Past the versions received, so that the next write made here outranks them.
            shard.tick(
                    winners.stream().mapToLong(half -> half.row().version() + 1).reduce(clockMicros, Math::max));
            winners.forEach(half -> store(shard, half, owed));
        }
        return new WriteDecision(
                new WriteResult(
                        winners.isEmpty() ? Outcome.SUPERSEDED : Outcome.REPLACED, delivery.key(), null, shard.stamp()),
                owed);
    }

    /** Whether an import of this edge would bring back what an erasure has removed, as far as the locked shards tell. */
    boolean touchesErased(Key edge) {
        Key inverse = edge.inverse(cluster.schema());
        return marker(ErasureRows::markerOfSource, edge) != null
                || marker(ErasureRows::markerOfTarget, edge) != null
                || (inverse != null && marker(ErasureRows::markerOfSource, inverse) != null);
    }

    /** A half from before its object was erased is not stored: the erasure's tombstone is, and goes back to the other end. */
    private void store(ShardWrites shard, KeyedRow half, List<KeyedRow> owed) {
        Row row = half.row();
        Row marker = row.deleted() ? null : marker(ErasureRows::markerOfSource, half.key());
        if (marker == null || row.outranks(marker)) {
            draft.put(shard, half.key(), row);
        } else {
            draft.put(shard, half.key(), marker);
            owed.add(owe(shard, new KeyedRow(requireNonNull(half.key().inverse(cluster.schema())), marker)));
        }
    }

    private @Nullable Row marker(BiFunction<Cluster, Key, Key> which, Key edge) {
        ShardWrites shard = shardOf(edge.id());
        if (shard == null || !shard.gates().hasErasures()) {
            return null;
        }
        // A purged marker stays for a while, but only to hide old fields.
        Row marker = draft.latest(which.apply(cluster, edge));
        return marker == null || marker.version() <= shard.gates().purgeEnded() ? null : marker;
    }

    private KeyedRow owe(ShardWrites shard, KeyedRow half) {
        shard.owe(half);
        draft.charge(half.row().data().size());
        return half;
    }

    private boolean wins(KeyedRow half) {
        Row present = draft.latest(half.key());
        return present == null || half.row().outranks(present);
    }

    private @Nullable ShardWrites shardOf(long id) {
        return shards.get(cluster.shardOf(id));
    }
}
