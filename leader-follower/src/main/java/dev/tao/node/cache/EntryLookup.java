package dev.tao.node.cache;

import dev.tao.protocol.shard.GraphKey;
import org.jspecify.annotations.Nullable;

/** Finds entries that are all correct at one position of their shard. */
interface EntryLookup {
    @Nullable
    CacheEntry get(GraphKey key);
}
