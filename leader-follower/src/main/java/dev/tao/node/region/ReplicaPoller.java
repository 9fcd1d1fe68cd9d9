package dev.tao.node.region;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderLinks;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Polls each database from a region of replicas: its replica for new log entries, and its primary for leaders and lag.
 */
final class ReplicaPoller {
    private final Databases primaries;
    private final DatabaseOutages primaryOutages;
    private final DatabaseOutages replicaOutages;
    private final GraphCache cache;
    private final ReplicaLagTracker lag;
    private final LeaderLinks links;
    private final Loop loop;
    private final Timings timings;
    private final boolean stopsWhenIdle;
    private final List<Periodic> polls = new ArrayList<>();

    /** The last state read from each replica, by its index. */
    private final Map<Integer, DatabaseState> replicated = new HashMap<>();

    private long usedNanos;

    ReplicaPoller(
            Databases primaries,
            DatabaseOutages primaryOutages,
            DatabaseOutages replicaOutages,
            GraphCache cache,
            ReplicaLagTracker lag,
            LeaderLinks links,
            Loop loop,
            Timings timings,
            boolean stopsWhenIdle) {
        this.primaries = primaries;
        this.primaryOutages = primaryOutages;
        this.replicaOutages = replicaOutages;
        this.cache = cache;
        this.lag = lag;
        this.links = links;
        this.loop = loop;
        this.timings = timings;
        this.stopsWhenIdle = stopsWhenIdle;
        IntStream.range(0, primaries.stores().size()).forEach(database -> {
            polls.add(new Periodic(
                    loop, round -> poll(round, Timing.PRIMARY_POLL, done -> readPrimary(database, done))));
            polls.add(new Periodic(
                    loop, round -> poll(round, Timing.REPLICA_POLL, done -> readReplica(database, done))));
        });
    }

    /** Records a use of the leader, and starts the polls that are not running. */
    void wake() {
        usedNanos = loop.nanoTime();
        polls.forEach(Periodic::start);
    }

    /** The period counts from the start of a read, since a crossing to the primary region may take much of it. */
    private void poll(Periodic.Round round, Timing period, AsyncTask<DatabaseState> read) {
        long beganNanos = loop.nanoTime();
        if (stopsWhenIdle && beganNanos - usedNanos >= timings.nanos(Timing.STAND_IN_IDLE)) {
            round.stop();
            return;
        }
        read.run(Callback.of(
                state -> round.repeatAfter(
                        Math.max(1, timings.ms(period) - TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - beganNanos))),
                failure -> round.repeatAfter(timings.ms(Timing.PRIMARY_POLL))));
    }

    private void readPrimary(int database, Callback<DatabaseState> done) {
        Store store = primaries.stores().get(database);
        long beganNanos = loop.nanoTime();
        DatabaseState replicaBefore = replicated.get(database);
        primaryOutages.<DatabaseState>watch(
                store, read -> loop.when(primaries.readState(store), read), done.after(state -> {
                    if (links.learn(state)) {
                        // Connects now, or the first write would pay a crossing for the handshake.
                        links.leaders().forEach(links::linkTo);
                    }
                    lag.onPrimary(database, state, beganNanos, replicaBefore);
                    done.succeed(state);
                }));
    }

    private void readReplica(int database, Callback<DatabaseState> done) {
        Databases replicas = primaries.local();
        Store store = replicas.stores().get(database);
        GraphCache.FreshnessSource freshness = (row, beganNanos) -> lag.asOfNanos(row.shard(), row.position());
        replicaOutages.<DatabaseState>watch(
                store, read -> cache.readState(replicas, store, freshness, read), done.after(state -> {
                    replicated.put(database, state);
                    lag.onReplica(database, state);
                    done.succeed(state);
                }));
    }
}
