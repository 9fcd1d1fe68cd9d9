package dev.tao.node.move;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocation;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Which shards' moves this leader works on. The first leader of the holder's database does the work. If a shard takes
 * no writes for long, every leader joins in, since the first may be cut off.
 */
final class MoveAssignment {
    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final MoveResponsibility responsibility;
    private final Map<Integer, Long> unservedSinceNanos = new HashMap<>();

    MoveAssignment(Databases databases, Loop loop, Timings timings, MoveResponsibility responsibility) {
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        this.responsibility = responsibility;
    }

    /** Returns the shards that may need work from any leader, or none if this leader is not active. */
    List<Integer> unsettled() {
        List<Integer> unsettled = responsibility.isActive() ? databases.unsettled() : List.of();
        unservedSinceNanos.keySet().retainAll(unsettled);
        return unsettled;
    }

    void observe(ShardLocation location) {
        if (location.isServed()) {
            unservedSinceNanos.remove(location.shard());
        } else {
            unservedSinceNanos.putIfAbsent(location.shard(), loop.nanoTime());
        }
    }

    boolean isMine(int shard) {
        Long since = unservedSinceNanos.get(shard);
        return responsibility.isActive()
                && (responsibility.isFirstIn(databases.storeOf(shard))
                        || (since != null && loop.nanoTime() - since > timings.nanos(Timing.MOVE_TAKEOVER)));
    }
}
