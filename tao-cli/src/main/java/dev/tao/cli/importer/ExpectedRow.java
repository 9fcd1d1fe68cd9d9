package dev.tao.cli.importer;

import dev.tao.cli.bulk.RowStream;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * What a source says of one object or edge. A row's version is its line in the source.
 *
 * @param latest the row that an import keeps: of those with the latest time, the last; null if the source has none
 * @param last the row that ordinary writes leave
 * @param conflict one whose fields are not those of {@code latest}, and so are lost
 */
record ExpectedRow(
        Key key,
        @Nullable Row latest,
        @Nullable Row last,
        @Nullable Row conflict) {
    static KeyedRow rowOf(ImportRecord entry, Type type) {
        return new KeyedRow(entry.key(type), new Row(false, true, entry.time(), entry.line(), 0, entry.data()));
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

    boolean isMetBy(Row stored, SourceColumns selection) {
        if (latest == null || last == null || stored.deleted()) {
            return latest == null && stored.deleted();
        }
        return selection.areAlike(latest, stored) || (!stored.imported() && selection.areAlike(last, stored));
    }

    int bytes() {
        return latest == null || last == null
                ? 0
                : latest.data().size() + last.data().size();
    }
}
