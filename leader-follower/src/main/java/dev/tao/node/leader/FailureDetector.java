package dev.tao.node.leader;

import dev.tao.protocol.async.Loop;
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
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which nodes of one database this leader takes for alive. On a starved machine heartbeats come late, and each takeover
 * only adds work, so the lease grows while nodes keep coming back after theirs has lapsed.
 */
final class FailureDetector {
    private static final Logger LOG = LoggerFactory.getLogger(FailureDetector.class);
    private static final long REMEMBERED_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int DOUBLINGS_MAX = 3;

    /** When a database's clock jumps, every heartbeat looks lapsed until its next. */
    private static final long NEXT_BEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private record Lapse(long seenMicros, long noticedNanos) {}

    private final String database;
    private final Loop loop;
    private final Deque<Long> returnsNanos = new ArrayDeque<>();
    private Map<Long, Lapse> lapses = Map.of();

    FailureDetector(String database, Loop loop) {
        this.database = database;
        this.loop = loop;
    }

    /** {@code settled} is false just after an outage of the database, which lapses every heartbeat and is no node's fault. */
    List<Node> alive(DatabaseState databaseState, boolean settled) {
        long now = loop.nanoTime();
        returnsNanos.removeIf(when -> now - when > REMEMBERED_NANOS);
        Map<Long, Lapse> before = lapses;
        lapses = new HashMap<>();
        boolean returned = false;
        List<Node> alive = new ArrayList<>();
        for (Heartbeat heartbeat : databaseState.heartbeats()) {
            long id = heartbeat.node().id();
            Lapse lapse = before.get(id);
            boolean givenUp = lapse != null && now - lapse.noticedNanos() > NEXT_BEAT_NANOS;
            if (heartbeat.isWithin(Node.LEASE, databaseState.clockMicros())) {
                returned |= givenUp && heartbeat.node().role() == Node.Role.LEADER;
                alive.add(heartbeat.node());
                continue;
            }
            boolean unchanged = lapse != null && lapse.seenMicros() == heartbeat.seenMicros();
            lapses.put(id, unchanged ? lapse : new Lapse(heartbeat.seenMicros(), now));
            // A lapse that is noticed as it happens is no jump of the clock.
            boolean gradual = heartbeat.isWithin(lease().plusSeconds(1), databaseState.clockMicros())
                    && heartbeat.seenMicros() < databaseState.clockMicros();
            if (heartbeat.isWithin(lease(), databaseState.clockMicros()) || !(gradual || (unchanged && givenUp))) {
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
            LOG.warn(
                    "{}: leaders keep missing their heartbeats, so a silent one is now given {} s; are the machines overloaded?",
                    database,
                    lease().toSeconds());
        }
    }

    /** One return may be a single pause, and changes nothing. */
    private Duration lease() {
        return Node.LEASE.multipliedBy(1L << Math.min(DOUBLINGS_MAX, Math.max(0, returnsNanos.size() - 1)));
    }
}
