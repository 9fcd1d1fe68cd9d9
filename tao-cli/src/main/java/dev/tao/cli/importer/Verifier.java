package dev.tao.cli.importer;

import dev.tao.cli.bulk.RowStream;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.cli.bulk.TempRowTable;
import dev.tao.protocol.shard.EdgeKey;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a source with the databases, in bounded memory: the source is sorted on disk by shard and key.
 *
 * <p>Beside dual writes, the source and tao are never read at the same moment, so a mismatch with a live source is only
 * a suspect. The query is run again, with a pause before and after, and the suspects are looked up again. A row that
 * kept its version throughout and still does not match is a difference, since any write that the query saw has had time
 * to arrive.
 */
final class Verifier {
    private static final int RECHECKS_MAX = 3;
    private static final int BATCH_BYTES_MAX = 2 << 20;
    private static final int SUSPECT_BITS = 1 << 26;

    /** @param before the stored row at the previous lookup, if there was one */
    private record Check(ExpectedRow expected, @Nullable Row before) {}

    private final StoredRows stored;
    private final ImportTarget target;
    private final Type type;
    private final ImportSource source;
    private final ReadOptions readOptions;
    private final WriteOptions options;
    private final ProgressReporter progress;
    private final RecordReader.BadRows bad;
    private final DifferenceReport differences;
    private final Comparator<Key> order;
    private final RateLimiter rateLimiter;
    private final List<Check> batch = new ArrayList<>();
    private long batchBytes;
    private long clashing;

    /** Known once the source has been read. */
    private SourceColumns sourceColumns;

    /** A Bloom filter, with one hash, of the suspects, so that a second run of the query sorts few other rows. */
    private final BitSet maybeSuspect = new BitSet();

    Verifier(
            StoredRows stored,
            ImportTarget target,
            ImportSource source,
            ReadOptions readOptions,
            WriteOptions options,
            ProgressReporter progress,
            RecordReader.BadRows bad,
            PrintWriter out) {
        this.stored = stored;
        this.target = target;
        this.type = target.type();
        this.bad = bad;
        this.source = source;
        this.readOptions = readOptions;
        this.options = options;
        this.sourceColumns = new SourceColumns(type, Set.of());
        this.progress = progress;
        this.rateLimiter = new RateLimiter(options.rate);
        this.differences = new DifferenceReport(stored.cluster().schema(), type, source.unit(), out);
        this.order = Comparator.comparingInt(stored::shardOf).thenComparing(Comparator.naturalOrder());
    }

    DifferenceReport differences() {
        return differences;
    }

    /** Returns how many good rows the source has. */
    long run(RecordReader records) throws IOException, InterruptedException {
        try (var suspects = new TempRowTable(stored::shardOf)) {
            long rows;
            try (var sourceRows = new TempRowTable(stored::shardOf)) {
                rows = read(records, bad, key -> true, sourceRows);
                sourceColumns = new SourceColumns(type, records.columns());
                if (options.extra) {
                    compareWithScan(sourceRows.sorted(), suspects);
                } else {
                    compareByKey(sourceRows.sorted(), suspects);
                }
            }
            recheck(suspects, RECHECKS_MAX);
            return rows - clashing;
        }
    }

    private long read(
            RecordReader records, RecordReader.BadRows unreadable, Predicate<Key> wanted, TempRowTable sourceRows)
            throws IOException {
        long rows = 0;
        for (ImportRecord record; (record = records.next(unreadable)) != null; progress.advance(++rows)) {
            KeyedRow row = ExpectedRow.rowOf(record, type);
            if (wanted.test(row.key())) {
                sourceRows.add(row);
            }
        }
        return rows;
    }

    private void compareByKey(RowStream sorted, TempRowTable suspects) throws InterruptedException {
        while (sorted.hasNext()) {
            enqueue(new Check(takeAndReportConflict(sorted.peek().key(), sorted), null), suspects);
        }
        flush(suspects);
    }

    /**
     * Merges the source with a scan of each shard. Only keys that do not match are looked up, which finds their
     * tombstones.
     */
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
                ExpectedRow expected = takeAndReportConflict(key, sorted);
                if (scan.isAt(key)) {
                    rateLimiter.acquire();
                    Row row = scan.next().row();
                    if (isReverseHalf(key) || expected.isMetBy(row, sourceColumns)) {
                        continue;
                    }
                }
                enqueue(new Check(expected, null), suspects);
            }
        }
        flush(suspects);
    }

    /** Conflicts are within the source, so they are reported on the first pass and not rechecked. */
    private ExpectedRow takeAndReportConflict(Key key, RowStream sorted) {
        ExpectedRow expected = take(key, sorted);
        if (expected.latest() != null && expected.conflict() != null && !options.allowRepeats) {
            differences.addConflict(key, expected.latest(), expected.conflict());
        }
        return expected;
    }

    private ExpectedRow take(Key key, RowStream sorted) {
        return target.isMerge() ? ExpectedRow.takePatches(key, sorted) : ExpectedRow.take(key, sorted);
    }

    private void recheck(TempRowTable suspects, int roundsLeft) throws IOException, InterruptedException {
        if (suspects.size() == 0) {
            return;
        }
        RowStream rows = suspects.sorted();
        if (roundsLeft == 0) {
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
                RecordReader records = source.open(target, readOptions);
                read(records, (line, fault) -> {}, key -> maybeSuspect.get(bitOf(key)), sourceRows);
                settle();
                RowStream sorted = sourceRows.sorted();
                while (rows.hasNext()) {
                    KeyedRow suspect = rows.next();
                    while (sorted.hasNext() && order.compare(sorted.peek().key(), suspect.key()) < 0) {
                        sorted.next();
                    }
                    enqueue(new Check(take(suspect.key(), sorted), suspect.row()), unsettled);
                }
                flush(unsettled);
            }
            recheck(unsettled, roundsLeft - 1);
        }
    }

    private void enqueue(Check check, TempRowTable suspects) throws InterruptedException {
        rateLimiter.acquire();
        batch.add(check);
        batchBytes += check.expected.bytes()
                + (check.before == null ? 0 : check.before.data().size());
        if (batch.size() == StoredRows.KEYS_MAX || batchBytes >= BATCH_BYTES_MAX) {
            flush(suspects);
        }
    }

    private void flush(TempRowTable suspects) {
        var clashes = new Clashes(
                stored,
                target,
                batch.stream()
                        .flatMap(check -> Stream.ofNullable(check.expected.latest()))
                        .map(Row::data)
                        .toList());
        stored.lookUp(
                batch,
                check -> check.expected.key(),
                (check, row) -> compare(check, row == null ? Row.ABSENT : row, clashes, suspects));
        batch.clear();
        batchBytes = 0;
    }

    private void compare(Check check, Row now, Clashes clashes, TempRowTable suspects) {
        ExpectedRow expected = check.expected;
        Row before = check.before;
        if ((expected.latest() == null && !options.extra)
                || expected.isMetBy(now, sourceColumns)
                || (before != null && expected.isMetBy(before, sourceColumns))) {
            return;
        }
        Row wanted = expected.latest();
        if (now.deleted() && target.isMerge()) {
            differences.addAbsent();
        } else if (now.deleted() && wanted != null && target.hasExpired(wanted.data())) {
            differences.addExpired();
        } else if (!source.isLive() || now.equals(before)) {
            report(expected, now, clashes);
        } else {
            suspects.add(new KeyedRow(expected.key(), now));
            maybeSuspect.set(bitOf(expected.key()));
        }
    }

    /** A row that a unique key keeps out is bad, as it is when it is written, since running the import again cannot store it. */
    private void report(ExpectedRow expected, Row now, Clashes clashes) {
        Row wanted = expected.latest();
        boolean wouldBeWritten = target.isMerge() || now.isAbsent() || now.imported();
        String clash = wanted != null && wouldBeWritten
                ? clashes.find(expected.key().id(), wanted.data()).orElse(null)
                : null;
        if (wanted == null || clash == null) {
            differences.add(expected, now, sourceColumns);
        } else {
            clashing++;
            bad.add(wanted.version(), clash);
        }
    }

    /** A symmetric edge is stored in both directions, and only the one from the lesser id is compared. */
    private boolean isReverseHalf(Key key) {
        return type instanceof AssocType assoc && assoc.inverse() == assoc.number() && ((EdgeKey) key).id2() < key.id();
    }

    private void settle() throws InterruptedException {
        TimeUnit.MILLISECONDS.sleep((long) (options.settleSeconds * 1_000));
    }

    private static int bitOf(Key key) {
        return key.hashCode() & (SUSPECT_BITS - 1);
    }
}
