package dev.tao.node.region;

import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.ShardRow;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the latest time at which each shard's replica is known to have been current, with no common clock.
 *
 * <p>Say that a read of the primary begins at time T and finds a shard at position P. Once a read of the replica finds
 * the shard at P or later, the replica has everything that was committed before T. The heartbeats that the primary
 * showed must have arrived too, so that stopped replication shows even on a shard that nobody writes.
 */
final class ReplicaLagTracker {
    /** The age of a replica that has never been seen to catch up. */
    static final long UNKNOWN_NANOS = TimeUnit.MILLISECONDS.toNanos(NodeStats.UNKNOWN_LAG_MS);

    /** Past this many samples every other one is dropped, which only overstates a long lag a little. */
    private static final int WAITING_MAX = 64;

    /** How many samples are kept whose heartbeats have reached the replica while some shard has not. */
    private static final int REACHED_KEPT = 3;

    /** A state of a primary that its replica has not yet been seen to reach. */
    private record Sample(DatabaseState primary, long beganNanos) {}

    private final Loop loop;
    private final List<List<Sample>> waiting;
    private final long[] stamps;
    private final long[] asOfNanos;
    private final BitSet known = new BitSet();

    ReplicaLagTracker(int shardCount, int databaseCount, Loop loop) {
        this.loop = loop;
        this.waiting = Stream.<List<Sample>>generate(ArrayList::new)
                .limit(databaseCount)
                .toList();
        this.stamps = new long[shardCount];
        this.asOfNanos = new long[shardCount];
    }

    /**
     * {@code replicaBefore} was read before this state. If it is ahead, the histories differ and the state is ignored.
     */
    void onPrimary(int database, DatabaseState primary, long beganNanos, @Nullable DatabaseState replicaBefore) {
        Map<Integer, Position> replicated = replicaBefore == null ? Map.of() : positionsIn(replicaBefore);
        if (primary.shards().stream()
                .anyMatch(row ->
                        replicated.getOrDefault(row.shard(), Position.START).stamp()
                                > row.position().stamp())) {
            return;
        }
        List<Sample> samples = waiting.get(database);
        samples.add(new Sample(primary, beganNanos));
        if (samples.size() > WAITING_MAX) {
            for (int i = samples.size() - 2; i > 0; i -= 2) {
                samples.remove(i);
            }
        }
    }

    void onReplica(int database, DatabaseState replica) {
        List<Sample> samples = waiting.get(database);
        List<Sample> reached = samples.stream()
                .filter(sample -> sample.primary().lastHeartbeatMicros() <= replica.lastHeartbeatMicros())
                .toList();
        Map<Integer, Position> replicated = reached.isEmpty() ? Map.of() : positionsIn(replica);
        for (int i = 0; i < reached.size(); i++) {
            Sample sample = reached.get(i);
            boolean allReached = true;
            for (ShardRow row : sample.primary().shards()) {
                allReached &= recordIfReached(row, replicated.get(row.shard()), sample.beganNanos());
            }
            if (allReached || i < reached.size() - REACHED_KEPT) {
                samples.removeIf(older -> older.beganNanos() - sample.beganNanos() <= 0);
            }
        }
    }

    /** Returns the time at which a position of a shard's replica was current. */
    long asOfNanos(int shard, Position state) {
        return known.get(shard) && state.stamp() >= stamps[shard] ? asOfNanos[shard] : loop.nanoTime() - UNKNOWN_NANOS;
    }

    boolean knowsEveryShard() {
        return known.cardinality() == stamps.length;
    }

    /** Returns the lag of the shard that is furthest behind. */
    long worstNanos() {
        long now = loop.nanoTime();
        return knowsEveryShard()
                ? LongStream.of(asOfNanos).map(asOf -> now - asOf).max().orElse(0)
                : UNKNOWN_NANOS;
    }

    private boolean recordIfReached(ShardRow primary, @Nullable Position replica, long beganNanos) {
        int shard = primary.shard();
        if (replica == null
                || replica.epoch() != primary.position().epoch()
                || replica.stamp() < primary.position().stamp()) {
            return false;
        }
        if (!known.get(shard) || beganNanos - asOfNanos[shard] > 0) {
            known.set(shard);
            stamps[shard] = primary.position().stamp();
            asOfNanos[shard] = beganNanos;
        }
        return true;
    }

    private static Map<Integer, Position> positionsIn(DatabaseState databaseState) {
        return databaseState.shards().stream().collect(Collectors.toMap(ShardRow::shard, ShardRow::position));
    }
}
