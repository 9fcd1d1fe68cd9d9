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
 * As of when each shard of the replicas is known to be current: the start of the latest survey of the primary that its
 * replica has caught up with. That needs no common clock. Heartbeats must have arrived too, so replication that has stopped
 * shows even on a shard that nobody writes.
 */
final class ReplicaLagTracker {
    /** The age of a replica that has never been seen to catch up. */
    static final long UNKNOWN_NANOS = TimeUnit.MILLISECONDS.toNanos(NodeStats.UNKNOWN_LAG_MS);

    /** When more are waiting, every other one is dropped, which only makes a far-off replica look a little further. */
    private static final int WAITING_MAX = 64;

    /** Surveys that the heartbeats have reached, and a shard may not have, are kept for so many rounds. */
    private static final int REACHED_KEPT = 3;

    private record Mark(DatabaseState primary, long beganNanos) {}

    private final Loop loop;
    private final List<List<Mark>> waiting;
    private final long[] stamps;
    private final long[] asOfNanos;
    private final BitSet known = new BitSet();

    ReplicaLagTracker(int shardCount, int databaseCount, Loop loop) {
        this.loop = loop;
        this.waiting =
                Stream.<List<Mark>>generate(ArrayList::new).limit(databaseCount).toList();
        this.stamps = new long[shardCount];
        this.asOfNanos = new long[shardCount];
    }

    /** {@code replicaBefore} had ended when this survey began. If it is ahead of it, the two have different histories. */
    void onPrimary(int database, DatabaseState primary, long beganNanos, @Nullable DatabaseState replicaBefore) {
        Map<Integer, Position> replicated = replicaBefore == null ? Map.of() : positionsIn(replicaBefore);
        if (primary.shards().stream()
                .anyMatch(row ->
                        replicated.getOrDefault(row.shard(), Position.START).stamp()
                                > row.position().stamp())) {
            return;
        }
        List<Mark> marks = waiting.get(database);
        marks.add(new Mark(primary, beganNanos));
        if (marks.size() > WAITING_MAX) {
            for (int i = marks.size() - 2; i > 0; i -= 2) {
                marks.remove(i);
            }
        }
    }

    void onReplica(int database, DatabaseState replica) {
        List<Mark> marks = waiting.get(database);
        List<Mark> reached = marks.stream()
                .filter(mark -> mark.primary().lastHeartbeatMicros() <= replica.lastHeartbeatMicros())
                .toList();
        Map<Integer, Position> replicated = reached.isEmpty() ? Map.of() : positionsIn(replica);
        for (int i = 0; i < reached.size(); i++) {
            Mark mark = reached.get(i);
            boolean whole = true;
            for (ShardRow row : mark.primary().shards()) {
                whole &= prove(row, replicated.get(row.shard()), mark.beganNanos());
            }
            if (whole || i < reached.size() - REACHED_KEPT) {
                marks.removeIf(older -> older.beganNanos() - mark.beganNanos() <= 0);
            }
        }
    }

    /** As of when a state of a shard's replica was current. */
    long asOfNanos(int shard, Position state) {
        return known.get(shard) && state.stamp() >= stamps[shard] ? asOfNanos[shard] : loop.nanoTime() - UNKNOWN_NANOS;
    }

    boolean knowsEveryShard() {
        return known.cardinality() == stamps.length;
    }

    /** That of the shard which is furthest behind. */
    long worstNanos() {
        long now = loop.nanoTime();
        return knowsEveryShard()
                ? LongStream.of(asOfNanos).map(asOf -> now - asOf).max().orElse(0)
                : UNKNOWN_NANOS;
    }

    private boolean prove(ShardRow primary, @Nullable Position replica, long beganNanos) {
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
