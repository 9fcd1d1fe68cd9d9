package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Loop;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.Map;
import java.util.random.RandomGenerator;

/** What the pieces of one leader share. */
record LeaderParts(
        Node self,
        Databases databases,
        Loop loop,
        RandomGenerator random,
        GraphCache cache,
        LedShards leadership,
        LeaderLinks links,
        SchemaManager schemas,
        RoleCounters counters,
        Map<Store, DatabaseClock> clocks) {
    DatabaseClock clockOf(Store store) {
        return requireNonNull(clocks.get(store));
    }

    ClusterHolder cluster() {
        return databases.cluster();
    }
}
