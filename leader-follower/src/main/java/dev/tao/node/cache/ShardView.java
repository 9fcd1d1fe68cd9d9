package dev.tao.node.cache;

import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Position;
import org.jspecify.annotations.Nullable;

/**
 * One shard's entries as of a position. Dropping a shard starts a new generation, which hides all of its older
 * entries at once and leaves them to be evicted.
 */
record ShardView(EntryStore entries, int generation, Position position) implements EntryLookup {
    @Override
    public @Nullable CacheEntry get(GraphKey key) {
        return current(entries.get(key));
    }

    @Nullable
    CacheEntry peek(GraphKey key) {
        return current(entries.peek(key));
    }

    /** Caches an entry that is correct at this position, or removes the key if the entry is null. */
    void set(GraphKey key, @Nullable CacheEntry entry) {
        if (entry == null) {
            entries.remove(key);
        } else {
            entry.markValid(key, generation, position.stamp());
            entries.put(key, entry);
        }
    }

    private @Nullable CacheEntry current(@Nullable CacheEntry entry) {
        return entry != null && entry.generation() == generation ? entry : null;
    }
}
