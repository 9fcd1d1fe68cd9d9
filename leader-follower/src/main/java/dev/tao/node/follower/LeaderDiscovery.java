package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A follower's own reads of one database's state, made only while some shard there lacks a fresh watermark. They find
 * the new leader, keep the cache fresh meanwhile, and show when no leader is left.
 */
final class LeaderDiscovery {
    private final Store store;
    private final Databases databases;
    private final GraphCache cache;
    private final LeaderLinks links;
    private final WatermarkPoller watermarks;
    private final Timings timings;
    private final Consumer<Store> onLeaderless;
    private final DatabaseHealth health;
    private final Periodic rounds;
    private boolean requested;

    LeaderDiscovery(
            Store store,
            Databases databases,
            GraphCache cache,
            LeaderLinks links,
            WatermarkPoller watermarks,
            Loop loop,
            Timings timings,
            Consumer<Store> onLeaderless) {
        this.store = store;
        this.databases = databases;
        this.cache = cache;
        this.links = links;
        this.watermarks = watermarks;
        this.timings = timings;
        this.onLeaderless = onLeaderless;
        this.health = new DatabaseHealth(store.name(), loop, timings);
        this.rounds = new Periodic(loop, this::readIfRequested);
    }

    @Nullable
    TaoException outage() {
        return health.failure();
    }

    void readUnlessAll(IntPredicate hasFreshWatermark) {
        if (!rounds.isRunning()
                && (outage() != null || !databases.shardsOf(store).allMatch(hasFreshWatermark))) {
            read();
        }
    }

    /** Reads now, or soon after the read in flight. */
    void read() {
        requested = true;
        rounds.start();
    }

    private void readIfRequested(Periodic.Round round) {
        if (!requested) {
            round.stop();
            return;
        }
        requested = false;
        cache.readState(
                databases,
                store,
                GraphCache.FreshnessSource.AS_READ,
                Callback.of(
                        state -> {
                            onState(state);
                            round.repeatAfter(timings.ms(Timing.DISCOVERY_PAUSE));
                        },
                        failure -> {
                            health.failed(failure);
                            round.repeatAfter(timings.ms(Timing.DISCOVERY_PAUSE));
                        }));
    }

    private void onState(DatabaseState state) {
        health.succeeded();
        if (links.learn(state)) {
            watermarks.askLeaders();
        }
        if (databases.shardsOf(store).count() > state.shards().size()) {
            // A shard has left this database, and only the others can say where it went.
            databases.refresh();
        }
        if (health.isSettled()
                && state.nodes().stream().noneMatch(node -> node.role().commits())) {
            onLeaderless.accept(store);
        }
    }
}
