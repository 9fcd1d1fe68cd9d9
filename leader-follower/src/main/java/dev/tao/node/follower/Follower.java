package dev.tao.node.follower;

import static java.util.Objects.requireNonNull;

import dev.tao.client.async.Callback;
import dev.tao.client.async.Loop;
import dev.tao.client.wire.Call;
import dev.tao.client.wire.Dialer;
import dev.tao.client.wire.Roster;
import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Role;
import dev.tao.schema.Cluster;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.WriteResult;
import dev.tao.sql.Databases;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import dev.tao.sql.Survey;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Serves clients from its cache, and sends their misses and writes to each shard's leader. */
public final class Follower implements Role {
    private static final long ROUND_MS = 200;
    private static final long FIRST_ROUNDS_MS = 25;
    private static final long LEADER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(15);
    private static final int FILLS_IN_FLIGHT_MAX = 128;

    private final Databases databases;
    private final Loop loop;
    private final LeaderLinks links;
    private final Subscriptions subscriptions;
    private final GraphCache cache;
    private final Membership membership;
    private final Consumer<Store> onLeaderless;
    private final Map<Store, Lookout> lookouts = new LinkedHashMap<>();
    private volatile boolean ready;
    private volatile boolean leaving;

    /** {@code onLeaderless} hears, again and again, of a database that has no live leader. */
    public Follower(
            Node self, Databases databases, long cacheBytes, Loop loop, Dialer dialer, Consumer<Store> onLeaderless) {
        Cluster cluster = databases.cluster();
        this.databases = databases;
        this.loop = loop;
        this.onLeaderless = onLeaderless;
        this.links = new LeaderLinks(cluster.shardCount(), dialer, entry -> cache().offer(entry), this::onLinkClosed);
        this.subscriptions = new Subscriptions(cluster.shardCount(), links, this::cache, loop);
        var upstream = new LeaderUpstream(cluster, links, subscriptions, new StoreUpstream(databases, loop), loop);
        this.cache = new GraphCache(
                cluster,
                cacheBytes,
                new FairUpstream(upstream, databases, loop, FILLS_IN_FLIGHT_MAX),
                loop,
                GraphCache.Listener.NONE);
        this.membership = new Membership(self, databases.catalog(), loop);
        databases
                .stores()
                .forEach(store -> lookouts.put(
                        store, new Lookout(store, databases, cache, loop, survey -> onSurvey(store, survey))));
    }

    @Override
    public void start() {
        membership.round();
        round();
    }

    /** It goes on serving, while clients notice that it is no longer ready and turn to others. */
    @Override
    public void leave(Runnable then) {
        leaving = true;
        membership.leave(then);
    }

    @Override
    public boolean isReady() {
        return ready && !leaving;
    }

    @Override
    public GraphCache cache() {
        return cache;
    }

    /** Safe on any thread. */
    public Roster roster() {
        return membership.roster(databases.cluster().schema().version());
    }

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return lookoutOf(shard).health().failure();
    }

    /** Replies only once its own cache has the write and its inverse, so that the writer's next read here sees them. */
    @Override
    public void apply(Call.Apply call, Callback<WriteResult> callback) {
        Cluster cluster = databases.cluster();
        int shard = cluster.shardOf(call.change().key().id());
        if (subscriptions.isSilent(shard)) {
            // Refused at once, so that the client can try another follower rather than wait out a dead link.
            lookoutOf(shard).look();
            callback.fail(TaoException.unavailable("this follower cannot reach the leader of shard " + shard));
            return;
        }
        links.send(
                shard,
                new Call.Commit(call),
                loop.nanoTime() + LEADER_TIMEOUT_NANOS,
                Callback.of(
                        result -> {
                            Callback<Boolean> reply = Callback.of(
                                    reached -> callback.succeed(result),
                                    failure -> callback.fail(new TaoException(
                                            ErrorCode.OUTCOME_UNKNOWN,
                                            "the follower could not catch up with the write: "
                                                    + failure.getMessage())));
                            reachAll(result.stamps(cluster).entrySet().iterator(), reply);
                        },
                        failure -> {
                            // Most likely the shard has a new leader, which the retry should find known.
                            if (failure.code() == ErrorCode.UNAVAILABLE) {
                                lookoutOf(shard).look();
                            }
                            callback.fail(failure);
                        }));
    }

    private void reachAll(Iterator<Map.Entry<Integer, Long>> stamps, Callback<Boolean> then) {
        Map.Entry<Integer, Long> next = stamps.next();
        cache.reachIfInUse(
                next.getKey(),
                next.getValue(),
                stamps.hasNext() ? then.after(reached -> reachAll(stamps, then)) : then);
    }

    private void round() {
        subscriptions.askLeaders(this::checkReady);
        lookouts.values().forEach(lookout -> lookout.lookUnless(subscriptions::isVouchedFor));
        loop.schedule(ready ? ROUND_MS : FIRST_ROUNDS_MS, this::round);
    }

    private void onSurvey(Store store, Survey survey) {
        if (links.learn(survey)) {
            subscriptions.askLeaders(this::checkReady);
        }
        boolean leaderless = survey.nodes().stream().allMatch(node -> node.role() == Node.Role.FOLLOWER);
        if (leaderless
                && !leaving
                && requireNonNull(lookouts.get(store)).health().isSettled()) {
            onLeaderless.accept(store);
        }
    }

    private void onLinkClosed(Node leader) {
        subscriptions.onSilent(leader);
    }

    private void checkReady() {
        ready = ready
                || (membership.isAnnounced()
                        && IntStream.range(0, databases.cluster().shardCount()).allMatch(subscriptions::isVouchedFor));
    }

    private Lookout lookoutOf(int shard) {
        return requireNonNull(lookouts.get(databases.storeOf(shard)));
    }
}
