package dev.tao.server.importer;

import dev.tao.schema.Type;
import dev.tao.schema.shard.Half;
import dev.tao.schema.shard.Key;
import dev.tao.schema.shard.Row;
import dev.tao.server.bulk.RowStream;
import dev.tao.server.bulk.StoredRows;
import org.jspecify.annotations.Nullable;

/**
 * What a source says of one object or edge. A row's version is its line in the source.
 *
 * @param latest the row that an import keeps: of those with the latest time, the last; null if the source has none
 * @param last the row that ordinary writes leave
 */
record Expected(Key key, @Nullable Row latest, @Nullable Row last) {
    static Half rowOf(Entry entry, Type type) {
        return new Half(entry.key(type), new Row(false, true, entry.time(), entry.line(), 0, entry.data()));
    }

    /** Takes the key's rows, if it has any, off the front of a sorted source. */
    static Expected take(Key key, RowStream source) {
        Row latest = null;
        Row last = null;
        while (source.isAt(key)) {
            last = source.next().row();
            latest = latest == null || last.time() >= latest.time() ? last : latest;
        }
        return new Expected(key, latest, last);
    }

    boolean isMetBy(Row stored, Type type) {
        if (latest == null || last == null || stored.deleted()) {
            return latest == null && stored.deleted();
        }
        return readsAlike(latest, stored, type) || (!stored.imported() && readsAlike(last, stored, type));
    }

    int bytes() {
        return latest == null || last == null
                ? 0
                : latest.data().size() + last.data().size();
    }

    /** A field with no value reads as its default. */
    private static boolean readsAlike(Row one, Row other, Type type) {
        return one.time() == other.time()
                && (one.data().equals(other.data())
                        || StoredRows.fieldsOf(type, one).equals(StoredRows.fieldsOf(type, other)));
    }
}
