package dev.tao.protocol.wire;

/** What one call of {@code tao check} compares. It is sent by name. */
public enum CheckPart {
    /** A shard's counts with its lists. */
    COUNTS,
    /** A shard's edges with their inverses. */
    INVERSES,
    /** A shard's totals with its lists. */
    SUMS,
    /** A shard's objects with their entries in the schema's lists, and its entries with their objects. */
    LISTS,
    /** A shard's objects with the claims of their unique values, and its claims with their objects. */
    UNIQUE_KEYS,
    /** A shard's rows with the times at which they are due to expire. */
    DUE_TIMES,
    /** The node's whole cache with the databases, whichever shard is named. */
    CACHE
}
