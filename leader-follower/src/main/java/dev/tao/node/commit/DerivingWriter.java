package dev.tao.node.commit;

import dev.tao.node.derive.Derivations;
import dev.tao.node.derive.RowChange;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Adds rows to a commit together with the rows that derive from them. A derived row on a shard that the commit has locked
 * is stored in the same commit, and any other goes to the outbox. The write's result names each shard's stamp.
 */
record DerivingWriter(
        Cluster cluster, long nowMicros, Map<Integer, LockedShard> shards, WriteBatch batch, ErasureMarkers markers) {
    /**
     * Writes a transaction's net changes at the shard's current stamp, which must come from {@link
     * CommitContext#nextStamp}. Its derived rows then outrank all that the locked shards hold, so no tombstone is read.
     */
    WriteDecision write(LockedShard shard, Map<Key, Row> rows, WriteResult result) {
        List<DerivedRow> derived = new ArrayList<>(0);
        rows.forEach((key, row) -> derived.addAll(derive(batch.put(shard, key, row))));
        derived.removeIf(row -> rows.containsKey(row.key()));
        return send(shard, derived, result, false);
    }

    /** Writes an imported row at the shard's current stamp. Its derived rows may lose to the stored ones. */
    WriteDecision writeImported(LockedShard shard, Key key, Row row, WriteResult result) {
        List<DerivedRow> derived = derive(batch.put(shard, key, row));
        return send(shard, derived, result.withDerived(pending(derived)), true);
    }

    /** Derives again from a key's present row or tombstone. */
    WriteDecision resend(LockedShard shard, Key key) {
        Row row = batch.latest(key);
        Gates gates = shard.gates();
        List<DerivedRow> derived = row == null ? List.of() : derive(RowChange.restating(key, row));
        WriteResult result = new WriteResult(Outcome.UNCHANGED, key, null, shard.stamp()).withDerived(pending(derived));
        // The purge may have passed the other shard already, and a tombstone sent now would stay there.
        boolean isBeingPurged =
                row != null && row.deleted() && gates.isPurging() && row.version() <= gates.purgeBegun();
        return sendAgain(shard, isBeingPurged ? List.of() : derived, result);
    }

    /**
     * Answers the retry of a write whose stored result is pending. It derives again from the present rows, so that the
     * reply has stamps that cover them.
     *
     * @param written the keys of the first attempt's pending steps
     */
    WriteDecision retry(LockedShard shard, List<Key> written, WriteResult first) {
        // A purge waits for the first attempt's rows to arrive, and may since have deleted the sources' tombstones.
        if (first.inverse() != Inverse.PENDING || first.stamp() <= shard.gates().purgeBegun()) {
            return WriteDecision.of(first);
        }
        List<DerivedRow> derived = new ArrayList<>();
        for (Key key : written) {
            Row row = batch.latest(key);
            if (row == null || isOfLaterUndeliveredWrite(shard, row, first)) {
                return WriteDecision.of(first);
            }
            derived.addAll(derive(RowChange.restating(key, row)));
        }
        return sendAgain(shard, derived, first);
    }

    /** Stores, at one stamp, the rows of a delivery that outrank the stored ones. */
    WriteDecision receive(LockedShard shard, Write.Deliver delivery) {
        // A duplicate of a delivery from before a purge would find no tombstone to stop it.
        List<DerivedRow> winners = delivery.sentStamp() <= shard.gates().deliveredUpTo()
                ? List.of()
                : delivery.rows().stream().filter(this::wins).toList();
        if (winners.isEmpty()) {
            return WriteDecision.withoutRow(Outcome.SUPERSEDED, null, shard);
        }
        // The stamp passes the versions received, so that the next write on this shard outranks them.
        shard.tick(winners.stream()
                .mapToLong(derived -> derived.row().version() + 1)
                .reduce(nowMicros, Math::max));
        List<DerivedRow> queued = new ArrayList<>(0);
        winners.forEach(derived -> storeUnlessErased(shard, derived, queued));
        return new WriteDecision(
                new WriteResult(Outcome.REPLACED, null, null, shard.stamp()).withDerived(pending(queued)), queued);
    }

    /** Returns the status of derived rows before any of them is stored. */
    DerivedStamps pending(List<DerivedRow> derived) {
        List<Integer> targets = new ArrayList<>(derived.size());
        for (DerivedRow row : derived) {
            Integer target = cluster.shardOf(row.key().id());
            if (!targets.contains(target)) {
                targets.add(target);
            }
        }
        return DerivedStamps.pendingOn(targets);
    }

    /** Such a row may be part of a transaction, whose derived rows must reach each shard together. */
    private boolean isOfLaterUndeliveredWrite(LockedShard shard, Row row, WriteResult first) {
        return row.origin() == shard.shard()
                && row.version() > first.stamp()
                && batch.isUndelivered(shard, row.version());
    }

    private WriteDecision sendAgain(LockedShard source, List<DerivedRow> derived, WriteResult result) {
        // The outbox is keyed by stamp.
        source.tick(nowMicros);
        return send(source, derived, result, true);
    }

    /** Stores the rows whose shards are locked, at one stamp for each shard, and queues the rest. */
    private WriteDecision send(
            LockedShard source, List<DerivedRow> derived, WriteResult result, boolean comparesRanks) {
        if (result.inverse() == Inverse.NONE) {
            return WriteDecision.of(result);
        }
        List<DerivedRow> queued = new ArrayList<>(0);
        Set<LockedShard> ticked = new HashSet<>();
        for (DerivedRow row : derived) {
            LockedShard target = shards.get(cluster.shardOf(row.key().id()));
            if (target == null) {
                queue(source, row, queued);
                continue;
            }
            if (target != source && ticked.add(target)) {
                target.tick(source.stamp());
            }
            if (!comparesRanks) {
                store(target, row, queued);
            } else if (wins(row)) {
                storeUnlessErased(target, row, queued);
            }
        }
        return new WriteDecision(result.afterArrivals(this::stampIfLocked), queued);
    }

    private List<DerivedStamps.ShardStamp> stampIfLocked(int shard) {
        LockedShard locked = shards.get(shard);
        return locked == null ? List.of() : List.of(new DerivedStamps.ShardStamp(shard, locked.stamp()));
    }

    /** A row that is older than an erasure is stored as the erasure's tombstone, which derives as any delete does. */
    private void storeUnlessErased(LockedShard shard, DerivedRow derived, List<DerivedRow> queued) {
        Row marker = derived.row().deleted() ? null : markers.over(derived).orElse(null);
        if (marker == null || derived.row().outranks(marker)) {
            store(shard, derived, queued);
        } else {
            derive(batch.put(shard, derived.key(), marker)).forEach(next -> queue(shard, next, queued));
        }
    }

    /** A derived row is a source for every kind but its own. The commit has not read those keys, so they are queued. */
    private void store(LockedShard shard, DerivedRow derived, List<DerivedRow> queued) {
        for (DerivedRow next : derive(batch.put(shard, derived.key(), derived.row()))) {
            if (next.kind() != derived.kind()) {
                queue(shard, next, queued);
            }
        }
    }

    private void queue(LockedShard source, DerivedRow derived, List<DerivedRow> queued) {
        source.addToOutbox(derived);
        batch.charge(derived.bytes());
        queued.add(derived);
    }

    private boolean wins(DerivedRow derived) {
        Row current = batch.latest(derived.key());
        return current == null || derived.row().outranks(current);
    }

    private List<DerivedRow> derive(RowChange change) {
        return Derivations.derive(change, cluster.schema());
    }
}
