package dev.tao.cli.importer;

import static java.util.Objects.requireNonNullElse;

import dev.tao.cli.bulk.Batches;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Skips the records that an earlier run has already written. There is no checkpoint to go stale: it looks the rows up
 * in the databases, a batch at a time, and drops only the records whose write would change nothing. So it also works
 * for a source that was edited or reordered, and for a cluster that was restored. If a lookup fails, it sends the
 * batch.
 */
final class Resumer {
    private static final int BATCH_BYTES_MAX = 1 << 20;
    private static final int BATCHES_AHEAD = 2;

    /** While lookups find little to skip, only one batch in this many is looked up. */
    private static final int SAMPLED_ONE_IN = 16;

    /** A lookup was worthwhile if it found at least one record in this many to skip. */
    private static final int WORTHWHILE_ONE_IN = 10;

    /** @param stored has {@link Row#ABSENT} for a key with no row, and leaves out those that an earlier record may still change */
    private record Batch(List<ImportRecord> records, CompletableFuture<Map<Key, Row>> stored) {}

    private final StoredRows rows;
    private final ImportTarget target;
    private final Type type;
    private final WriteWindow window;
    private final ImportCounts counts;
    private final Deque<Batch> lookedUp = new ArrayDeque<>();

    /** How many records each object or edge has in {@link #lookedUp}. */
    private final Map<ImportRecord.Ends, Integer> waiting = new HashMap<>();

    private List<ImportRecord> filling = new ArrayList<>();
    private long fillingBytes;
    private int batchesToSendUnchecked;

    Resumer(StoredRows rows, ImportTarget target, WriteWindow window, ImportCounts counts) {
        this.rows = rows;
        this.target = target;
        this.type = target.type();
        this.window = window;
        this.counts = counts;
    }

    void add(ImportRecord record) throws InterruptedException {
        filling.add(record);
        fillingBytes += record.bytes();
        if (filling.size() == StoredRows.KEYS_MAX || fillingBytes >= BATCH_BYTES_MAX) {
            startLookUp();
            while (!lookedUp.isEmpty() && (lookedUp.size() > BATCHES_AHEAD || batchesToSendUnchecked > 0)) {
                sendUnfinished(lookedUp.remove());
            }
        }
    }

    /** Sends the rest, and waits until every record is counted. */
    void finish() throws InterruptedException {
        startLookUp();
        while (!lookedUp.isEmpty()) {
            sendUnfinished(lookedUp.remove());
        }
        window.drain();
        countOutdated();
    }

    private void startLookUp() {
        List<ImportRecord> records = filling;
        filling = new ArrayList<>();
        fillingBytes = 0;
        records.forEach(record -> waiting.merge(record.ends(), 1, Integer::sum));
        List<Key> keys = batchesToSendUnchecked > 0
                ? List.of()
                : records.stream()
                        .filter(record ->
                                waiting.getOrDefault(record.ends(), 0) == 1 && !window.isWriting(record.ends()))
                        .map(record -> record.key(type))
                        .toList();
        lookedUp.add(new Batch(
                records, keys.isEmpty() ? CompletableFuture.completedFuture(Map.of()) : rows.tryLookUp(keys)));
    }

    private void sendUnfinished(Batch batch) throws InterruptedException {
        Map<Key, Row> stored = new HashMap<>(orNothing(batch.stored));
        boolean looksUpRepeats = !target.uniqueKeys().isEmpty()
                && batchesToSendUnchecked == 0
                && !batch.stored.isCompletedExceptionally();
        int finished = 0;
        for (int i = 0; i < batch.records.size(); i++) {
            ImportRecord record = batch.records.get(i);
            waiting.computeIfPresent(record.ends(), (ends, count) -> count == 1 ? null : count - 1);
            if (looksUpRepeats && !stored.containsKey(record.key(type)) && window.failure() == null) {
                looksUpRepeats = lookUpRepeats(batch.records.subList(i, batch.records.size()), stored);
            }
            Row row = stored.remove(record.key(type));
            Outcome outcome = row == null ? null : outcomeWithoutWriting(record, row);
            if (outcome == null) {
                window.send(record, row);
            } else {
                counts.addFinished(record, outcome);
                finished++;
            }
        }
        countOutdated();
        if (finished * WORTHWHILE_ONE_IN >= batch.records.size()) {
            batchesToSendUnchecked = 0;
        } else if (batchesToSendUnchecked > 0) {
            batchesToSendUnchecked--;
        } else if (!looksUpEveryBatch() || batch.stored.isCompletedExceptionally()) {
            batchesToSendUnchecked = SAMPLED_ONE_IN - 1;
        }
    }

    /**
     * Adds to {@code stored} the row that the first record replaces, and any others of the rest that no write can now change. Which
     * unique values a repeated object gives up is known only once its earlier write has ended, since that may be refused. Returns
     * false if the lookup failed.
     */
    private boolean lookUpRepeats(List<ImportRecord> rest, Map<Key, Row> stored) throws InterruptedException {
        window.await(rest.get(0).ends());
        List<Key> keys = rest.stream()
                .filter(record -> !window.isWriting(record.ends()))
                .map(record -> record.key(type))
                .filter(key -> !stored.containsKey(key))
                .distinct()
                .toList();
        stored.putAll(orNothing(rows.tryLookUp(keys)));
        return stored.containsKey(rest.get(0).key(type));
    }

    /** The leader counts an ordinary write of an equal row as a change, and writes are ordered by the unique values that they give up. */
    private boolean looksUpEveryBatch() {
        return target.writesOrdinarily() || !target.uniqueKeys().isEmpty();
    }

    /** A version also fails if the row is gone, or if this source has just written it, as from the other end of a symmetric edge. */
    private void countOutdated() {
        for (List<ImportRecord> some : Batches.of(window.takeOutdated(), StoredRows.KEYS_MAX)) {
            Map<Key, Row> stored = orNothing(
                    rows.tryLookUp(some.stream().map(record -> record.key(type)).toList()));
            for (ImportRecord record : some) {
                Row row = stored.get(record.key(type));
                Outcome outcome = row == null ? null : outcomeWithoutWriting(record, row);
                counts.add(requireNonNullElse(outcome, Outcome.CONDITION_FAILED));
            }
        }
    }

    /** Returns the outcome if the write would change nothing, or null if it must be sent. */
    private @Nullable Outcome outcomeWithoutWriting(ImportRecord record, Row row) {
        boolean same = target.isStored(record, row);
        if (!target.writesOrdinarily()) {
            if (!row.isAbsent() && row.supersedesImportAt(record.time())) {
                return Outcome.SUPERSEDED;
            }
            return same ? Outcome.UNCHANGED : null;
        }
        if (row.deleted() && (target.isMerge() || target.ifVersion())) {
            return Outcome.NOT_FOUND;
        }
        // An overwrite also protects an equal row from later imports.
        if (same && (target.isMerge() || !row.imported())) {
            return Outcome.UNCHANGED;
        }
        return record.ifVersion().orElse(row.version()) == row.version() ? null : Outcome.CONDITION_FAILED;
    }

    private static Map<Key, Row> orNothing(CompletableFuture<Map<Key, Row>> lookup) {
        return lookup.exceptionally(failure -> Map.of()).join();
    }
}
