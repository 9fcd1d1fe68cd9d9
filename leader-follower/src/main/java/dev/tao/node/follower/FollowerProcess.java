package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.Membership;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Periodic;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * What the {@link Follower}s on the event loops of one process share: their listing in the catalog, the search for hot
 * shards, and a way to each other's caches. It runs on the first of those loops.
 */
public final class FollowerProcess {
    private final Node self;
    private final RoleLoop loop;
    private final Timings timings;
    private final IntFunction<GraphCache> cacheOfShard;
    private final Consumer<Store> onLeaderless;
    private final Membership membership;
    private final HotShardDetector hotShards;

    /** {@code onLeaderless} is called, repeatedly, with each primary database that has no live leader. */
    public FollowerProcess(
            Node self,
            Databases databases,
            RoleLoop loop,
            Timings timings,
            IntFunction<GraphCache> cacheOfShard,
            Consumer<Store> onLeaderless) {
        this.self = self;
        this.loop = loop;
        this.timings = timings;
        this.cacheOfShard = cacheOfShard;
        this.onLeaderless = onLeaderless;
        this.membership = new Membership(self, databases.catalog(), loop, timings);
        this.hotShards = new HotShardDetector(databases.cluster().shardCount(), loop.nanoTime());
    }

    Node self() {
        return self;
    }

    Membership membership() {
        return membership;
    }

    GraphCache cacheOf(int shard) {
        return cacheOfShard.apply(shard);
    }

    Map<Integer, Integer> hotShards() {
        return hotShards.widths();
    }

    /** Every follower calls this and the next two. Only the first one's calls count. */
    void start() {
        if (loop.isCurrent()) {
            membership.start();
            Periodic.every(loop, timings.ms(Timing.HOT_SHARD_WINDOW), this::measureShards);
        }
    }

    void leave(Runnable then) {
        if (loop.isCurrent()) {
            membership.leave(then);
        } else {
            then.run();
        }
    }

    void onLeaderless(Store store) {
        if (loop.isCurrent()) {
            onLeaderless.accept(store);
        }
    }

    private void measureShards() {
        long tierSize = membership
                .neighbours(Node.Role.FOLLOWER)
                .filter(node -> node.tier().equals(self.tier()))
                .count();
        hotShards.measure(shard -> cacheOf(shard).reads(shard), loop.nanoTime(), (int) tierSize);
    }
}
