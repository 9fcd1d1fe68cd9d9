package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.node.derive.Inverses;
import dev.tao.node.derive.MirroredClaims;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.DerivedRow;
import dev.tao.protocol.write.DerivedStamps;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Resolution;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ExpiryIndex;
import dev.tao.schema.write.Inverse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds rows to a commit together with their inverses. An inverse on a shard that the commit has locked is stored in the same commit, and any
 * other goes to the outbox. The write's result names each shard's stamp. {@link IndexWriter} is told of every row.
 */
record DerivingWriter(
        Cluster cluster,
        long nowMicros,
        Map<Integer, LockedShard> shards,
        WriteBatch batch,
        ErasureMarkers markers,
        Intents intents,
        IndexWriter indexes) {
    /** Writes a draft's rows at the shard's current stamp. */
    WriteDecision write(LockedShard shard, Map<Key, Row> rows, WriteResult result, Draft.InverseRule rule) {
        List<DerivedRow> inverses = new ArrayList<>(0);
        rows.forEach((key, row) -> {
            indexes.put(shard, key, row);
            if (rule != Draft.InverseRule.NONE) {
                inverses.addAll(inverseOf(key, row));
            }
        });
        inverses.removeIf(row -> rows.containsKey(row.key()));
        return send(shard, inverses, result, rule == Draft.InverseRule.COMPARE_RANKS);
    }

    /** Writes a mirror's rows at the shard's current stamp, which must be past those of the locked shards that get their inverses. */
    WriteDecision writeMirrored(LockedShard shard, Map<Key, Row> rows, List<DerivedRow> claims) {
        batch.load(claims.stream()
                .map(DerivedRow::key)
                .filter(key -> shards.containsKey(cluster.shardOf(key.id())))
                .toList());
        List<DerivedRow> derived = new ArrayList<>(claims);
        rows.forEach((key, row) -> {
            indexes.put(shard, key, row);
            derived.addAll(inverseOf(key, row));
        });
        derived.removeIf(row -> rows.containsKey(row.key()));
        return send(
                shard,
                derived,
                new WriteResult(Outcome.REPLACED, null, null, shard.stamp()).withDerived(pending(derived)),
                false);
    }

    /** Sends the inverse of a key's present row or tombstone again. */
    WriteDecision resend(LockedShard shard, Key key) {
        Row row = batch.latest(key);
        Gates gates = shard.gates();
        List<DerivedRow> inverses = row == null ? List.of() : inverseOf(key, row);
        WriteResult result =
                new WriteResult(Outcome.UNCHANGED, key, null, shard.stamp()).withDerived(pending(inverses));
        // The purge may have passed the other shard already, and a tombstone sent now would stay there.
        boolean isBeingPurged =
                row != null && row.deleted() && gates.isPurging() && row.version() <= gates.purgeBegun();
        tick(shard);
        return send(shard, isBeingPurged ? List.of() : inverses, result, true);
    }

    /**
     * Answers a retry. It derives again from the present rows, so that the reply has stamps that cover what they derive.
     *
     * @param written the keys that the first attempt wrote on this shard
     */
    WriteDecision retry(LockedShard shard, List<Key> written, Receipt receipt) {
        if (!receipt.resolutions().isEmpty()) {
            return WriteDecision.of(receipt.result()).plusQueued(resolve(shard, receipt.resolutions()));
        }
        WriteResult first = receipt.result();
        boolean movesEntries = written.stream().anyMatch(indexes::canMoveEntries);
        if (!movesEntries && first.inverse() != Inverse.PENDING) {
            return WriteDecision.of(first);
        }
        tick(shard);
        // A retry of a transaction with new ids names other rows than its first attempt did.
        batch.load(Stream.concat(written.stream(), Inverses.keysOf(written, cluster.schema()).stream())
                .filter(key -> shards.containsKey(cluster.shardOf(key.id())))
                .toList());
        written.forEach(indexes::resend);
        receipt.formerEntries().forEach(indexes::resend);

        List<DerivedRow> inverses = new ArrayList<>();
        for (Key key : written.stream()
                .filter(key -> Inverses.keyOf(key, cluster.schema()) != null)
                .toList()) {
            Row row = batch.latest(key);
            // A purge waits for the first attempt's rows to arrive, and may since have deleted the sources' tombstones.
            if (row == null
                    || first.stamp() <= shard.gates().purgeBegun()
                    || isOfLaterUndeliveredWrite(shard, row, first)) {
                return WriteDecision.of(
                        movesEntries ? first.withEntries(DerivedStamps.pendingOn(List.of(shard.shard()))) : first);
            }
            inverses.addAll(inverseOf(key, row));
        }
        // An inverse that did arrive is sent again too, since its shard derives entries from it.
        return send(
                shard,
                inverses,
                movesEntries ? first.map(step -> step.withDerived(step.derived().asPending())) : first,
                true);
    }

    /** Queues a transaction's outcome for its shards. */
    List<OutboxMessage> resolve(LockedShard coordinator, List<Resolution> resolutions) {
        if (!resolutions.isEmpty()) {
            tick(coordinator);
        }
        List<OutboxMessage> queued = new ArrayList<>(resolutions.size());
        resolutions.forEach(resolution -> queue(coordinator, resolution, queued));
        return queued;
    }

    /** Stores, at one stamp, the rows of a delivery that outrank the stored ones. */
    WriteDecision receive(LockedShard shard, Write.Deliver delivery) {
        // A duplicate of a delivery from before a purge would find no tombstone to stop it.
        List<DerivedRow> wanted = delivery.sentStamp() <= shard.gates().deliveredUpTo()
                ? List.of()
                : delivery.rows().stream()
                        .filter(row -> !cluster.schema().isRemoved(row.key().type())
                                && (wins(row) || needsAnswer(row, delivery)))
                        .toList();
        if (wanted.isEmpty()) {
            return WriteDecision.withoutRow(Outcome.SUPERSEDED, null, shard);
        }
        // The stamp passes the versions received, so that the next write on this shard outranks them.
        shard.tick(wanted.stream()
                .mapToLong(derived -> derived.row().version() + 1)
                .reduce(nowMicros, Math::max));
        List<OutboxMessage> queued = new ArrayList<>(0);
        wanted.forEach(derived -> storeIfItWins(shard, derived, queued));
        return new WriteDecision(
                new WriteResult(Outcome.REPLACED, null, null, shard.stamp())
                        .withDerived(pending(
                                queued.stream().map(DerivedRow.class::cast).toList())),
                queued);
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
        return (row.origin() == shard.shard() || shard.gates().hasIntents())
                && row.version() > first.stamp()
                && batch.isUndelivered(shard, row.version());
    }

    /** The outbox is keyed by stamp, and a derived row's version is one. */
    private void tick(LockedShard shard) {
        shard.tick(nowMicros);
    }

    /** Stores the inverses that this commit can, at one stamp for each shard, and queues the rest. */
    private WriteDecision send(
            LockedShard source, List<DerivedRow> inverses, WriteResult result, boolean comparesRanks) {
        if (result.inverse() == Inverse.NONE) {
            return WriteDecision.of(result);
        }
        IntFunction<@Nullable LockedShard> writable = writableFor(inverses);
        List<OutboxMessage> queued = new ArrayList<>(0);
        Set<LockedShard> ticked = new HashSet<>();
        for (DerivedRow row : inverses) {
            LockedShard target = writable.apply(cluster.shardOf(row.key().id()));
            if (target == null) {
                queue(source, row, queued);
                continue;
            }
            if (target != source && ticked.add(target)) {
                target.tick(source.stamp());
            }
            if (comparesRanks || row.kind() == DerivedRow.Kind.CLAIM) {
                storeIfItWins(target, row, queued);
            } else {
                indexes.put(target, row.key(), row.row());
            }
        }
        return new WriteDecision(result.afterArrivals(shard -> stampOf(writable.apply(shard))), queued);
    }

    /** Gives the locked shards, but for those where an intent holds one of the inverses. All of that shard's then wait together. */
    private IntFunction<@Nullable LockedShard> writableFor(List<DerivedRow> inverses) {
        List<Integer> held = new ArrayList<>(0);
        for (DerivedRow row : inverses) {
            if (intents.holderOf(row.key()) != null) {
                held.add(cluster.shardOf(row.key().id()));
            }
        }
        return shard -> held.contains(shard) ? null : shards.get(shard);
    }

    private static List<DerivedStamps.ShardStamp> stampOf(@Nullable LockedShard shard) {
        return shard == null ? List.of() : List.of(new DerivedStamps.ShardStamp(shard.shard(), shard.stamp()));
    }

    /** An inverse that is older than an erasure is stored as the erasure's tombstone, which is sent back as any delete is. */
    private void storeIfItWins(LockedShard shard, DerivedRow derived, List<OutboxMessage> queued) {
        Key key = derived.key();
        if (derived.kind() == DerivedRow.Kind.CLAIM) {
            Optional.ofNullable(claimAfter(derived)).ifPresent(claim -> indexes.put(shard, key, claim));
            return;
        }
        boolean echoes = needsEcho(derived);
        if (!wins(derived)) {
            if (indexes.canMoveEntries(key)) {
                indexes.resend(key);
            }
            if (echoes) {
                sendBack(shard, key, requireNonNull(batch.latest(key)), queued);
            }
            return;
        }
        Row marker = derived.kind() != DerivedRow.Kind.INVERSE || derived.row().deleted()
                ? null
                : markers.overInverse((EdgeKey) key).orElse(null);
        if (marker == null || derived.row().outranks(marker)) {
            indexes.put(shard, key, derived.row());
            if (echoes) {
                sendBack(shard, key, derived.row(), queued);
            }
        } else {
            indexes.put(shard, key, marker);
            sendBack(shard, key, marker, queued);
        }
    }

    /**
     * Whether a row that loses still calls for a write, because a writer waits for the entries that its first copy moved. The outbox's own
     * repeats must send nothing, or each would add to the outbox for as long as an outage lasts.
     */
    private boolean needsAnswer(DerivedRow derived, Write.Deliver delivery) {
        return (delivery.isAwaited() && indexes.canMoveEntries(derived.key())) || needsEcho(derived);
    }

    /**
     * Whether an imported inverse must be answered with the row that wins. The two ends expire and reclaim at different moments, and an expired
     * import has no time to compare, so the other end may have chosen otherwise.
     */
    private boolean needsEcho(DerivedRow derived) {
        Row row = derived.row();
        ExpiryIndex expiry = row.imported() && !row.deleted()
                ? cluster.schema().indexes().expiryOf(derived.key().type())
                : null;
        Row current = expiry == null ? null : batch.latest(derived.key());
        if (expiry == null || current == null || !(current.deleted() || current.outranks(row))) {
            return false;
        }
        // An application's row that cannot have expired there wins by itself, and must arrive with the rest of its
        // transaction.
        return current.imported() || current.isExpired() || isDueSoon(expiry, current);
    }

    private boolean isDueSoon(ExpiryIndex expiry, Row row) {
        return !row.deleted()
                && expiry.dueIn(row.data()).orElse(Long.MAX_VALUE) <= (nowMicros + Limits.CLOCK_SKEW_MICROS) / 1000;
    }

    private void sendBack(LockedShard shard, Key key, Row row, List<OutboxMessage> queued) {
        inverseOf(key, row).forEach(inverse -> queue(shard, inverse, queued));
    }

    private void queue(LockedShard source, OutboxMessage message, List<OutboxMessage> queued) {
        source.addToOutbox(message);
        batch.charge(message.bytes());
        queued.add(message);
    }

    private @Nullable Row claimAfter(DerivedRow derived) {
        return MirroredClaims.after(derived, batch.latest(derived.key()), cluster.schema());
    }

    private boolean wins(DerivedRow derived) {
        if (derived.kind() == DerivedRow.Kind.CLAIM) {
            return claimAfter(derived) != null;
        }
        Row current = batch.latest(derived.key());
        return current == null || derived.row().outranks(current);
    }

    private List<DerivedRow> inverseOf(Key key, Row row) {
        return Inverses.of(key, row, cluster.schema());
    }
}
