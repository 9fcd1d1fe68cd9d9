package dev.tao.node.follower;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.CachedRead;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A follower beside the primary databases. It finds the leaders there, and can bring its cache up to any stamp. */
final class PrimaryRegion implements Region {
    private static final int SEARCH_ROUNDS_MAX = 40;

    private final FollowerProcess process;
    private final Databases databases;
    private final GraphCache cache;
    private final LeaderLinks links;
    private final LeaderStatus leaders;
    private final RoleLoop loop;
    private final Timings timings;
    private final ShardLocator locator;
    private final Map<Store, LeaderDiscovery> discoveries = new LinkedHashMap<>();

    /** For each shard whose new leader is being searched for, the rounds left. */
    private final Map<Integer, Integer> searches = new HashMap<>();

    PrimaryRegion(
            FollowerProcess process,
            Databases databases,
            GraphCache cache,
            LeaderLinks links,
            LeaderStatus leaders,
            WatermarkPoller watermarks,
            RoleLoop loop,
            Timings timings) {
        this.process = process;
        this.databases = databases;
        this.cache = cache;
        this.links = links;
        this.leaders = leaders;
        this.loop = loop;
        this.timings = timings;
        this.locator = new ShardLocator(databases, loop);
        for (Store store : databases.stores()) {
            discoveries.put(
                    store,
                    new LeaderDiscovery(
                            store, databases, cache, links, watermarks, loop, timings, process::onLeaderless));
        }
    }

    @Override
    public void findLeaders() {
        discoveries.values().forEach(discovery -> discovery.readUnlessAll(leaders::hasFreshWatermark));
        if (discoveries.values().stream().anyMatch(discovery -> discovery.outage() != null)) {
            locator.onOutage();
        }
    }

    /**
     * The shard most likely has a new leader or a new database, which should be known by the time the client retries.
     */
    @Override
    public void onRefused(int shard) {
        discoveryOf(shard).read();
        if (searches.putIfAbsent(shard, SEARCH_ROUNDS_MAX) == null) {
            new Periodic(loop, round -> search(shard, round)).startAfter(timings.ms(Timing.FAST_POLL));
        }
    }

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return discoveryOf(shard).outage();
    }

    /** Waits until this process has cached the write and its inverse, so that the writer's next read here sees them. */
    @Override
    public void beforeReply(Write write, WriteResult result, Callback<Boolean> then) {
        reachAll(
                result.stamps(databases.cluster().current(), write.routedBy())
                        .entrySet()
                        .iterator(),
                then);
    }

    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = databases.cluster().shardOf(query.routedBy());
        new CachedRead(cache, shard, query, loop.nanoTime(), callback).start(outageOf(shard));
    }

    /** Keeps reading through a move's cutover, since a writer's retries back off and would find its end late. */
    private void search(int shard, Periodic.Round round) {
        if (knowsLeaderOf(shard) || outageOf(shard) != null || searches.merge(shard, -1, Integer::sum) < 0) {
            searches.remove(shard);
            round.stop();
        } else {
            discoveryOf(shard).read();
            round.repeatAfter(timings.ms(Timing.FAST_POLL));
        }
    }

    private boolean knowsLeaderOf(int shard) {
        Node known = links.leaderOf(shard);
        return known != null
                && databases
                        .location(shard)
                        .holder()
                        .filter(copy -> copy.moveState().serves() && copy.row().owner() == known.id())
                        .isPresent();
    }

    private void reachAll(Iterator<Map.Entry<Integer, Long>> stamps, Callback<Boolean> then) {
        Map.Entry<Integer, Long> next = stamps.next();
        process.cacheOf(next.getKey())
                .reachIfInUse(
                        next.getKey(),
                        next.getValue(),
                        loop,
                        stamps.hasNext() ? then.after(reached -> reachAll(stamps, then)) : then);
    }

    private LeaderDiscovery discoveryOf(int shard) {
        return requireNonNull(discoveries.get(databases.storeOf(shard)));
    }
}
