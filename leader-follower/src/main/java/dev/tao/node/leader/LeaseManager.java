package dev.tao.node.leader;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.counters.RoleCounters;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseClock;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.role.Lifecycle;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.StatementFailure;
import dev.tao.sql.Store;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's rounds on one database. Each round renews the {@link Lease}, reads the database's state, which keeps the
 * cache fresh, and takes over the shards of this leader's share that it lacks.
 *
 * <p>A lease only decides who tries. Say that leader A freezes with a write in its queue, and its heartbeat lapses. B
 * sees that and takes A's shard, by writing its own id and a new epoch to the shard's row. A wakes, still believes
 * that it leads, and commits. The commit first locks the shard's row, finds B there and writes nothing. So a shard is
 * only ever taken, never handed over, and its old leader serves it until the fence stops it.
 */
final class LeaseManager {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseManager.class);

    private final Node self;
    private final Store store;
    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final GraphCache cache;
    private final LedShards ledShards;
    private final LeaderLinks links;
    private final DatabaseClock clock;
    private final ShardClaimer claimer;
    private final Committer committer;
    private final DatabaseHealth health;
    private final Lease lease;
    private final FailureDetector failureDetector;
    private final Periodic rounds;

    /** Ready once a whole round has ended, or the database was found to be down. */
    private final Lifecycle lifecycle = new Lifecycle();

    LeaseManager(
            Node self,
            Store store,
            Databases databases,
            Loop loop,
            Timings timings,
            GraphCache cache,
            LedShards ledShards,
            LeaderLinks links,
            DatabaseClock clock,
            ShardClaimer claimer,
            Committer committer,
            RoleCounters counters) {
        this.self = self;
        this.store = store;
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        this.cache = cache;
        this.ledShards = ledShards;
        this.links = links;
        this.clock = clock;
        this.claimer = claimer;
        this.committer = committer;
        this.health = committer.health();
        this.lease = new Lease(self, store, loop);
        this.failureDetector = new FailureDetector(store.name(), loop, timings, counters);
        this.rounds = new Periodic(loop, this::runRound);
    }

    /** Starts the rounds, unless they are running. A stand-in's rounds stop by themselves once it is not needed. */
    void start() {
        if (!lifecycle.isLeaving()) {
            rounds.start();
        }
    }

    /** Gives up the lease. The rounds continue until other leaders have taken the shards. */
    void leave(Callback<Boolean> done) {
        lifecycle.markLeaving();
        if (rounds.isRunning()) {
            lease.release(done);
        } else {
            done.succeed(true);
        }
    }

    boolean isRunning() {
        return rounds.isRunning();
    }

    /** Safe on any thread. */
    boolean hasJoined() {
        return lifecycle.isReady();
    }

    Stream<NodeProblem> problems() {
        return isRunning() ? committer.problems() : Stream.empty();
    }

    private void runRound(Periodic.Round round) {
        committer.tick();
        // The two run side by side, so that a heartbeat that waits behind a long commit does not leave the cache stale.
        if (!lifecycle.isLeaving()) {
            lease.renew(this::onOutage);
        }
        cache.readState(
                databases,
                store,
                GraphCache.FreshnessSource.AS_READ,
                Callback.of(state -> onState(state, round), failure -> retry(failure, round)));
    }

    private void onState(DatabaseState state, Periodic.Round round) {
        clock.onReading(state.clockMicros());
        links.learn(state);
        resignLostShards(state);
        if (lifecycle.isLeaving()) {
            if (ledShards.leadsAnyIn(store)) {
                repeat(round);
            } else {
                round.stop();
            }
        } else if (lease.isHeld() && state.nodes().contains(self)) {
            health.succeeded();
            claimShare(state, round);
        } else {
            // The other leaders count this one only once they see its heartbeat, so it claims nothing until then.
            round.repeatAfter(timings.ms(health.failure() == null ? Timing.FAST_POLL : Timing.HEARTBEAT));
        }
    }

    private void resignLostShards(DatabaseState state) {
        Stream.concat(
                        state.shards().stream().filter(row -> row.owner() != self.id()),
                        state.others().stream()
                                .filter(row -> databases.storeOf(row.shard()).equals(store)))
                .forEach(row -> ledShards.resign(row.shard()));
    }

    private void claimShare(DatabaseState state, Periodic.Round round) {
        List<Node> alive = failureDetector.alive(state, health.isSettled());
        evictFromTheFuture(state, alive);
        List<Long> candidates = ShardAssignment.candidates(alive);
        if (self.role() == Node.Role.STAND_IN && !candidates.contains(self.id()) && !ledShards.leadsAnyIn(store)) {
            lease.release(Callback.of(released -> round.stop(), failure -> retry(failure, round)));
            return;
        }
        List<ShardRow> wanted = ShardAssignment.of(self.id(), candidates, state.shards()).stream()
                .filter(row -> !ledShards.leads(row.shard()) && (health.isSettled() || row.owner() == self.id()))
                .toList();
        claimer.claim(
                wanted, alive, Callback.of(taken -> onClaimed(taken, round), failure -> onClaimFailed(failure, round)));
    }

    /** A leader that died while the database's clock was ahead would seem alive again when the corrected clock came to its heartbeat. */
    private void evictFromTheFuture(DatabaseState state, List<Node> alive) {
        for (Heartbeat heartbeat : state.heartbeats()) {
            if (heartbeat.seenMicros() > state.clockMicros()
                    && heartbeat.node().role().commits()
                    && !alive.contains(heartbeat.node())) {
                loop.when(store.evict(heartbeat.node().id(), Node.LEASE), Callback.ignoring());
            }
        }
    }

    private void onClaimed(int taken, Periodic.Round round) {
        boolean standsIn = self.role() == Node.Role.STAND_IN;
        if (taken > 0 && (standsIn || !lifecycle.isStarting())) {
            LOG.info("{}: took over {} shards{}", store.name(), taken, standsIn ? ", as no leader is alive" : "");
        }
        repeat(round);
    }

    /** A refusal is not reported as an outage, because the next read of the state would seem to end it. */
    private void onClaimFailed(TaoException failure, Periodic.Round round) {
        if (StatementFailure.kindOf(failure) == StatementFailure.Kind.CONNECTION) {
            retry(failure, round);
        } else {
            committer.onRefusedTakeover(failure);
            repeat(round);
        }
    }

    private void repeat(Periodic.Round round) {
        lifecycle.markReady();
        round.repeatAfter(
                timings.ms(lifecycle.isLeaving() || claimer.hasSkipped() ? Timing.FAST_POLL : Timing.HEARTBEAT));
    }

    private void retry(TaoException failure, Periodic.Round round) {
        onOutage(failure);
        round.repeatAfter(timings.ms(Timing.HEARTBEAT));
    }

    private void onOutage(TaoException failure) {
        lifecycle.markReady();
        health.failed(failure);
    }
}
