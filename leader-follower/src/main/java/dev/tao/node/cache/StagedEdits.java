package dev.tao.node.cache;

import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Entries moved forward by log entries, kept aside so that each key can then change in one step. */
final class StagedEdits {
    private final EntryLookup base;
    private final Schema schema;
    /** Null for an entry that must be forgotten. */
    private final Map<Key, @Nullable CacheEntry> edited = new HashMap<>();

    StagedEdits(EntryLookup base, Schema schema) {
        this.base = base;
        this.schema = schema;
    }

    StagedEdits apply(LogEntry entry) {
        for (Change change : entry.changes()) {
            Key key = change.key();
            apply(key, change);
            if (key.isEdge()) {
                apply(key.list(), change);
            } else if (change.row() != null && Schema.isDeclared(key.type())) {
                apply(Key.of(key.id(), Key.ANY_TYPE), change);
            }
        }
        return this;
    }

    void forEach(BiConsumer<Key, @Nullable CacheEntry> action) {
        edited.forEach(action);
    }

    private void apply(Key key, Change change) {
        CacheEntry entry = edited.containsKey(key) ? edited.get(key) : base.get(key);
        if (entry != null) {
            edited.put(key, entry.apply(change, schema));
        }
    }
}
