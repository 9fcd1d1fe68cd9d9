package dev.tao.protocol.wire;

import java.util.List;

/**
 * Which shards and keys a node's reads go to.
 *
 * @param shards in order of number
 * @param hotKeys the objects and lists that were hit most in the last seconds, estimated from a sample
 */
public record ReadActivity(List<Shard> shards, List<HotKey> hotKeys) {
    /** One shard's reads since the node started, and its staleness there. */
    public record Shard(long reads, long staleMs) {}

    /** An object, whose type is empty if it was asked for by id alone, or a list. */
    public record HotKey(long id, String type, boolean isList, long readsPerSecond) {}
}
