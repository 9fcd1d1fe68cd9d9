package dev.tao.sql;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** When a node last reported to one database, by that database's clock. */
public record Heartbeat(Node node, long seenMicros) {
    /** A heartbeat far in the future does not count, or setting the clock back would keep a dead leader alive. */
    public boolean isWithin(Duration lease, long clockMicros) {
        return Math.abs(seenMicros - clockMicros) <= TimeUnit.MICROSECONDS.convert(lease);
    }

    /** The nodes whose heartbeat is within {@link Node#LEASE}, in order of id. */
    public static List<Node> alive(Collection<Heartbeat> heartbeats, long clockMicros) {
        return heartbeats.stream()
                .filter(heartbeat -> heartbeat.isWithin(Node.LEASE, clockMicros))
                .map(Heartbeat::node)
                .sorted(Comparator.comparingLong(Node::id))
                .toList();
    }
}
