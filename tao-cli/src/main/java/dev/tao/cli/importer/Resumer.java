package dev.tao.cli.importer;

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
 * Passes over the entries that an earlier run finished. There is no checkpoint to go stale: it asks the databases for
 * the rows, a batch at a time, and drops just the entries whose write would change nothing. So it holds for a source
 * that was edited or reordered, and for a cluster that was restored. When in doubt, it sends.
 */
final class Resumer {
    private static final int BATCH_BYTES_MAX = 1 << 20;
    private static final int BATCHES_AHEAD = 2;

    /** Where little is finished, only one batch in this many is looked up. */
    private static final int SAMPLED_ONE_IN = 16;

    /** A batch with one finished entry in this many was worth its look-up. */
    private static final int WORTHWHILE_ONE_IN = 10;

    /** @param stored has no row for an entry that an earlier one might still change */
    private record Batch(List<ImportRecord> entries, CompletableFuture<Map<Key, Row>> stored) {}

    private final StoredRows rows;
    private final Type type;
    private final boolean overwrite;
    private final WriteWindow window;
    private final ImportCounts tally;
    private final Deque<Batch> asked = new ArrayDeque<>();

    /** How many entries for each object or edge are in the batches that were asked for. */
    private final Map<ImportRecord.Ends, Integer> waiting = new HashMap<>();

    private List<ImportRecord> filling = new ArrayList<>();
    private long fillingBytes;
    private int batchesToSendUnseen;

    Resumer(StoredRows rows, Type type, boolean overwrite, WriteWindow window, ImportCounts tally) {
        this.rows = rows;
        this.type = type;
        this.overwrite = overwrite;
        this.window = window;
        this.tally = tally;
    }

    void add(ImportRecord entry) throws InterruptedException {
        filling.add(entry);
        fillingBytes += entry.bytes();
        if (filling.size() == StoredRows.KEYS_MAX || fillingBytes >= BATCH_BYTES_MAX) {
            ask();
            while (!asked.isEmpty() && (asked.size() > BATCHES_AHEAD || batchesToSendUnseen > 0)) {
                pass(asked.remove());
            }
        }
    }

    void flush() throws InterruptedException {
        ask();
        while (!asked.isEmpty()) {
            pass(asked.remove());
        }
    }

    private void ask() {
        List<ImportRecord> entries = filling;
        filling = new ArrayList<>();
        fillingBytes = 0;
        entries.forEach(entry -> waiting.merge(entry.ends(), 1, Integer::sum));
        List<Key> keys = batchesToSendUnseen > 0
                ? List.of()
                : entries.stream()
                        .filter(entry -> waiting.getOrDefault(entry.ends(), 0) == 1 && !window.isWriting(entry.ends()))
                        .map(entry -> entry.key(type))
                        .toList();
        if (keys.isEmpty()) {
            asked.add(new Batch(entries, CompletableFuture.completedFuture(Map.of())));
        } else {
            asked.add(new Batch(entries, rows.tryLookUp(keys)));
        }
    }

    private void pass(Batch batch) throws InterruptedException {
        Map<Key, Row> stored = batch.stored.exceptionally(failure -> Map.of()).join();
        int finished = 0;
        for (ImportRecord entry : batch.entries) {
            waiting.computeIfPresent(entry.ends(), (ends, count) -> count == 1 ? null : count - 1);
            var row = stored.get(entry.key(type));
            Outcome outcome = row == null ? null : outcomeWithoutWriting(entry, row);
            if (outcome == null) {
                window.send(entry);
            } else {
                tally.addFinished(entry, outcome);
                finished++;
            }
        }
        if (finished * WORTHWHILE_ONE_IN >= batch.entries.size()) {
            batchesToSendUnseen = 0;
        } else if (batchesToSendUnseen > 0) {
            batchesToSendUnseen--;
        } else if (!overwrite || batch.stored.isCompletedExceptionally()) {
            // An overwrite always looks, since the leader would take an equal row for a change.
            batchesToSendUnseen = SAMPLED_ONE_IN - 1;
        }
    }

    /** How the leader would answer, if it would write nothing. */
    private @Nullable Outcome outcomeWithoutWriting(ImportRecord entry, Row row) {
        boolean same =
                !row.deleted() && row.time() == entry.time() && row.data().equals(entry.data());
        if (overwrite) {
            return same && !row.imported() ? Outcome.UNCHANGED : null;
        }
        if (!row.imported() || row.time() > entry.time()) {
            return Outcome.SUPERSEDED;
        }
        return same ? Outcome.UNCHANGED : null;
    }
}
