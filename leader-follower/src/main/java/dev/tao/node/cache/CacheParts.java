package dev.tao.node.cache;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.Schema;

/** What all the shards of one cache share. */
record CacheParts(
        ClusterHolder cluster,
        EntryStore entries,
        Upstream upstream,
        Loop loop,
        GraphCache.Listener listener,
        RoleCounters counters) {
    Schema schema() {
        return cluster.schema();
    }
}
