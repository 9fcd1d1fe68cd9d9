package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.RoleCounters;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.cache.Upstream;
import dev.tao.node.commit.WriteValidator;
import dev.tao.node.job.JobContext;
import dev.tao.node.job.JobRunner;
import dev.tao.node.move.MoveParts;
import dev.tao.node.move.ShardMover;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.CachedRead;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.StampLimit;
import dev.tao.node.role.Subscriber;
import dev.tao.node.role.Subscribers;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commits writes, answers followers' misses from its own cache, and pushes every log entry to its subscribers. */
public final class Leader implements LeaderRole {
    private static final int QUERIES_IN_FLIGHT_MAX = 16;
    private static final long VOUCHED_AGE_NANOS_MAX = TimeUnit.MILLISECONDS.toNanos(600);
    private static final long HANDOVER_NANOS_MAX = TimeUnit.SECONDS.toNanos(2);
    private static final long HANDOVER_POLL_MS = 10;
    private static final long OWNERS_POLL_MS = 200;
    private static final long PEER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final LeaderParts parts;
    private final Upstream stores;
    private final OutboxRelay inverses;
    private final JobRunner jobs;
    private final Map<Store, Committer> committers = new LinkedHashMap<>();
    private final Map<Store, LeaseManager> leaseManagers = new LinkedHashMap<>();
    private final Subscribers subscribers;
    private final ShardMover mover;
    private final AddressCheck addressCheck;
    private final Set<Store> awaitingAddress = new HashSet<>();
    private final StampLimit stampLimit;
    private volatile boolean leaving;
    private OptionalLong lastAskedNanos = OptionalLong.empty();

    public Leader(Node self, Databases databases, long cacheBytes, Loop loop, RandomGenerator random, Dialer dialer) {
        stores = new StoreUpstream(databases, loop);
        addressCheck = new AddressCheck(self, loop, dialer);
        subscribers = new Subscribers(databases.cluster().shardCount());
        var alarm = new RepairTrigger(loop, this::route);
        // The cache may have applied a takeover before this leader knew that it had won.
        var leadership = new LedShards(this::noticeJobs);
        var cache = new GraphCache(
                databases.cluster(),
                cacheBytes,
                new FairUpstream(stores, databases, loop, QUERIES_IN_FLIGHT_MAX),
                loop,
                new GraphCache.Listener() {
                    @Override
                    public boolean keepsFresh(int shard) {
                        return leadership.leads(shard);
                    }

                    @Override
                    public void onApplied(LogEntry entry) {
                        leadership.notice(entry);
                        noticeJobs(entry);
                        subscribers.push(entry);
                    }

                    /** History may have been lost, so the shard needs a new epoch before it takes another write. */
                    @Override
                    public void onDropped(int shard) {
                        leadership.resign(shard);
                    }

                    @Override
                    public void onHistoryLost() {
                        alarm.raise();
                    }
                });
        parts = new LeaderParts(
                self,
                databases,
                loop,
                random,
                cache,
                leadership,
                new LeaderLinks(databases.cluster().shardCount(), dialer, entry -> {}, leader -> {}),
                new SchemaManager(databases, loop),
                new RoleCounters(),
                databases.stores().stream()
                        .collect(Collectors.toMap(
                                store -> store, store -> new DatabaseClock(databases.highestStamp(), loop))));
        stampLimit = new StampLimit(databases, parts.clockOf(databases.catalog())::nowMicros, loop);
        inverses = new OutboxRelay(parts, alarm, this::committerOf, this::route);
        jobs = new JobRunner(
                new JobContext(databases, loop, parts.schemas(), this::route),
                shard -> !leaving && leadership.leads(shard));
        for (Store store : databases.stores()) {
            var health = new DatabaseHealth(store.name(), loop);
            var committer = new Committer(store, parts, inverses, health);
            committers.put(store, committer);
            leaseManagers.put(store, new LeaseManager(store, parts, committer, health));
        }
        mover = new ShardMover(
                new MoveParts(databases, loop, random, parts.counters(), alarm), this::isFirstIn, this::isActive);
    }

    /** A stand-in claims nothing until {@link #standIn}. */
    @Override
    public void start() {
        jobs.start();
        mover.start();
        for (Store store : parts.databases().stores()) {
            if (parts.self().role() == Node.Role.LEADER) {
                standIn(store);
            }
            new OutboxPoller(store, parts, inverses).start();
            new LogTrimmer(store, parts).start();
            if (parts.self().role() == Node.Role.STAND_IN) {
                watchOwners(store);
                learnTime(store);
            }
        }
    }

    /** A stand-in may first be needed long from now, and could not then tell which of two clocks had jumped meanwhile. */
    private void learnTime(Store store) {
        parts.loop()
                .when(
                        store.readState(),
                        databaseState -> parts.clockOf(store).onReading(databaseState.clockMicros()),
                        failure -> parts.loop().schedule(OWNERS_POLL_MS, () -> learnTime(store)));
    }

    /** Offers to lead a database's shards. */
    public void standIn(Store store) {
        if (awaitingAddress.add(store)) {
            addressCheck.whenPassed(() -> {
                awaitingAddress.remove(store);
                requireNonNull(leaseManagers.get(store)).start();
            });
        }
    }

    /** Gives up its leases, and serves on until others have taken its shards and its queues are empty. */
    @Override
    public void leave(Runnable then) {
        leaving = true;
        long deadline = parts.loop().nanoTime() + HANDOVER_NANOS_MAX;
        var leases = new Countdown<Boolean>(leaseManagers.size(), given -> awaitHandover(deadline, then));
        leaseManagers.values().forEach(leaseManager -> leaseManager.leave(() -> leases.count(true)));
    }

    @Override
    public boolean isReady() {
        return !leaving && leaseManagers.values().stream().allMatch(LeaseManager::hasJoined);
    }

    @Override
    public @Nullable TaoException outageOf(int shard) {
        return committerOf(shard).health().failure();
    }

    /** While it is leaving it vouches for nothing, which has the followers look for its successor. */
    @Override
    public Watermarks watermarks() {
        var vouched = new BitSet();
        long now = parts.loop().nanoTime();
        long oldest = 0;
        for (int shard : leaving ? Set.<Integer>of() : parts.leadership().shards()) {
            long age = parts.cache().ageNanos(shard, now);
            if (age <= VOUCHED_AGE_NANOS_MAX) {
                vouched.set(shard);
                oldest = Math.max(oldest, age);
            }
        }
        lastAskedNanos = OptionalLong.of(now);
        return new Watermarks(List.of(new Watermarks.Watermark(vouched, oldest)));
    }

    @Override
    public void reportCommitsTo(IntConsumer listener) {
        committers.values().forEach(committer -> committer.reportTo(listener));
    }

    @Override
    public long id() {
        return parts.self().id();
    }

    @Override
    public Stream<NodeProblem> problems() {
        return Stream.concat(
                addressCheck.problem().stream(),
                leaseManagers.keySet().stream()
                        .filter(store ->
                                requireNonNull(leaseManagers.get(store)).isRunning())
                        .flatMap(store -> requireNonNull(committers.get(store)).problems()));
    }

    @Override
    public Stream<Node> knownNodes() {
        return Stream.concat(
                Stream.of(parts.self()),
                parts.databases().nodesIn(parts.databases().catalog()).stream());
    }

    @Override
    public GraphCache cache() {
        return parts.cache();
    }

    @Override
    public Map<Stat, Long> counters() {
        return parts.counters().sums(Stat.WRITES, Stat.COMMITS);
    }

    @Override
    public void apply(WriteRequest call, Callback<WriteResult> callback) {
        parts.schemas()
                .withKnownTypes(
                        () -> {
                            WriteValidator.check(call.change(), parts.cluster().current());
                            submitUnlessAltered(call, callback);
                        },
                        callback::fail);
    }

    private void submitUnlessAltered(WriteRequest call, Callback<WriteResult> callback) {

        // A job's stamps are the cluster's own, even if a restore has since lost the shard that had them.
        long after = call.change() instanceof Write.ByNode ? 0 : call.after();
        // Also when that cannot be checked: a client then drops its own stamp, and so writes to the databases that are
        // up go on.
        Runnable refuse = () -> callback.succeed(new WriteResult(Outcome.FUTURE_TICKET, null, null, 0));
        stampLimit.find(
                after,
                Callback.of(
                        limit -> {
                            if (after <= limit) {
                                committerOf(parts.cluster()
                                                .shardOf(call.change().routedBy()))
                                        .submit(call, callback);
                            } else {
                                refuse.run();
                            }
                        },
                        unchecked -> refuse.run()));
    }

    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        new CachedRead(
                        this,
                        parts.cluster().shardOf(query.routedBy()),
                        query,
                        parts.loop().nanoTime(),
                        callback)
                .give();
    }

    @Override
    public void follow(PeerCall.Subscribe call, Subscriber subscriber, Callback<SubscribeResponse> callback) {
        subscribers.add(call.shard(), subscriber);
        stores.follow(call.shard(), call.afterStamp(), callback.after(page -> {
            if (parts.leadership().leads(call.shard())) {
                parts.cache().passOn(call.shard(), page, callback);
            } else {
                callback.succeed(page);
            }
        }));
    }

    /** Makes a write of this leader's own, on whichever leader has its shard. */
    private void route(WriteRequest call, Callback<WriteResult> callback) {
        int shard = parts.cluster().shardOf(call.change().routedBy());
        if (parts.leadership().leads(shard)) {
            apply(call, callback);
        } else {
            parts.links()
                    .send(shard, new PeerCall.Commit(call), parts.loop().nanoTime() + PEER_TIMEOUT_NANOS, callback);
        }
    }

    private void noticeJobs(LogEntry entry) {
        jobs.notice(entry);
    }

    /** Another follower may stand in for another database, and inverses must find it. */
    private void watchOwners(Store store) {
        Runnable again = () -> parts.loop().schedule(OWNERS_POLL_MS, () -> watchOwners(store));
        if (!parts.leadership().leadsAny() || parts.leadership().leadsAnyOf(store, parts.databases())) {
            again.run();
            return;
        }
        parts.loop()
                .when(
                        parts.databases().readState(store),
                        databaseState -> {
                            parts.links().learn(databaseState);
                            again.run();
                        },
                        failure -> again.run());
    }

    private void awaitHandover(long deadline, Runnable then) {
        long now = parts.loop().nanoTime();
        // With no follower, nobody is waiting for a successor.
        boolean inDemand = lastAskedNanos.isPresent() && now - lastAskedNanos.getAsLong() < VOUCHED_AGE_NANOS_MAX;
        boolean done = !(inDemand && parts.leadership().leadsAny())
                && committers.values().stream().allMatch(Committer::isIdle);
        if (done || now - deadline >= 0) {
            then.run();
        } else {
            parts.loop().schedule(HANDOVER_POLL_MS, () -> awaitHandover(deadline, then));
        }
    }

    /** Whether a database's housekeeping falls to this leader: it is the first there, or nobody is. */
    private boolean isFirstIn(Store store) {
        List<Long> candidates = ShardAssignment.candidates(parts.databases().nodesIn(store));
        return candidates.isEmpty() || candidates.get(0) == parts.self().id();
    }

    private boolean isActive() {
        return !leaving && leaseManagers.values().stream().anyMatch(LeaseManager::isRunning);
    }

    private Committer committerOf(int shard) {
        return requireNonNull(committers.get(parts.databases().storeOf(shard)));
    }
}
