package dev.tao.node.leader;

import dev.tao.client.async.Loop;
import dev.tao.node.cache.Counters;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Schemas;
import dev.tao.schema.Cluster;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import java.util.random.RandomGenerator;

/** What the pieces of one leader share. */
record LeaderParts(
        Node self,
        Databases databases,
        Loop loop,
        RandomGenerator random,
        GraphCache cache,
        Leadership leadership,
        LeaderLinks links,
        Schemas schemas,
        Counters counters) {
    Cluster cluster() {
        return databases.cluster();
    }
}
