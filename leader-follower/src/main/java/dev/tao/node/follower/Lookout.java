package dev.tao.node.follower;

import dev.tao.protocol.async.Callback;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.role.Health;
import dev.tao.sql.Store;
import dev.tao.sql.Survey;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * A follower's own look at one database, taken only while some shard there has no leader that vouches for it. It finds
 * the new leader, keeps the cache fresh meanwhile, and notices when no leader is left.
 */
final class Lookout {
    private static final long PAUSE_MS = 20;

    private final Store store;

    private final Health health;
    private final FollowerParts parts;
    private final Consumer<Survey> onSurvey;
    private boolean busy;
    private boolean wantedAgain;

    Lookout(Store store, FollowerParts parts, Consumer<Survey> onSurvey) {
        this.store = store;
        this.parts = parts;
        this.health = new Health(store.name(), parts.loop());
        this.onSurvey = onSurvey;
    }

    Health health() {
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
                .survey(
                        parts.databases(),
                        store,
                        GraphCache.Dating.AS_READ,
                        Callback.of(
                                survey -> {
                                    health.succeeded();
                                    onSurvey.accept(survey);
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
