package dev.tao.node.region;

import dev.tao.node.role.DatabaseHealth;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Watches one database from a region of replicas: its replica for new entries, and its primary for leaders and for the lag. */
final class ReplicaPoller {
    private static final long REPLICA_ROUND_MS = 50;
    private static final long PRIMARY_ROUND_MS = 200;

    /** A network that has gone silent fails a query only after seconds, and callers need not wait that long each. */
    private static final long SILENCE_NANOS_MAX = TimeUnit.SECONDS.toNanos(2);

    /** One of the two servers, and whether it answers. */
    private final class Server {
        final Store store;
        final DatabaseHealth health;
        boolean running;
        OptionalLong askedNanos = OptionalLong.empty();

        Server(Store store) {
            this.store = store;
            this.health = new DatabaseHealth(store.name(), loop);
        }

        @Nullable
        TaoException outage() {
            boolean silent = askedNanos.isPresent() && loop.nanoTime() - askedNanos.getAsLong() > SILENCE_NANOS_MAX;
            return health.failure() == null && silent
                    ? TaoException.unavailable(store.name() + " does not answer")
                    : health.failure();
        }

        /** Surveys it again and again while that is wanted, each time a period after the last began. */
        void watch(long periodMs, BiConsumer<Long, Callback<DatabaseState>> databaseState) {
            running = isWanted.getAsBoolean();
            if (!running) {
                return;
            }
            long beganNanos = loop.nanoTime();
            askedNanos = OptionalLong.of(beganNanos);
            LongConsumer again = pauseMs -> {
                askedNanos = OptionalLong.empty();
                loop.schedule(pauseMs, () -> watch(periodMs, databaseState));
            };
            databaseState.accept(
                    beganNanos,
                    Callback.of(
                            found -> {
                                health.succeeded();
                                again.accept(Math.max(
                                        1, periodMs - TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos)));
                            },
                            failure -> {
                                health.failed(failure);
                                again.accept(PRIMARY_ROUND_MS);
                            }));
        }
    }

    private final int database;
    private final RegionParts parts;
    private final Loop loop;
    private final BooleanSupplier isWanted;
    private final Server primary;
    private final Server replica;
    private @Nullable DatabaseState replicated;

    ReplicaPoller(int database, RegionParts parts, BooleanSupplier isWanted) {
        this.database = database;
        this.parts = parts;
        this.loop = parts.loop();
        this.isWanted = isWanted;
        this.primary = new Server(parts.primaries().stores().get(database));
        this.replica = new Server(parts.replicas().stores().get(database));
    }

    /** Starts whichever of its rounds is not running. */
    void wake() {
        if (!primary.running) {
            primary.watch(PRIMARY_ROUND_MS, this::pollPrimary);
        }
        if (!replica.running) {
            replica.watch(REPLICA_ROUND_MS, (beganNanos, end) -> pollReplica(end));
        }
    }

    @Nullable
    TaoException primaryOutage() {
        return primary.outage();
    }

    @Nullable
    TaoException replicaOutage() {
        return replica.outage();
    }

    private void pollPrimary(long beganNanos, Callback<DatabaseState> end) {
        DatabaseState replicaBefore = replicated;
        loop.when(parts.primaries().readState(primary.store), end.after(databaseState -> {
            if (parts.links().learn(databaseState)) {
                // Now, or the first write would pay a crossing for the handshake.
                parts.links().leaders().forEach(parts.links()::linkTo);
            }
            parts.lag().onPrimary(database, databaseState, beganNanos, replicaBefore);
            end.succeed(databaseState);
        }));
    }

    private void pollReplica(Callback<DatabaseState> end) {
        parts.cache()
                .readState(
                        parts.replicas(),
                        replica.store,
                        (row, beganNanos) -> parts.lag().asOfNanos(row.shard(), row.position()),
                        end.after(databaseState -> {
                            replicated = databaseState;
                            parts.lag().onReplica(database, databaseState);
                            end.succeed(databaseState);
                        }));
    }
}
