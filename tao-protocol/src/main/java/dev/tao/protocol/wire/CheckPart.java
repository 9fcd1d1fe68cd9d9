package dev.tao.protocol.wire;

/** What one call of {@code tao check} compares. It is sent by name. */
public enum CheckPart {
    /** A shard's counts with its lists. */
    COUNTS,
    /** A shard's edges with their inverses. */
    INVERSES,
    /** The node's whole cache with the databases, whichever shard is named. */
    CACHE
}
