package dev.tao.node.follower;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Stamped;
import dev.tao.protocol.write.WriteResult;
import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.Locator;
import dev.tao.node.role.CachedAnswer;
import dev.tao.node.role.Role;
import dev.tao.schema.TaoException;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import dev.tao.sql.Survey;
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
    private final Locator locator;
    private final Consumer<Store> onLeaderless;
    private final Map<Store, Lookout> lookouts = new LinkedHashMap<>();
    private final Set<Integer> chased = new HashSet<>();

    PrimaryRegion(FollowerParts parts, Consumer<Store> onLeaderless) {
        this.parts = parts;
        this.locator = new Locator(parts.databases(), parts.loop());
        this.onLeaderless = onLeaderless;
        parts.databases()
                .stores()
                .forEach(store -> lookouts.put(store, new Lookout(store, parts, survey -> onSurvey(store, survey))));
    }

    @Override
    public void round() {
        lookouts.values().forEach(lookout -> lookout.lookUnless(parts.subscriptions()::isVouchedFor));
        if (lookouts.values().stream().anyMatch(lookout -> lookout.health().failure() != null)) {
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
    public void beforeReply(WriteResult result, Callback<Boolean> then) {
        reachAll(result.stamps(parts.cluster()).entrySet().iterator(), then);
    }

    @Override
    public void answer(Role follower, Call.Query query, Callback<Stamped> callback) {
        new CachedAnswer(
                        follower,
                        parts.cluster().shardOf(query.routedBy()),
                        query,
                        parts.loop().nanoTime(),
                        callback)
                .give();
    }

    /** Keeps looking through a move's cutover, rather than once for each of a writer's ever rarer retries. */
    private void chase(int shard, int chasesLeft) {
        Node known = parts.links().leaderOf(shard);
        boolean found = parts.databases()
                .whereabouts(shard)
                .holder()
                .filter(copy ->
                        copy.custody().serves() && known != null && copy.row().owner() == known.id())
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

    private void onSurvey(Store store, Survey survey) {
        Databases databases = parts.databases();
        if (parts.links().learn(survey)) {
            parts.subscriptions().askLeaders();
        }
        if (databases.shardsOf(store).count() > survey.shards().size()) {
            databases.refresh();
        }
        boolean leaderless =
                survey.nodes().stream().noneMatch(node -> node.role().commits());
        if (leaderless && requireNonNull(lookouts.get(store)).health().isSettled()) {
            onLeaderless.accept(store);
        }
    }

    private Lookout lookoutOf(int shard) {
        return requireNonNull(lookouts.get(parts.databases().storeOf(shard)));
    }
}
