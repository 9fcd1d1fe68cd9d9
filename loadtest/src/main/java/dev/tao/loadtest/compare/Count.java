package dev.tao.loadtest.compare;

import dev.tao.loadtest.compare.stores.LookAsideStore;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import java.sql.SQLException;
import java.util.Map;

/** What is counted during a run, beside its requests. */
enum Count {
    STATEMENTS,
    HITS,
    MISSES,
    /** By tao's leader, as are {@link #COMMITS}. Each owes its {@link Trimming}. */
    WRITES,
    COMMITS;

    /** Reads running totals. */
    interface Source {
        Map<Count, Long> read() throws SQLException;
    }

    static Source of(MysqlServer database) {
        return () -> Map.of(STATEMENTS, database.statements());
    }

    static Source of(MysqlServer database, LookAsideStore store) {
        return () -> Map.of(STATEMENTS, database.statements(), HITS, store.hits(), MISSES, store.misses());
    }

    /** Hits and misses are the first follower's. */
    static Source of(TaoCluster tao) {
        return () -> {
            NodeStats follower = tao.follower().stats();
            NodeStats leader = tao.leader().stats();
            return Map.of(
                    STATEMENTS, tao.database().statements(),
                    HITS, follower.get(Stat.HITS),
                    MISSES, follower.get(Stat.MISSES),
                    WRITES, leader.get(Stat.WRITES),
                    COMMITS, leader.get(Stat.COMMITS));
        };
    }
}
