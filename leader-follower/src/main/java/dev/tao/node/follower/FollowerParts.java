package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Membership;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;

/** What the pieces of one follower share. */
record FollowerParts(
        Databases databases,
        Loop loop,
        GraphCache cache,
        LeaderLinks links,
        Subscriptions subscriptions,
        Membership membership,
        RoleCounters counters) {
    ClusterHolder cluster() {
        return databases.cluster();
    }
}
