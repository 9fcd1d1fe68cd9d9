package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.bulk.RowStream;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.cli.bulk.TempRowTable;
import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Finds out, after an import, which stored rows superseded the source's.
 *
 * <p>An imported edge loses to an imported edge with a later time. That is intended if both come from this source, as
 * when a run is resumed. Otherwise an earlier import has blocked a correction. Telling the two apart takes the source's
 * latest time for each pair, so the source's rows are sorted on disk.
 */
final class SupersededRows implements AutoCloseable {
    private static final int BATCH_BYTES_MAX = 2 << 20;

    private final StoredRows stored;
    private final Type type;
    private final WriteOptions options;
    private final ImportCounts counts;
    private final TempRowTable sourceRows;
    private long conflicting;
    private long keptOrdinary;
    private long keptImported;
    private String example = "";

    SupersededRows(StoredRows stored, Type type, WriteOptions options, ImportCounts counts) {
        this.stored = stored;
        this.type = type;
        this.options = options;
        this.counts = counts;
        this.sourceRows = new TempRowTable(stored::shardOf);
    }

    void add(ImportRecord record) {
        // Nothing outranks a merge, and its rows apply one after another.
        if (options.merge) {
            return;
        }
        KeyedRow keyed = ExpectedRow.rowOf(record, type);
        sourceRows.add(new KeyedRow(keyed.key(), keyed.row().withData(dataOrChecksum(record.data()))));
    }

    /** Call it once every write has been answered. With {@code --replace-imported} it sends more. */
    void review(WriteWindow window) throws InterruptedException {
        List<ExpectedRow> batch = new ArrayList<>();
        long bytes = 0;
        for (RowStream rows = sourceRows.sorted(); rows.hasNext(); ) {
            ExpectedRow expected = ExpectedRow.take(rows.peek().key(), rows);
            if (expected.conflict() != null) {
                conflicting++;
            }
            if (counts.mayBeSuperseded(endsOf(expected.key()))) {
                batch.add(expected);
                bytes += expected.bytes();
            }
            if (batch.size() == StoredRows.KEYS_MAX || bytes >= BATCH_BYTES_MAX || !rows.hasNext()) {
                review(batch, window);
                batch.clear();
                bytes = 0;
            }
        }
        window.drain();
    }

    /**
     * Reports the rows that were not stored. Throws if an earlier import's edges were kept and no flag allowed that.
     */
    void report(Consumer<String> say) {
        if (conflicting > 0 && !options.allowRepeats) {
            say.accept(conflicting + " conflicting: the source repeats them with different fields, and one row of each"
                    + " was kept; --verify lists them");
        }
        if (keptOrdinary > 0) {
            say.accept(keptOrdinary + " differ from the source and were left alone, as an ordinary write has touched"
                    + " them; --verify lists them, and --overwrite would replace them");
        }
        if (keptImported > 0 && !options.allowRepeats) {
            throw new Ambiguity(
                    "%d of the edges were not written, as another import gave them a later time: %s"
                            .formatted(keptImported, example),
                    List.of(
                            new Choice("this source corrects that import", "--replace-imported"),
                            new Choice("the later times are to stay", "--allow-repeats")));
        }
    }

    @Override
    public void close() {
        sourceRows.close();
    }

    private void review(List<ExpectedRow> batch, WriteWindow window) throws InterruptedException {
        record Correction(ImportRecord record, long version) {}
        List<Correction> corrections = new ArrayList<>();
        stored.lookUp(batch, ExpectedRow::key, (expected, row) -> {
            Row wanted = requireNonNull(expected.latest());
            if (row == null) {
                return;
            }
            if (!row.imported()) {
                boolean same = !row.deleted()
                        && row.time() == wanted.time()
                        && dataOrChecksum(row.data()).equals(wanted.data());
                keptOrdinary += same ? 0 : 1;
            } else if (row.time() > wanted.time() && options.replaceImported) {
                corrections.add(new Correction(recordOf(expected.key(), wanted), row.version()));
            } else if (row.time() > wanted.time() && keptImported++ == 0) {
                example = "%s has %d, not %d"
                        .formatted(expected.key().describe(stored.cluster().schema()), row.time(), wanted.time());
            }
        });
        for (Correction correction : corrections) {
            counts.retrySuperseded();
            window.replace(correction.record, correction.version);
        }
    }

    /** Fields that will not be written again are only compared, for which a checksum will do. */
    private Blob dataOrChecksum(Blob data) {
        if (data.size() == 0 || (options.replaceImported && type instanceof AssocType)) {
            return data;
        }
        var checksum = new CRC32C();
        checksum.update(data.array(), 0, data.size());
        return ByteWriter.encode(out -> out.varint(checksum.getValue()));
    }

    private ImportRecord recordOf(Key key, Row row) {
        Fields fields = FieldCodec.decodeWithoutDefaults(type, row.data());
        return new ImportRecord(row.version(), endsOf(key), row.time(), fields, row.data());
    }

    private static ImportRecord.Ends endsOf(Key key) {
        return new ImportRecord.Ends(key.id(), key instanceof EdgeKey edge ? edge.id2() : 0);
    }
}
