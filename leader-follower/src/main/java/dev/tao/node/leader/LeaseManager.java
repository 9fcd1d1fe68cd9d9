package dev.tao.node.leader;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.Takeover;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Node;
import dev.tao.sql.ShardRow;
import dev.tao.sql.StatementFailure;
import dev.tao.sql.Store;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's periodic work on one database: its heartbeat, which is its lease; the survey that keeps its cache fresh;
 * and taking over its share of the shards. A shard is only ever taken, never given: its old leader serves it up to the
 * moment that the fence says otherwise.
 */
final class LeaseManager {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseManager.class);
    private static final long ROUND_MS = 200;
    private static final long HURRIED_ROUND_MS = 25;

    private final Store store;
    private final LeaderParts parts;
    private final Committer committer;
    private final DatabaseHealth health;
    private final FailureDetector leases;
    private volatile boolean joined;
    private boolean running;
    private boolean sendingHeartbeat;
    private boolean leased;
    private boolean skippedSome;
    private boolean leaving;

    LeaseManager(Store store, LeaderParts parts, Committer committer, DatabaseHealth health) {
        this.store = store;
        this.parts = parts;
        this.committer = committer;
        this.health = health;
        this.leases = new FailureDetector(store.name(), parts.loop());
    }

    /** Starts its rounds, unless they are running. A stand-in's rounds end by themselves once it is not needed. */
    void start() {
        if (!running && !leaving) {
            running = true;
            round();
        }
    }

    /** Gives up the lease. The rounds go on, to see the shards taken. */
    void leave(Runnable then) {
        leaving = true;
        if (running) {
            parts.loop().when(store.leave(parts.self().id()), left -> then.run(), leftToExpire -> then.run());
        } else {
            then.run();
        }
    }

    boolean isRunning() {
        return running;
    }

    /** Whether it has once been through a whole round, or found its database down. Safe on any thread. */
    boolean hasJoined() {
        return joined;
    }

    private void round() {
        committer.tick();
        Callback<Boolean> end = Callback.of(
                goOn -> {
                    joined = true;
                    running = goOn;
                    if (goOn) {
                        parts.loop().schedule(leaving || skippedSome ? HURRIED_ROUND_MS : ROUND_MS, this::round);
                    }
                },
                failure -> {
                    joined = true;
                    health.failed(failure);
                    parts.loop().schedule(ROUND_MS, this::round);
                });
        // Side by side, so that a heartbeat that waits behind a long commit does not leave the cache stale.
        if (!leaving && !sendingHeartbeat) {
            sendingHeartbeat = true;
            parts.loop()
                    .when(
                            store.heartbeat(parts.self()),
                            heartbeat -> {
                                sendingHeartbeat = false;
                                leased = true;
                            },
                            failure -> {
                                sendingHeartbeat = false;
                                leased = false;
                                joined = true;
                                health.failed(failure);
                            });
        }
        parts.cache()
                .readState(
                        parts.databases(),
                        store,
                        GraphCache.FreshnessSource.AS_READ,
                        end.after(databaseState -> onDatabaseState(databaseState, end)));
    }

    private void onDatabaseState(DatabaseState databaseState, Callback<Boolean> end) {
        long self = parts.self().id();
        parts.clockOf(store).onReading(databaseState.clockMicros());
        parts.links().learn(databaseState);
        databaseState.shards().stream()
                .filter(row -> row.owner() != self)
                .forEach(row -> parts.leadership().resign(row.shard()));
        databaseState.others().stream()
                .filter(row -> parts.databases().storeOf(row.shard()).equals(store))
                .forEach(row -> parts.leadership().resign(row.shard()));
        if (leaving) {
            end.succeed(parts.leadership().leadsAnyOf(store, parts.databases()));
            return;
        }
        if (!leased || !databaseState.nodes().contains(parts.self())) {
            // Others do not count on it until they see its heartbeat, so it claims nothing until then.
            parts.loop().schedule(health.failure() == null ? HURRIED_ROUND_MS : ROUND_MS, this::round);
            return;
        }
        health.succeeded();
        List<Node> alive = leases.alive(databaseState, health.isSettled());
        List<Long> candidates = ShardAssignment.candidates(alive);
        if (parts.self().role() == Node.Role.STAND_IN
                && !candidates.contains(self)
                && !parts.leadership().leadsAnyOf(store, parts.databases())) {
            leased = false;
            parts.loop().when(store.leave(self), end.after(left -> end.succeed(false)));
            return;
        }
        List<ShardRow> wanted = ShardAssignment.of(self, candidates, databaseState.shards()).stream()
                .filter(row -> !parts.leadership().leads(row.shard()) && (health.isSettled() || row.owner() == self))
                .toList();
        if (wanted.isEmpty()) {
            skippedSome = false;
            end.succeed(true);
        } else {
            // A dead leader's locks may linger and must not hold up the rest. A live one's are held most of the time,
            // and one that is leaving looks dead, so what was skipped is waited for next.
            takeOver(
                    wanted,
                    !skippedSome
                            && wanted.stream()
                                    .anyMatch(row -> row.owner() != ShardRow.NO_OWNER
                                            && alive.stream().noneMatch(node -> node.id() == row.owner())),
                    end);
        }
    }

    private void takeOver(List<ShardRow> wanted, boolean skipLocked, Callback<Boolean> end) {
        Map<Integer, Long> owners = wanted.stream().collect(Collectors.toMap(ShardRow::shard, ShardRow::owner));
        var takeover = new Takeover(
                parts.cluster().shardCount(),
                parts.self().id(),
                parts.random().nextLong(),
                owners,
                parts.clockOf(store).forCommit());
        long startedNanos = parts.loop().nanoTime();
        skippedSome = false;
        parts.loop()
                .when(
                        store.transact(owners.keySet(), skipLocked, takeover),
                        entries -> {
                            skippedSome = skipLocked && entries.size() < wanted.size();
                            onTakenOver(entries, startedNanos);
                            end.succeed(true);
                        },
                        failure -> onTakeoverFailed(failure, end));
    }

    private void onTakenOver(List<LogEntry> entries, long startedNanos) {
        for (LogEntry entry : entries) {
            parts.counters().add(Stat.TAKEOVERS, entry.previous().equals(Position.START) ? 0 : 1);
            parts.cache().startAt(entry);
            parts.cache().confirm(entry.shard(), startedNanos);
            parts.leadership().assume(entry);
        }
        boolean standsIn = parts.self().role() == Node.Role.STAND_IN;
        if (!entries.isEmpty() && (joined || standsIn)) {
            LOG.info(
                    "{}: took over {} shards{}",
                    store.name(),
                    entries.size(),
                    standsIn ? ", as no leader is alive" : "");
        }
    }

    /** A database that refuses the takeover is not down, and would otherwise seem to be back at each survey. */
    private void onTakeoverFailed(TaoException failure, Callback<Boolean> end) {
        if (StatementFailure.kindOf(failure) == StatementFailure.Kind.CONNECTION) {
            end.fail(failure);
        } else {
            committer.onRefusedTakeover(failure);
            end.succeed(true);
        }
    }
}
