package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.bulk.RowStream;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * The source's rows for one object or edge. Each row's version field holds its line number.
 *
 * @param latest the row that an import keeps: of those with the latest time, the last; null if the source has none
 * @param last the row that {@code --overwrite} keeps
 * @param conflict a row whose fields differ from those of {@code latest}, and so are lost
 * @param isPatch whether the rows are a merge's, in which case {@code latest} and {@code last} are all of them in one
 */
record ExpectedRow(
        Key key,
        @Nullable Row latest,
        @Nullable Row last,
        @Nullable Row conflict,
        boolean isPatch) {
    /** The origin of a patch that has no time. */
    private static final int KEEPS_TIME = 1;

    static KeyedRow rowOf(ImportRecord record, Type type) {
        return new KeyedRow(
                record.key(type),
                new Row(false, true, record.time(), record.line(), record.keepsTime() ? KEEPS_TIME : 0, record.data()));
    }

    /** Takes the key's rows, if it has any, off the front of a sorted source. */
    static ExpectedRow take(Key key, RowStream source) {
        Row latest = null;
        Row last = null;
        Row conflict = null;
        while (source.isAt(key)) {
            last = source.next().row();
            Row earlier = latest;
            latest = earlier == null || last.time() >= earlier.time() ? last : earlier;
            if (earlier != null && !earlier.data().equals(last.data())) {
                conflict = last.time() >= earlier.time() ? earlier : last;
            }
        }
        return new ExpectedRow(key, latest, last, conflict, false);
    }

    /** As {@link #take}, for a merge. Each field gets its value from the last row that names it. */
    static ExpectedRow takePatches(Key key, RowStream source) {
        Row all = source.isAt(key) ? source.next().row() : null;
        while (all != null && source.isAt(key)) {
            Row next = source.next().row();
            Row timed = next.origin() == KEEPS_TIME ? all : next;
            all = new Row(
                    false,
                    true,
                    timed.time(),
                    next.version(),
                    timed.origin(),
                    FieldCodec.combinePatches(all.data(), next.data()));
        }
        return new ExpectedRow(key, all, all, null, true);
    }

    /** Returns what should be stored in place of a row, or null if the source does not have it. */
    @Nullable
    Row wantedFor(Row stored) {
        if (latest == null || !isPatch) {
            return latest;
        }
        long time = latest.origin() == KEEPS_TIME ? stored.time() : latest.time();
        return new Row(false, true, time, latest.version(), 0, FieldCodec.patch(stored.data(), latest.data()));
    }

    boolean isMetBy(Row stored, SourceColumns sourceColumns) {
        if (latest == null || last == null || stored.deleted()) {
            return latest == null && stored.deleted();
        }
        return sourceColumns.areAlike(requireNonNull(wantedFor(stored)), stored)
                || (!isPatch && !stored.imported() && sourceColumns.areAlike(last, stored));
    }

    int bytes() {
        return latest == null || last == null
                ? 0
                : latest.data().size() + last.data().size();
    }
}
