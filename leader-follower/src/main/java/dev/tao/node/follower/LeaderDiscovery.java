package dev.tao.node.follower;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.protocol.async.Callback;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * A follower's own look at one database, taken only while some shard there has no leader that vouches for it. It finds
 * the new leader, keeps the cache fresh meanwhile, and notices when no leader is left.
 */
final class LeaderDiscovery {
    private static final long PAUSE_MS = 20;

    private final Store store;

    private final DatabaseHealth health;
    private final FollowerParts parts;
    private final Consumer<DatabaseState> onDatabaseState;
    private boolean busy;
    private boolean wantedAgain;

    LeaderDiscovery(Store store, FollowerParts parts, Consumer<DatabaseState> onDatabaseState) {
        this.store = store;
        this.parts = parts;
        this.health = new DatabaseHealth(store.name(), parts.loop());
        this.onDatabaseState = onDatabaseState;
    }

    DatabaseHealth health() {
        return health;
    }

    void lookUnless(IntPredicate vouchedFor) {
        if (!busy
                && (health.failure() != null
                        || !parts.databases().shardsOf(store).allMatch(vouchedFor))) {
            look();
        }
    }

    /** Looks now, or right after the look under way. */
    void look() {
        wantedAgain = busy;
        if (busy) {
            return;
        }
        busy = true;
        parts.cache()
                .readState(
                        parts.databases(),
                        store,
                        GraphCache.FreshnessSource.AS_READ,
                        Callback.of(
                                databaseState -> {
                                    health.succeeded();
                                    onDatabaseState.accept(databaseState);
                                    rest();
                                },
                                failure -> {
                                    health.failed(failure);
                                    rest();
                                }));
    }

    private void rest() {
        parts.loop().schedule(PAUSE_MS, () -> {
            busy = false;
            if (wantedAgain) {
                look();
            }
        });
    }
}
