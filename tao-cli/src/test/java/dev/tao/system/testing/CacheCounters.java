package dev.tao.system.testing;

import dev.tao.client.internal.admin.Admin;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.server.testing.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a cluster's caches have been asked and what they hold, to show that something passed them by. */
public final class CacheCounters {
    private CacheCounters() {}

    public static List<Long> of(TestCluster cluster) {
        List<Long> counters = new ArrayList<>();
        for (String node : List.of(cluster.address(), cluster.leader().address())) {
            try (Admin admin = Admin.connect(node)) {
                NodeStats stats = admin.stats();
                Stream.of(Stat.HITS, Stat.MISSES, Stat.FILLS, Stat.CACHE_ENTRIES)
                        .forEach(name -> counters.add(stats.get(name)));
            }
        }
        return counters;
    }
}
