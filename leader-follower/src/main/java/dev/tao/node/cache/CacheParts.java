package dev.tao.node.cache;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.Schema;

/** What all the shards of one cache share. */
record CacheParts(
        Cluster cluster,
        Entries entries,
        Upstream upstream,
        Loop loop,
        GraphCache.Listener listener,
        Counters counters) {
    Schema schema() {
        return cluster.schema();
    }
}
