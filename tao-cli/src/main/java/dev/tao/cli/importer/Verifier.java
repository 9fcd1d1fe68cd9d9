package dev.tao.cli.importer;

import dev.tao.cli.bulk.RowStream;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.cli.bulk.TempRowTable;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.Type;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares a source with the databases, in bounded memory: the source is sorted on disk into the order of the shards.
 *
 * <p>Beside dual writes the two are never read at one moment, so a mismatch with a live source is only a suspect. The
 * query is run again, with a pause before and after, and the suspects are looked up again. A row that kept its version
 * through all of that and still does not match is a difference: any write that the query saw has had time to arrive.
 */
final class Verifier {
    private static final int RECHECKS_MAX = 3;
    private static final int BATCH_BYTES_MAX = 2 << 20;
    private static final int SUSPECT_BITS = 1 << 26;

    /** @param before what was stored at the last look, if there was one */
    private record Question(ExpectedRow expected, @Nullable Row before) {}

    private final StoredRows stored;
    private final Type type;
    private final ImportSource source;
    private final ReadOptions reading;
    private final WriteOptions options;
    private final ProgressReporter progress;
    private final DifferenceReport differences;
    private final Comparator<Key> order;
    private final RateLimiter rateLimiter;
    private final List<Question> batch = new ArrayList<>();
    private long batchBytes;

    /** Known once the source has been read. */
    private SourceColumns selection;

    /** Set for the hash of every suspect, so that a second reading sorts little else. */
    private final BitSet maybeSuspect = new BitSet();

    Verifier(
            StoredRows stored,
            Type type,
            ImportSource source,
            ReadOptions reading,
            WriteOptions options,
            ProgressReporter progress,
            PrintWriter out) {
        this.stored = stored;
        this.type = type;
        this.source = source;
        this.reading = reading;
        this.options = options;
        this.selection = new SourceColumns(type, Set.of());
        this.progress = progress;
        this.rateLimiter = new RateLimiter(options.rate);
        this.differences = new DifferenceReport(stored.cluster().schema(), type, source.unit(), out);
        this.order = Comparator.comparingInt(stored::shardOf).thenComparing(Comparator.naturalOrder());
    }

    DifferenceReport differences() {
        return differences;
    }

    /** Returns how many good rows the source has. */
    long run(RecordReader entries, RecordReader.BadRows bad) throws IOException, InterruptedException {
        try (var suspects = new TempRowTable(stored::shardOf)) {
            long rows;
            try (var sourceRows = new TempRowTable(stored::shardOf)) {
                rows = read(entries, bad, key -> true, sourceRows);
                selection = new SourceColumns(type, entries.columns());
                if (options.extra) {
                    compareWithScan(sourceRows.sorted(), suspects);
                } else {
                    compareByKey(sourceRows.sorted(), suspects);
                }
            }
            recheck(suspects, RECHECKS_MAX);
            return rows;
        }
    }

    private long read(RecordReader entries, RecordReader.BadRows bad, Predicate<Key> wanted, TempRowTable sourceRows)
            throws IOException {
        long rows = 0;
        for (ImportRecord entry; (entry = entries.next(bad)) != null; progress.advance(++rows)) {
            KeyedRow row = ExpectedRow.rowOf(entry, type);
            if (wanted.test(row.key())) {
                sourceRows.add(row);
            }
        }
        return rows;
    }

    private void compareByKey(RowStream sorted, TempRowTable suspects) throws InterruptedException {
        while (sorted.hasNext()) {
            ask(new Question(takeFirstTime(sorted.peek().key(), sorted), null), suspects);
        }
        flush(suspects);
    }

    /** Only keys that the scan does not settle are looked up, which finds their tombstones. */
    private void compareWithScan(RowStream sorted, TempRowTable suspects) throws InterruptedException {
        for (int shard = 0; shard < stored.cluster().shardCount(); shard++) {
            RowStream scan = stored.scan(shard, type);
            while (true) {
                Key key = sorted.hasNext() && stored.shardOf(sorted.peek().key()) == shard
                        ? sorted.peek().key()
                        : null;
                if (scan.hasNext() && (key == null || scan.peek().key().compareTo(key) < 0)) {
                    key = scan.peek().key();
                }
                if (key == null) {
                    break;
                }
                ExpectedRow expected = takeFirstTime(key, sorted);
                if (isMirror(key) || scan.isAt(key)) {
                    rateLimiter.acquire();
                    Row row = scan.next().row();
                    if (isMirror(key) || expected.isMetBy(row, selection)) {
                        continue;
                    }
                }
                ask(new Question(expected, null), suspects);
            }
        }
        flush(suspects);
    }

    /** A conflict is within one reading of the source, so it needs no second look. */
    private ExpectedRow takeFirstTime(Key key, RowStream sorted) {
        ExpectedRow expected = ExpectedRow.take(key, sorted);
        if (expected.latest() != null && expected.conflict() != null && !options.allowRepeats) {
            differences.addConflict(key, expected.latest(), expected.conflict());
        }
        return expected;
    }

    private void recheck(TempRowTable suspects, int looksLeft) throws IOException, InterruptedException {
        if (suspects.size() == 0) {
            return;
        }
        RowStream rows = suspects.sorted();
        if (looksLeft == 0) {
            while (rows.hasNext()) {
                differences.addChanging(rows.next().key());
            }
            return;
        }
        progress.say(
                suspects.size() + " rows do not match yet; running the query again, in case they were being written");
        try (var unsettled = new TempRowTable(stored::shardOf)) {
            try (var sourceRows = new TempRowTable(stored::shardOf)) {
                settle();
                RecordReader entries = source.open(stored.cluster().schema(), type, reading);
                read(entries, (line, fault) -> {}, key -> maybeSuspect.get(bitOf(key)), sourceRows);
                settle();
                RowStream sorted = sourceRows.sorted();
                while (rows.hasNext()) {
                    KeyedRow suspect = rows.next();
                    while (sorted.hasNext() && order.compare(sorted.peek().key(), suspect.key()) < 0) {
                        sorted.next();
                    }
                    ask(new Question(ExpectedRow.take(suspect.key(), sorted), suspect.row()), unsettled);
                }
                flush(unsettled);
            }
            recheck(unsettled, looksLeft - 1);
        }
    }

    private void ask(Question question, TempRowTable suspects) throws InterruptedException {
        rateLimiter.acquire();
        batch.add(question);
        batchBytes += question.expected.bytes()
                + (question.before == null ? 0 : question.before.data().size());
        if (batch.size() == StoredRows.KEYS_MAX || batchBytes >= BATCH_BYTES_MAX) {
            flush(suspects);
        }
    }

    private void flush(TempRowTable suspects) {
        stored.lookUp(
                batch,
                question -> question.expected.key(),
                (question, row) -> judge(question, row == null ? DifferenceReport.NEVER_WRITTEN : row, suspects));
        batch.clear();
        batchBytes = 0;
    }

    private void judge(Question question, Row now, TempRowTable suspects) {
        ExpectedRow expected = question.expected;
        Row before = question.before;
        if ((expected.latest() == null && !options.extra)
                || expected.isMetBy(now, selection)
                || (before != null && expected.isMetBy(before, selection))) {
            return;
        }
        if (!source.isLive() || now.equals(before)) {
            differences.add(expected, now, selection);
        } else {
            suspects.add(new KeyedRow(expected.key(), now));
            maybeSuspect.set(bitOf(expected.key()));
        }
    }

    /** A symmetric pair is stored both ways, and judged by the half that starts at its lesser id. */
    private boolean isMirror(Key key) {
        return type instanceof AssocType assoc && assoc.inverse() == assoc.number() && key.id2() < key.id();
    }

    private void settle() throws InterruptedException {
        TimeUnit.MILLISECONDS.sleep((long) (options.settleSeconds * 1_000));
    }

    private static int bitOf(Key key) {
        return key.hashCode() & (SUSPECT_BITS - 1);
    }
}
