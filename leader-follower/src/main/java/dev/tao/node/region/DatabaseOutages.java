package dev.tao.node.region;

import static java.util.Objects.requireNonNull;

import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import dev.tao.sql.Store;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which of the primaries, or which of the replicas, are down. A silent network fails a query only after seconds, so a
 * database that has not answered for a while counts as down too, and callers need not each wait that long.
 */
final class DatabaseOutages {
    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final Map<Store, DatabaseHealth> health = new HashMap<>();
    private final Map<Store, Long> askedNanos = new HashMap<>();

    DatabaseOutages(Databases databases, Loop loop, Timings timings) {
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        databases.stores().forEach(store -> health.put(store, new DatabaseHealth(store.name(), loop, timings)));
    }

    /** Runs a query of a database, and records whether and how soon it answers. */
    <T> void watch(Store store, AsyncTask<T> query, Callback<T> callback) {
        askedNanos.put(store, loop.nanoTime());
        query.run(Callback.of(
                value -> {
                    askedNanos.remove(store);
                    healthOf(store).succeeded();
                    callback.succeed(value);
                },
                failure -> {
                    askedNanos.remove(store);
                    healthOf(store).failed(failure);
                    callback.fail(failure);
                }));
    }

    /** Returns why a shard's database is down, or null if it is up. */
    @Nullable
    TaoException of(int shard) {
        Store store = databases.storeOf(shard);
        TaoException failure = healthOf(store).failure();
        Long asked = askedNanos.get(store);
        boolean silent = asked != null && loop.nanoTime() - asked > timings.nanos(Timing.SERVER_SILENCE);
        return failure == null && silent ? TaoException.unavailable(store.name() + " does not answer") : failure;
    }

    private DatabaseHealth healthOf(Store store) {
        return requireNonNull(health.get(store));
    }
}
