package dev.tao.node.follower;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.ShardLocator;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.CachedRead;
import dev.tao.node.role.Role;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A follower beside the primary databases. It finds the leaders there, and can bring its cache up to any stamp. */
final class PrimaryRegion implements Region {
    private static final long CHASE_MS = 25;
    private static final int CHASES_MAX = 40;

    private final FollowerParts parts;
    private final ShardLocator locator;
    private final Consumer<Store> onLeaderless;
    private final Map<Store, LeaderDiscovery> discoveries = new LinkedHashMap<>();
    private final Set<Integer> chased = new HashSet<>();

    PrimaryRegion(FollowerParts parts, Consumer<Store> onLeaderless) {
        this.parts = parts;
        this.locator = new ShardLocator(parts.databases(), parts.loop());
        this.onLeaderless = onLeaderless;
        parts.databases()
                .stores()
                .forEach(store -> discoveries.put(
                        store,
                        new LeaderDiscovery(store, parts, databaseState -> onDatabaseState(store, databaseState))));
    }

    @Override
    public void round() {
        discoveries.values().forEach(discovery -> discovery.lookUnless(parts.subscriptions()::isVouchedFor));
        if (discoveries.values().stream()
                .anyMatch(discovery -> discovery.health().failure() != null)) {
            locator.onOutage();
        }
    }

    @Override
    public void onSilent(Node leader) {}

    /** Most likely the shard has a new leader or a new database, which the retry should find known. */
    @Override
    public void onRefused(int shard) {
        lookoutOf(shard).look();
        if (chased.add(shard)) {
            parts.loop().schedule(CHASE_MS, () -> chase(shard, CHASES_MAX));
        }
    }

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return lookoutOf(shard).health().failure();
    }

    /** Once its own cache has the write and its inverse, so that the writer's next read here sees them. */
    @Override
    public void beforeReply(Write write, WriteResult result, Callback<Boolean> then) {
        reachAll(
                result.stamps(parts.cluster().current(), write.routedBy())
                        .entrySet()
                        .iterator(),
                then);
    }

    @Override
    public void answer(Role follower, ClientCall.Query query, Callback<ReadResponse> callback) {
        int shard = parts.cluster().shardOf(query.routedBy());
        new CachedRead(parts.cache(), shard, query, parts.loop().nanoTime(), callback).start(outageOf(shard));
    }

    /** Keeps looking through a move's cutover, rather than once for each of a writer's ever rarer retries. */
    private void chase(int shard, int chasesLeft) {
        Node known = parts.links().leaderOf(shard);
        boolean found = parts.databases()
                .location(shard)
                .holder()
                .filter(copy ->
                        copy.moveState().serves() && known != null && copy.row().owner() == known.id())
                .isPresent();
        if (found || chasesLeft == 0 || outageOf(shard) != null) {
            chased.remove(shard);
        } else {
            lookoutOf(shard).look();
            parts.loop().schedule(CHASE_MS, () -> chase(shard, chasesLeft - 1));
        }
    }

    private void reachAll(Iterator<Map.Entry<Integer, Long>> stamps, Callback<Boolean> then) {
        Map.Entry<Integer, Long> next = stamps.next();
        parts.cache()
                .reachIfInUse(
                        next.getKey(),
                        next.getValue(),
                        stamps.hasNext() ? then.after(reached -> reachAll(stamps, then)) : then);
    }

    private void onDatabaseState(Store store, DatabaseState databaseState) {
        Databases databases = parts.databases();
        if (parts.links().learn(databaseState)) {
            parts.subscriptions().askLeaders();
        }
        if (databases.shardsOf(store).count() > databaseState.shards().size()) {
            databases.refresh();
        }
        boolean leaderless =
                databaseState.nodes().stream().noneMatch(node -> node.role().commits());
        if (leaderless && requireNonNull(discoveries.get(store)).health().isSettled()) {
            onLeaderless.accept(store);
        }
    }

    private LeaderDiscovery lookoutOf(int shard) {
        return requireNonNull(discoveries.get(parts.databases().storeOf(shard)));
    }
}
