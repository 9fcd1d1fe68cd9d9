package dev.tao.loadtest.chaos;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts shard moves without waiting for them, so most are still under way when the next fault comes. */
final class RandomMoves {
    private static final long ROWS_PER_SECOND = 1500;

    private final ChaosCluster cluster;
    private final AtomicInteger begun = new AtomicInteger();

    RandomMoves(ChaosCluster cluster) {
        this.cluster = cluster;
    }

    /** Returns how many moves the cluster has accepted. */
    int begun() {
        return begun.get();
    }

    /** Moves a shard to the other database. Another fault may make the cluster refuse. */
    void order(int shard) {
        cluster.administerInBackground(admin -> {
            boolean inFirst = admin.status().databases().get(0).holds().contains(shard);
            if (admin.move(shard, inFirst ? "db2" : "db1", ROWS_PER_SECOND, Duration.ofSeconds(2))) {
                begun.incrementAndGet();
            }
        });
    }
}
