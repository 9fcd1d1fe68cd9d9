package dev.tao.loadtest.chaos;

import dev.tao.client.Admin;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Orders moves, as an operator would who does not wait for them. Most are still under way when the next fault comes. */
final class RandomMoves {
    private static final long ROWS_PER_SECOND = 1500;

    private final ChaosCluster cluster;
    private final AtomicInteger begun = new AtomicInteger();

    RandomMoves(ChaosCluster cluster) {
        this.cluster = cluster;
    }

    /** How many the cluster has taken on. */
    int begun() {
        return begun.get();
    }

    /** Sends a shard to the database that it is not in. An order that meets another fault may be refused. */
    void order(int shard) {
        var thread = new Thread(
                () -> {
                    for (SupervisedProcess follower : cluster.followers()) {
                        if (tryToOrder(shard, cluster.linkInto(follower).address())) {
                            return;
                        }
                    }
                },
                "move");
        thread.setDaemon(true);
        thread.start();
    }

    private boolean tryToOrder(int shard, String follower) {
        try (Admin admin = Admin.connect(follower)) {
            boolean inFirst = admin.status().databases().get(0).holds().contains(shard);
            begun.addAndGet(admin.move(shard, inFirst ? "db2" : "db1", ROWS_PER_SECOND, Duration.ofSeconds(2)) ? 1 : 0);
            return true;
        } catch (TaoException refused) {
            return false;
        }
    }
}
