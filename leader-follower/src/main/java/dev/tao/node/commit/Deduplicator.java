package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Makes a request id take effect once: finds the first result of a retried write, and records that of a new one. */
final class Deduplicator {
    private final Transaction transaction;
    private final Cluster cluster;
    private final WriteExecutor rules;
    private final Set<IdempotencyRecord.Id> stored;
    private final Map<IdempotencyRecord.Id, IdempotencyRecord> issued = new LinkedHashMap<>();

    Deduplicator(Transaction transaction, Cluster cluster, WriteExecutor rules, List<WriteRequest> writes) {
        this.transaction = transaction;
        this.cluster = cluster;
        this.rules = rules;
        // Should a first attempt be overtaken by its own retry, storing its receipt fails, and with it the commit.
        this.stored = transaction.storedRequestIds(writes.stream()
                .filter(write -> write.requestId() != null && !write.firstAttempt())
                .map(write -> idOf(cluster, write))
                .collect(Collectors.toSet()));
    }

    Optional<WriteDecision> decideOnce(WriteRequest call) {
        Write write = call.change();
        RequestId request = call.requestId();
        if (request == null) {
            return rules.decide(call);
        }
        IdempotencyRecord.Id id = idOf(cluster, call);
        // A client never reuses an id of its own, so only callers' keys are worth hashing the write for.
        long fingerprint = request.chosenByCaller() ? write.fingerprint() : 0;
        IdempotencyRecord first = issued.containsKey(id) || !stored.contains(id)
                ? issued.get(id)
                : transaction.idempotencyRecord(id).orElse(null);
        if (first != null) {
            return Optional.of(
                    first.fingerprint() == fingerprint
                            ? replay(write, restore(write, WriteResult.read(new ByteReader(first.result()))))
                            : rules.unwritten(Outcome.KEY_REUSED, write.key()));
        }
        // Refusals are kept too: otherwise a delayed copy could apply after its sender was told that it had not.
        Optional<WriteDecision> decision = rules.decide(call);
        decision.filter(made -> isKept(made.result().outcome(), request))
                .ifPresent(made -> issued.put(
                        id,
                        new IdempotencyRecord(id, fingerprint, ByteWriter.encode(strip(write, made.result())::write))));
        return decision;
    }

    List<IdempotencyRecord> issued() {
        return List.copyOf(issued.values());
    }

    /** A caller who is asked to amend a request may send it again under the same key. */
    private static boolean isKept(Outcome outcome, RequestId request) {
        return outcome != Outcome.PURGING && !(outcome == Outcome.AMBIGUOUS_ID && request.chosenByCaller());
    }

    /** Most retries find their rows as they left them, and then need nothing from another database. */
    private WriteDecision replay(Write write, WriteResult first) {
        List<KeyedRow> rows = new ArrayList<>();
        for (WriteResult step : first.steps().isEmpty() ? List.of(first) : first.steps()) {
            Row row = step.row();
            if (row != null && row.data().size() > 0) {
                rows.add(new KeyedRow(step.key(), row));
            }
        }
        Map<Key, Transaction.Found> present =
                transaction.liveRows(rows.stream().map(KeyedRow::key).distinct().toList());
        rows.removeIf(half -> {
            Transaction.Found found = present.get(half.key());
            return found != null && found.row().version() == half.row().version();
        });
        WriteDecision again = rules.replay(write, first);
        return new WriteDecision(again.result(), again.owed(), rows);
    }

    /** A retry brings its fields along again, so they need not be stored twice. */
    private static WriteResult strip(Write write, WriteResult result) {
        return withEchoes(write, result, step -> Blob.EMPTY);
    }

    private static WriteResult restore(Write write, WriteResult result) {
        return withEchoes(write, result, Write::data);
    }

    private static WriteResult withEchoes(Write write, WriteResult result, Function<Write, Blob> data) {
        if (result.outcome() == Outcome.CONDITION_FAILED) {
            return result;
        }
        Iterator<Write> steps = write.steps().iterator();
        return result.map(made -> {
            Write step = steps.next();
            return step instanceof Write.Put || step instanceof Write.Allocate ? made.withData(data.apply(step)) : made;
        });
    }

    private static IdempotencyRecord.Id idOf(Cluster cluster, WriteRequest call) {
        return new IdempotencyRecord.Id(cluster.shardOf(call.change().key().id()), requireNonNull(call.requestId()));
    }
}
