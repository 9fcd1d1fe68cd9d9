package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Mutations;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Makes each request id take effect once: it records the result of a new write, and answers a retry from that record. */
final class Deduplicator {
    private final Transaction transaction;
    private final CommitContext commit;
    private final Set<IdempotencyRecord.Id> stored;

    /** The records that were found in the log, and those of this commit. */
    private final Map<IdempotencyRecord.Id, IdempotencyRecord> known = new HashMap<>();

    private final List<Added> added = new ArrayList<>();

    private record Added(WriteRequest request, IdempotencyRecord record) {}

    Deduplicator(CommitContext commit, List<ParsedWrite> writes) {
        this.transaction = commit.transaction();
        this.commit = commit;
        // A first attempt is not looked up. If its retry has overtaken it, inserting its record fails the commit.
        List<ParsedWrite> retries = new ArrayList<>(0);
        Set<IdempotencyRecord.Id> ids = new HashSet<>();
        for (ParsedWrite write : writes) {
            if (write.needsLookUp()) {
                retries.add(write);
                ids.add(idOf(write.request()));
            }
        }
        this.stored = ids.isEmpty() ? Set.of() : transaction.storedRequestIds(ids);
        retries.removeIf(write -> write.request().firstAttempt() || stored.contains(idOf(write.request())));
        LoggedRecords.find(transaction, retries).forEach(record -> known.put(record.id(), record));
    }

    /** Applies a write unless it is a retry. Returns empty if it must wait for a later batch. */
    Optional<WriteDecision> applyOnce(ParsedWrite write) {
        WriteRequest call = write.request();
        WriteHandler handler = write.handler();
        LockedShard shard = commit.shardOf(call.change());
        long minStamp = Math.max(commit.nowMicros(), call.after() + 1);
        RequestId request = call.requestId();
        if (request == null) {
            return handler.apply(commit, shard, minStamp);
        }
        IdempotencyRecord.Id id = idOf(call);
        // A client never reuses an id that it generated, so the write is hashed only under a caller's key.
        long fingerprint = request.chosenByCaller() ? WriteFingerprint.of(call.change(), commit.cluster()) : 0;
        IdempotencyRecord first = known.containsKey(id) || !stored.contains(id)
                ? known.get(id)
                : transaction.idempotencyRecord(id).orElse(null);
        if (first != null) {
            Receipt receipt = Receipt.read(first.result());
            return Optional.of(
                    first.fingerprint() == fingerprint
                            ? withOutdatedRows(handler.replay(commit, shard, receipt))
                            : WriteDecision.withoutRow(Outcome.KEY_REUSED, null, shard));
        }
        // Refusals are recorded too. Otherwise a delayed duplicate could apply after its sender was told of the
        // refusal.
        Optional<WriteDecision> decision = handler.apply(commit, shard, minStamp);
        if (decision.isPresent() && usesUpRequestId(decision.get().result().outcome(), request)) {
            WriteDecision made = decision.get();
            var receipt = new Receipt(handler.toStored(made.result()), made.formerEntries(), made.resolutions());
            var record = new IdempotencyRecord(id, fingerprint, ByteWriter.encode(receipt::write));
            known.put(id, record);
            added.add(new Added(call, record));
            LoggedRecords.onFirstDecision(call, shard);
        }
        return decision;
    }

    /** Adds the new records to what the commit writes. Call it once every write is decided. */
    void addTo(Mutations mutations) {
        for (Added each : added) {
            LockedShard shard = commit.shardOf(each.request().change());
            if (LoggedRecords.fits(each.request(), each.record(), shard, mutations.latestMicros())) {
                mutations
                        .loggedRecords()
                        .computeIfAbsent(shard.shard(), first -> new ArrayList<>(1))
                        .add(each.record());
            } else {
                shard.onIdempotencyRecord(commit.nowMicros());
                mutations.idempotencyRecords().add(each.record());
            }
        }
    }

    /** A caller who is told to amend a request may send it again under the same key. */
    private static boolean usesUpRequestId(Outcome outcome, RequestId request) {
        return outcome != Outcome.PURGING
                && outcome != Outcome.NEEDS_PREPARING
                && !(outcome == Outcome.AMBIGUOUS_ID && request.chosenByCaller());
    }

    /** Only a row that has changed since can have been erased, so most retries need no look at other databases' markers. */
    private WriteDecision withOutdatedRows(WriteDecision replayed) {
        List<KeyedRow> rows = new ArrayList<>();
        for (WriteResult step : replayed.result().stepsOrSelf()) {
            Row row = step.row();
            if (row != null && row.data().size() > 0) {
                rows.add(new KeyedRow(step.key(), row));
            }
        }
        Map<Key, Transaction.Found> current =
                transaction.liveRows(rows.stream().map(KeyedRow::key).distinct().toList());
        rows.removeIf(first -> {
            Transaction.Found found = current.get(first.key());
            return found != null && found.row().version() == first.row().version();
        });
        return replayed.withOutdated(rows);
    }

    private IdempotencyRecord.Id idOf(WriteRequest call) {
        return new IdempotencyRecord.Id(
                commit.cluster().shardOf(call.change().routedBy()), requireNonNull(call.requestId()));
    }
}
