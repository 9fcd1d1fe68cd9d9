package dev.tao.node.region;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.protocol.async.Loop;

/**
 * What the pieces of one replica leader share.
 *
 * @param links to the primary region's leaders
 */
record RegionParts(Databases primaries, Loop loop, GraphCache cache, ReplicaLagTracker lag, LeaderLinks links) {
    Databases replicas() {
        return primaries.local();
    }
}
