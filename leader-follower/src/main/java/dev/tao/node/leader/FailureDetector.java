package dev.tao.node.leader;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Stat;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.Node;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which nodes of one database this leader treats as alive.
 *
 * <p>On a starved machine heartbeats come late and each takeover only adds work, so the lease doubles while leaders
 * keep returning after theirs has lapsed. When the database's clock jumps, every heartbeat looks lapsed until its next
 * one, so a lapse that appears all at once is believed only after a grace period.
 */
final class FailureDetector {
    private static final Logger LOG = LoggerFactory.getLogger(FailureDetector.class);

    private static final int DOUBLINGS_MAX = 3;

    private record Lapse(long seenMicros, long noticedNanos) {}

    private final String database;
    private final Loop loop;
    private final Timings timings;
    private final RoleCounters counters;
    private final Deque<Long> returnsNanos = new ArrayDeque<>();
    private Map<Long, Lapse> lapses = Map.of();

    FailureDetector(String database, Loop loop, Timings timings, RoleCounters counters) {
        this.database = database;
        this.loop = loop;
        this.timings = timings;
        this.counters = counters;
    }

    /** {@code settled} is false just after an outage of the database, when a lapsed heartbeat is no node's fault. */
    List<Node> alive(DatabaseState databaseState, boolean settled) {
        long now = loop.nanoTime();
        returnsNanos.removeIf(when -> now - when > timings.nanos(Timing.LAPSE_MEMORY));
        Map<Long, Lapse> before = lapses;
        lapses = new HashMap<>();
        boolean returned = false;
        List<Node> alive = new ArrayList<>();
        for (Heartbeat heartbeat : databaseState.heartbeats()) {
            long id = heartbeat.node().id();
            Lapse lapse = before.get(id);
            boolean pastGrace = lapse != null && now - lapse.noticedNanos() > timings.nanos(Timing.HEARTBEAT_GRACE);
            boolean unchanged = lapse != null && lapse.seenMicros() == heartbeat.seenMicros();
            if (heartbeat.isWithin(Node.LEASE, databaseState.clockMicros())) {
                // With no new heartbeat, it is the clock that has come back.
                returned |= pastGrace && !unchanged && heartbeat.node().role() == Node.Role.LEADER;
                alive.add(heartbeat.node());
                continue;
            }
            lapses.put(id, unchanged ? lapse : new Lapse(heartbeat.seenMicros(), now));
            // A lapse that is seen as it happens was not caused by a jump of the clock.
            boolean gradual = heartbeat.isWithin(lease().plusSeconds(1), databaseState.clockMicros())
                    && heartbeat.seenMicros() < databaseState.clockMicros();
            if (heartbeat.isWithin(lease(), databaseState.clockMicros()) || !(gradual || (unchanged && pastGrace))) {
                alive.add(heartbeat.node());
            }
        }
        if (returned && settled) {
            backOff(now);
        }
        return alive;
    }

    private void backOff(long now) {
        Duration before = lease();
        returnsNanos.add(now);
        if (!lease().equals(before)) {
            counters.add(Stat.LEASE_EXTENSIONS, 1);
            LOG.warn(
                    "{}: leaders keep missing their heartbeats, so a silent one is now given {} s; are the machines overloaded?",
                    database,
                    lease().toSeconds());
        }
    }

    /** The first return does not lengthen the lease, since it may follow a single pause. */
    private Duration lease() {
        return Node.LEASE.multipliedBy(1L << Math.min(DOUBLINGS_MAX, Math.max(0, returnsNanos.size() - 1)));
    }
}
