package dev.tao.node.cache;

import dev.tao.protocol.shard.AnyObjectKey;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.schema.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Applies log entries to copies of cache entries, so that each key can then be replaced in one step. */
final class StagedEdits {
    private final EntryLookup base;
    private final Schema schema;
    /** Null for an entry that must be forgotten. */
    private final Map<GraphKey, @Nullable CacheEntry> edited = new HashMap<>();

    StagedEdits(EntryLookup base, Schema schema) {
        this.base = base;
        this.schema = schema;
    }

    StagedEdits apply(LogEntry entry) {
        for (Change change : entry.changes()) {
            change.accept(this::apply, this::forgetList);
        }
        return this;
    }

    void forEach(BiConsumer<GraphKey, @Nullable CacheEntry> action) {
        edited.forEach(action);
    }

    private void apply(Change.OfRow change) {
        Key key = change.key();
        apply(key, change);
        if (key instanceof EdgeKey edge) {
            apply(edge.list(), change);
        } else if (Schema.isInDeclaredRange(key.type())) {
            apply(new AnyObjectKey(key.id()), change);
        }
    }

    private void forgetList(Change.OfCount recount) {
        edited.put(recount.list(), null);
    }

    private void apply(GraphKey key, Change.OfRow change) {
        CacheEntry entry = edited.containsKey(key) ? edited.get(key) : base.get(key);
        if (entry != null) {
            edited.put(key, entry.apply(change, schema));
        }
    }
}
