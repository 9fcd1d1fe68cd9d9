package dev.tao.node.timing;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A value for every {@link Timing}. It is immutable, and cannot be made with values that work against each other. */
public final class Timings {
    /** The sum of {@code shorter} must be less than {@code longer}. */
    record Relation(List<Timing> shorter, Timing longer, String otherwise) {}

    static final List<Relation> RELATIONS = List.of(
            new Relation(
                    List.of(Timing.HEARTBEAT, Timing.HEARTBEAT),
                    Timing.EVICTION_AGE,
                    "a follower could delete a live leader's heartbeat"),
            new Relation(
                    List.of(Timing.EVICTION_AGE),
                    Timing.LEASE,
                    "deleting a dead leader's heartbeat would gain nothing"),
            new Relation(
                    List.of(Timing.HEARTBEAT),
                    Timing.HEARTBEAT_GRACE,
                    "a jump of the database's clock would depose every leader"),
            new Relation(
                    List.of(Timing.HEARTBEAT, Timing.LOCK_WAIT),
                    Timing.LEASE,
                    "a heartbeat that queues behind a blocked commit would lose the lease"),
            new Relation(
                    List.of(Timing.WRITER_IDLE_TIMEOUT),
                    Timing.LEASE,
                    "a frozen leader would still hold its row locks when its shards are taken"),
            new Relation(
                    List.of(Timing.HEARTBEAT, Timing.HEARTBEAT),
                    Timing.WRITER_IDLE_TIMEOUT,
                    "the database would close an idle leader's connection"),
            new Relation(
                    List.of(Timing.HEARTBEAT, Timing.HEARTBEAT),
                    Timing.OUTAGE_SETTLING,
                    "leaders would take each other's shards after every outage"),
            new Relation(
                    List.of(Timing.MEMBERSHIP_POLL, Timing.MEMBERSHIP_POLL),
                    Timing.LEASE,
                    "one late heartbeat would drop a follower from the catalog"),
            new Relation(
                    List.of(Timing.HEARTBEAT, Timing.HEARTBEAT),
                    Timing.WATERMARK_AGE_MAX,
                    "one late round would leave a leader's shards out of its watermarks"),
            new Relation(
                    List.of(Timing.HEARTBEAT, Timing.WATERMARK_POLL),
                    Timing.WATERMARK_LIFE,
                    "followers of a healthy leader would poll the database"),
            new Relation(
                    List.of(Timing.WATERMARK_LIFE, Timing.WATERMARK_POLL),
                    Timing.FRESHNESS,
                    "reads would turn stale before a follower notices a silent leader"),
            new Relation(
                    List.of(Timing.LOG_TIMEOUT),
                    Timing.FRESHNESS,
                    "a shard would turn stale while it waits for a frozen leader's log"),
            new Relation(List.of(Timing.HANDOVER_MAX), Timing.LEAVE_MAX, "the process would end during the handover"),
            new Relation(
                    List.of(Timing.WRITE_BACKLOG),
                    Timing.WRITE_QUEUE_WAIT,
                    "writes would expire in the queue before it refuses new ones"),
            new Relation(
                    List.of(Timing.WRITE_QUEUE_WAIT, Timing.LOCK_WAIT),
                    Timing.PEER_WRITE_TIMEOUT,
                    "a leader would give up on a write that can still commit"),
            new Relation(
                    List.of(Timing.WRITE_QUEUE_WAIT, Timing.IMPORT_DERIVED_WAIT),
                    Timing.REGION_WRITE_TIMEOUT,
                    "a replica leader would give up on a write that can still be answered"),
            new Relation(
                    List.of(Timing.REGION_WRITE_TIMEOUT),
                    Timing.FOLLOWER_WRITE_TIMEOUT,
                    "a follower would give up before its replica leader does"),
            new Relation(
                    List.of(Timing.LOCK_WAIT),
                    Timing.COMMIT_STALL,
                    "a wait for a lock would be reported as a stall, without its cause"),
            new Relation(
                    List.of(Timing.COMMIT_PROBE),
                    Timing.COMMIT_RECOVERY,
                    "a database that fails every other commit would seem to recover"),
            new Relation(
                    List.of(Timing.FILL_QUEUE_WAIT),
                    Timing.FILL_TIMEOUT,
                    "a follower would give up on a fill that is still queued"),
            new Relation(
                    List.of(Timing.REGION_READ_TIMEOUT),
                    Timing.FILL_TIMEOUT,
                    "a follower would give up before its replica leader falls back on the database"),
            new Relation(
                    List.of(Timing.PRIMARY_POLL, Timing.REPLICA_POLL, Timing.WATERMARK_POLL),
                    Timing.FRESHNESS,
                    "a replica with no lag would look stale"),
            new Relation(
                    List.of(Timing.BEACON, Timing.WATCHDOG_POLL), Timing.LEASE, "a live node's beacon would lapse"));

    public static final Timings DEFAULT = new Timings(Map.of());

    /** The store and the protocol set these, so they are here only for the others to be checked against. */
    private static final Set<Timing> FIXED =
            EnumSet.of(Timing.LEASE, Timing.WRITER_IDLE_TIMEOUT, Timing.LOCK_WAIT, Timing.FRESHNESS);

    private final long[] ms;

    Timings(Map<Timing, Duration> changes) {
        ms = Stream.of(Timing.values()).mapToLong(timing -> timing.defaultMs).toArray();
        changes.forEach(this::set);
        List<String> broken = RELATIONS.stream()
                .filter(relation ->
                        relation.shorter().stream().mapToLong(this::ms).sum() >= ms(relation.longer()))
                .map(this::describe)
                .toList();
        if (!broken.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", broken));
        }
    }

    /** Returns the defaults with some values changed. */
    public static Timings of(Map<Timing, Duration> changes) {
        for (Timing timing : changes.keySet()) {
            if (FIXED.contains(timing)) {
                throw new IllegalArgumentException(timing + " is the same on every node, and cannot be changed");
            }
        }
        return new Timings(changes);
    }

    @SuppressWarnings("EnumOrdinal") // An index in memory, which is never stored.
    public long ms(Timing timing) {
        return ms[timing.ordinal()];
    }

    public long nanos(Timing timing) {
        return TimeUnit.MILLISECONDS.toNanos(ms(timing));
    }

    @SuppressWarnings("EnumOrdinal") // As in ms.
    private void set(Timing timing, Duration value) {
        if (value.toMillis() < 1) {
            throw new IllegalArgumentException(timing + " must be at least 1 ms");
        }
        ms[timing.ordinal()] = value.toMillis();
    }

    private String describe(Relation relation) {
        return "%s must be less than %s, or %s"
                .formatted(
                        relation.shorter().stream().map(this::describe).collect(Collectors.joining(" + ")),
                        describe(relation.longer()),
                        relation.otherwise());
    }

    private String describe(Timing timing) {
        return timing + " (" + ms(timing) + " ms)";
    }
}
