package dev.tao.cli.mirror;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.bulk.Batches;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.cli.source.SourceServer;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Compares every mirrored type with its table, while both are in use. They are never read at one moment, so a mismatch is at first only
 * a suspect. It is a difference once it has held, unchanged on both sides, across a wait for the mirror.
 */
final class MirrorVerifier {
    private static final int RANGE_ROWS = 4096;
    private static final int BATCH_BYTES_MAX = 4 << 20;
    private static final int RECHECKS_MAX = 5;
    private static final int NAMED_MAX = 20;

    /** One look at a row that does not match. {@code evidence} changes if either side does. */
    private record Mismatch(String description, List<Object> evidence) {}

    /** What was found for one type. */
    private static final class Findings {
        final Set<Key> suspects = new LinkedHashSet<>();
        long rows;
        long different;
        long changing;
    }

    private final Destination destination;
    private final Schema schema;
    private final PrintWriter out;
    private final Misfits misfits;
    private final SourceView source;

    private final Map<MirroredTable, Findings> findings = new LinkedHashMap<>();
    private boolean isMirrorBehind;

    MirrorVerifier(Destination destination, SourceServer server, MirrorSettings settings, PrintWriter out) {
        this.destination = destination;
        this.schema = destination.latestSchema();
        this.out = out;
        this.misfits = new Misfits(out::println);
        this.source = new SourceView(server, schema, settings, misfits, model -> {});
    }

    /** Returns whether nothing differs. */
    boolean run() {
        source.model().problems().values().forEach(out::println);
        source.model().mirrored().forEach(table -> findings.put(table, new Findings()));
        findings.forEach(this::compareTable);
        for (var scan = StoredScan.of(
                        destination,
                        findings.keySet().stream().map(MirroredTable::type).toList());
                scan.hasNext(); ) {
            source.missing(scan.next())
                    .forEach(key -> requireNonNull(findings.get(source.model().of(key.type())))
                            .suspects
                            .add(key));
            findings.forEach(this::recheckIfFull);
        }
        findings.forEach((table, ofType) -> {
            recheck(table, ofType);
            out.printf(
                    "%s: %d rows, %d different%s%n",
                    table.type().name(),
                    ofType.rows,
                    ofType.different,
                    ofType.changing == 0 ? "" : ", " + ofType.changing + " changing too often to tell");
        });
        if (isMirrorBehind) {
            out.println("The mirror is stopped or behind, so some rows may differ only for that.");
        }
        return source.model().problems().isEmpty()
                && findings.values().stream().allMatch(ofType -> ofType.different == 0);
    }

    private void compareTable(MirroredTable table, Findings ofType) {
        TableReader reader = source.readerOf(table);
        long misfitsBefore = misfits.count();
        OptionalLong last = OptionalLong.empty();
        do {
            long first = last.isEmpty() ? Long.MIN_VALUE : last.getAsLong() + 1;
            last = reader.endOfRange(first, RANGE_ROWS);
            var batch = new RowBatch(table, (key, mismatch) -> ofType.suspects.add(key));
            reader.read(first, last, (key, row) -> {
                ofType.rows++;
                batch.add(key, row);
            });
            batch.compare();
            recheckIfFull(table, ofType);
        } while (last.isPresent());
        ofType.different += misfits.count() - misfitsBefore;
    }

    private void recheckIfFull(MirroredTable table, Findings ofType) {
        if (ofType.suspects.size() >= RANGE_ROWS) {
            recheck(table, ofType);
        }
    }

    private void recheck(MirroredTable table, Findings ofType) {
        Map<Key, Mismatch> before = look(table, ofType.suspects);
        ofType.suspects.clear();
        for (int round = 0; round < RECHECKS_MAX && !before.isEmpty(); round++) {
            awaitMirror(table.type());
            Map<Key, Mismatch> unsettled = new LinkedHashMap<>();
            for (Map.Entry<Key, Mismatch> now : look(table, before.keySet()).entrySet()) {
                if (!now.getValue().equals(before.get(now.getKey()))) {
                    unsettled.put(now.getKey(), now.getValue());
                } else if (++ofType.different <= NAMED_MAX) {
                    out.println(
                            now.getKey().describe(schema) + " " + now.getValue().description());
                }
            }
            before = unsettled;
        }
        ofType.changing += before.size();
    }

    private Map<Key, Mismatch> look(MirroredTable table, Collection<Key> keys) {
        Map<Key, Mismatch> found = new LinkedHashMap<>();
        var batch = new RowBatch(table, found::put);
        Set<Key> gone = new LinkedHashSet<>(keys);
        Batches.of(keys, TableReader.KEYS_MAX)
                .forEach(part -> source.readerOf(table, new Misfits(alreadyNamed -> {}))
                        .read(part, (key, row) -> {
                            gone.remove(key);
                            batch.add(key, row);
                        }));
        gone.forEach(key -> batch.add(key, Row.ABSENT));
        batch.compare();
        return found;
    }

    private void awaitMirror(Type type) {
        try {
            if (!isMirrorBehind) {
                destination.awaitMirror(type);
            }
        } catch (TaoException e) {
            if (e.code() != ErrorCode.TOO_STALE && e.code() != ErrorCode.UNAVAILABLE) {
                throw e;
            }
            isMirrorBehind = true;
        }
    }

    /** Rows of a table, which are compared with the stored ones a bounded number at a time. */
    private final class RowBatch {
        private final MirroredTable table;
        private final BiConsumer<Key, Mismatch> onMismatch;
        private final Map<Key, Row> wanted = new LinkedHashMap<>();
        private int bytes;

        RowBatch(MirroredTable table, BiConsumer<Key, Mismatch> onMismatch) {
            this.table = table;
            this.onMismatch = onMismatch;
        }

        void add(Key key, Row row) {
            wanted.put(key, row);
            bytes += row.data().size();
            if (wanted.size() == StoredRows.KEYS_MAX || bytes > BATCH_BYTES_MAX) {
                compare();
            }
        }

        void compare() {
            new RowComparison(destination, schema, table.type())
                    .compare(
                            wanted,
                            (key, description, evidence) ->
                                    onMismatch.accept(key, new Mismatch(description, evidence)));
            wanted.clear();
            bytes = 0;
        }
    }
}
