package dev.tao.node.leader;

import dev.tao.node.cache.FairUpstream;
import dev.tao.node.cache.GraphCache;
import dev.tao.node.cache.StoreUpstream;
import dev.tao.node.cache.Upstream;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.counters.RoleCounters;
import dev.tao.node.expiry.ExpiryPoller;
import dev.tao.node.job.JobRunner;
import dev.tao.node.move.ShardMover;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.CachedRead;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Lifecycle;
import dev.tao.node.role.RepairTrigger;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.StampLimit;
import dev.tao.node.role.Subscriber;
import dev.tao.node.role.Subscribers;
import dev.tao.node.role.WriteRouter;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.node.transaction.Coordinator;
import dev.tao.node.transaction.IntentPoller;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.protocol.wire.Watermarks;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The leader's role. It commits writes, answers followers' misses from its own cache, and pushes every log entry to
 * its subscribers. This class assembles the parts; a write starts in {@link WriteIntake}.
 */
public final class Leader implements LeaderRole {

    private final Node self;
    private final Databases databases;
    private final List<Store> own;
    private final RoleLoop loop;
    private final Timings timings;
    private final Upstream stores;
    private final GraphCache cache;
    private final JobRunner jobs;
    private final ExpiryPoller expiry;
    private final LedShards ledShards;
    private final Subscribers subscribers;
    private final CommitterRegistry committers;
    private final WriteIntake writes;
    private final LeaderElection election;
    private final RoleCounters counters = new RoleCounters();
    private final Lifecycle lifecycle = new Lifecycle();

    /** Each of these starts one kind of background work. */
    private final List<Runnable> starters = new ArrayList<>();

    private OptionalLong lastPolledNanos = OptionalLong.empty();

    /** {@code own} are the databases whose shards it may lead. Those of the others are led on other loops of the process. */
    public Leader(
            LeaderProcess process,
            Databases databases,
            List<Store> own,
            long cacheBytes,
            RoleLoop loop,
            Timings timings,
            RandomGenerator random,
            Dialer dialer) {
        this.self = process.self();
        this.databases = databases;
        this.own = own;
        this.subscribers = process.subscribers();
        this.loop = loop;
        this.timings = timings;
        int shardCount = databases.cluster().shardCount();
        var links = new LeaderLinks(shardCount, dialer);
        var schemas = new SchemaManager(databases, loop);
        var firstClock = new DatabaseClock(databases.highestStamp(), loop);
        stores = new StoreUpstream(databases, loop);
        ledShards = new LedShards(databases, own);
        committers = new CommitterRegistry(databases);
        election = new LeaderElection(self, databases, lifecycle, new AddressCheck(self, loop, timings, dialer));
        WriteRouter router = (request, callback) -> {
            Leader sibling = process.leaderOf()
                    .apply(databases.cluster().shardOf(request.change().routedBy()));
            sibling.loop.runFor(loop, done -> sibling.writes.route(request, done), callback);
        };
        writes = new WriteIntake(
                databases.cluster(),
                schemas,
                new StampLimit(databases, firstClock::nowMicros, loop),
                ledShards,
                new Coordinator(
                        databases.cluster(), new CoordinatorHost(ledShards, committers), router, loop, timings, random),
                links,
                loop,
                timings);
        var repair = new RepairTrigger(loop, timings, router);
        jobs = new JobRunner(
                databases, loop, timings, schemas, router, shard -> !lifecycle.isLeaving() && ledShards.leads(shard));
        expiry = new ExpiryPoller(databases, ledShards::epochOf, router, loop, timings, counters);
        cache = new GraphCache(
                databases.cluster(),
                cacheBytes,
                new FairUpstream(stores, databases, loop, timings),
                loop,
                timings,
                new LeaderCacheListener(ledShards, jobs, expiry, subscribers, repair));
        var relay = new OutboxRelay(
                databases,
                loop,
                timings,
                counters,
                repair,
                router,
                entry -> committers.of(entry.shard()).onDelivered(entry));
        starters.add(jobs::start);
        starters.add(expiry::start);
        starters.add(new IntentPoller(databases, cache, router, ledShards::all, loop, timings)::start);
        starters.add(new ShardMover(databases, loop, timings, random, election, repair, counters)::start);

        for (Store store : databases.stores()) {
            var clock = store.equals(own.get(0)) ? firstClock : new DatabaseClock(databases.highestStamp(), loop);
            var health = new DatabaseHealth(store.name(), loop, timings);
            var planner = new CommitPlanner(self.id(), store, databases.cluster(), ledShards, cache, clock, random);
            var publisher = new CommitPublisher(store.name(), databases.cluster(), ledShards, cache, relay, counters);
            var committer =
                    new Committer(store, databases, loop, timings, ledShards, cache, planner, publisher, health);
            var claimer = new ShardClaimer(
                    self, store, databases.cluster(), loop, random, clock, ledShards, cache, jobs, counters);
            committers.add(store, committer);
            if (own.contains(store)) {
                expiry.add(store, clock);
                election.add(
                        store,
                        new LeaseManager(
                                self, store, databases, loop, timings, cache, ledShards, links, clock, claimer,
                                committer, counters));
                starters.add(new OutboxPoller(store, loop, timings, ledShards, relay, committer)::start);
                starters.add(new LogTrimmer(store, databases, loop, timings, ledShards, clock)::start);
            }
            if (self.role() == Node.Role.STAND_IN) {
                starters.add(new StandInPoller(store, databases, loop, timings, ledShards, links, clock)::start);
            }
        }
    }

    /** A stand-in claims nothing until {@link #standIn}. */
    @Override
    public void start() {
        loop.requireCurrent();
        if (self.role() == Node.Role.LEADER) {
            own.forEach(election::enter);
        }
        starters.forEach(Runnable::run);
    }

    /** Offers to lead the shards of a database that has no leader. */
    public void standIn(Store store) {
        loop.requireCurrent();
        election.enter(store);
    }

    /** Gives up its leases, and keeps serving until other leaders have taken its shards and its queues are empty. */
    @Override
    public void leave(Runnable then) {
        loop.requireCurrent();
        lifecycle.markLeaving();
        long deadline = loop.nanoTime() + timings.nanos(Timing.HANDOVER_MAX);
        election.withdraw(new Periodic(loop, round -> awaitHandover(round, deadline, then))::start);
    }

    @Override
    public boolean isReady() {
        return election.hasJoined();
    }

    /** Covers no shard once the leader is leaving, which makes the followers look for its successor. */
    @Override
    public Watermarks watermarks() {
        loop.requireCurrent();
        var covered = new BitSet();
        long now = loop.nanoTime();
        long oldest = 0;
        for (int shard : lifecycle.isLeaving() ? List.<Integer>of() : ledShards.all()) {
            long age = cache.ageNanos(shard, now);
            if (age <= timings.nanos(Timing.WATERMARK_AGE_MAX)) {
                covered.set(shard);
                oldest = Math.max(oldest, age);
            }
        }
        lastPolledNanos = OptionalLong.of(now);
        return new Watermarks(List.of(new Watermarks.Watermark(covered, oldest)));
    }

    @Override
    public void reportCommitsTo(IntConsumer listener) {
        committers.all().forEach(committer -> committer.reportTo(listener));
    }

    @Override
    public long id() {
        return self.id();
    }

    @Override
    public Stream<NodeProblem> problems() {
        loop.requireCurrent();
        return Stream.concat(election.problems(), jobs.problem().stream());
    }

    @Override
    public Stream<Node> knownNodes() {
        return Stream.concat(Stream.of(self), databases.nodesIn(databases.catalog()).stream());
    }

    @Override
    public GraphCache cache() {
        return cache;
    }

    @Override
    public Map<Stat, Long> counters() {
        Map<Stat, Long> sums = counters.sums(Stat.WRITES, Stat.COMMITS);
        sums.put(Stat.EXPIRY_LAG_MS, expiry.lagMs());
        return sums;
    }

    @Override
    public void apply(WriteRequest request, Callback<WriteResult> callback) {
        loop.requireCurrent();
        writes.accept(request, callback);
    }

    @Override
    public void answer(ClientCall.Query query, Callback<ReadResponse> callback) {
        loop.requireCurrent();
        int shard = databases.cluster().shardOf(query.routedBy());
        new CachedRead(cache, shard, query, loop.nanoTime(), callback)
                .start(committers.of(shard).health().failure());
    }

    @Override
    public void subscribe(PeerCall.Subscribe call, Subscriber subscriber, Callback<SubscribeResponse> callback) {
        loop.requireCurrent();
        subscribers.add(call.shard(), subscriber);
        stores.subscribe(call.shard(), call.afterStamp(), callback.after(page -> {
            if (ledShards.leads(call.shard())) {
                cache.passOn(call.shard(), page, callback);
            } else {
                callback.succeed(page);
            }
        }));
    }

    private record CoordinatorHost(LedShards ledShards, CommitterRegistry committers) implements Coordinator.Host {
        @Override
        public boolean commitsTogether(int shard, int other) {
            return ledShards.leadsTogether(shard, other);
        }

        @Override
        public @Nullable Long epochOf(int shard) {
            return ledShards.epochOf(shard);
        }

        @Override
        public void submit(ParsedWrite write, Callback<WriteResult> callback) {
            committers.of(write.shard()).submit(write, callback);
        }
    }

    private void awaitHandover(Periodic.Round round, long deadline, Runnable then) {
        long now = loop.nanoTime();
        // Without a follower, nobody is waiting for a successor.
        boolean hasFollowers = lastPolledNanos.isPresent()
                && now - lastPolledNanos.getAsLong() < timings.nanos(Timing.WATERMARK_AGE_MAX);
        boolean done =
                !(hasFollowers && ledShards.leadsAny()) && committers.all().allMatch(Committer::isIdle);
        if (done || now - deadline >= 0) {
            round.stop();
            then.run();
        } else {
            round.repeatAfter(timings.ms(Timing.HANDOVER_POLL));
        }
    }
}
