package dev.tao.cli.importer;

import dev.tao.cli.bulk.RowStream;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * The source's rows for one object or edge. Each row's version field holds its line number.
 *
 * @param latest the row that an import keeps: of those with the latest time, the last; null if the source has none
 * @param last the row that {@code --overwrite} keeps
 * @param conflict a row whose fields differ from those of {@code latest}, and so are lost
 */
record ExpectedRow(
        Key key,
        @Nullable Row latest,
        @Nullable Row last,
        @Nullable Row conflict) {
    static KeyedRow rowOf(ImportRecord record, Type type) {
        return new KeyedRow(record.key(type), new Row(false, true, record.time(), record.line(), 0, record.data()));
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
        return new ExpectedRow(key, latest, last, conflict);
    }

    boolean isMetBy(Row stored, SourceColumns sourceColumns) {
        if (latest == null || last == null || stored.deleted()) {
            return latest == null && stored.deleted();
        }
        return sourceColumns.areAlike(latest, stored) || (!stored.imported() && sourceColumns.areAlike(last, stored));
    }

    int bytes() {
        return latest == null || last == null
                ? 0
                : latest.data().size() + last.data().size();
    }
}
