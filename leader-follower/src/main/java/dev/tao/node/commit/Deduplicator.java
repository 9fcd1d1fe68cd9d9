package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes each request id take effect once: it records the result of a new write, and answers a retry from that record. */
final class Deduplicator {
    private final Transaction transaction;
    private final CommitContext commit;
    private final Set<IdempotencyRecord.Id> stored;
    private final Map<IdempotencyRecord.Id, IdempotencyRecord> added = new LinkedHashMap<>();

    Deduplicator(Transaction transaction, CommitContext commit, List<PreparedWrite> writes) {
        this.transaction = transaction;
        this.commit = commit;
        // A first attempt is not looked up. If its retry has overtaken it, inserting its record fails the commit.
        this.stored = transaction.storedRequestIds(writes.stream()
                .map(PreparedWrite::request)
                .filter(write -> write.requestId() != null && !write.firstAttempt())
                .map(this::idOf)
                .collect(Collectors.toSet()));
    }

    /** Applies a write unless it is a retry. Returns empty if it must wait for a later batch. */
    Optional<WriteDecision> applyOnce(PreparedWrite write) {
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
        IdempotencyRecord first = added.containsKey(id) || !stored.contains(id)
                ? added.get(id)
                : transaction.idempotencyRecord(id).orElse(null);
        if (first != null) {
            WriteResult result = WriteResult.read(new ByteReader(first.result()));
            return Optional.of(
                    first.fingerprint() == fingerprint
                            ? withOutdatedRows(handler.replay(commit, shard, result))
                            : WriteDecision.withoutRow(Outcome.KEY_REUSED, result.target(), shard));
        }
        // Refusals are recorded too. Otherwise a delayed duplicate could apply after its sender was told of the
        // refusal.
        Optional<WriteDecision> decision = handler.apply(commit, shard, minStamp);
        decision.map(WriteDecision::result)
                .filter(result -> usesUpRequestId(result.outcome(), request))
                .ifPresent(result -> added.put(
                        id,
                        new IdempotencyRecord(id, fingerprint, ByteWriter.encode(handler.toStored(result)::write))));
        return decision;
    }

    /** Returns the records that this commit must store. */
    List<IdempotencyRecord> added() {
        return List.copyOf(added.values());
    }

    /** A caller who is told to amend a request may send it again under the same key. */
    private static boolean usesUpRequestId(Outcome outcome, RequestId request) {
        return outcome != Outcome.PURGING && !(outcome == Outcome.AMBIGUOUS_ID && request.chosenByCaller());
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
        return new WriteDecision(replayed.result(), replayed.queued(), rows);
    }

    private IdempotencyRecord.Id idOf(WriteRequest call) {
        return new IdempotencyRecord.Id(
                commit.cluster().shardOf(call.change().routedBy()), requireNonNull(call.requestId()));
    }
}
