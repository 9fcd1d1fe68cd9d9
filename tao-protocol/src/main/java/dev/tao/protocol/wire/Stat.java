package dev.tao.protocol.wire;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A figure that a node keeps. {@code tao status --json} shows each under its name in lower case. */
public enum Stat {
    /** The process's CPU time. A leader and a follower in one process report the same. */
    CPU_NANOS,
    PID,
    SCHEMA_VERSION(gauge("tao.schema.version", 1, "The version of the schema in use")),

    HITS,
    MISSES,
    FILLS(counter("tao.fills", "Reads asked of a leader or a database")),
    /** Fills that the cache had moved past by the time they arrived. */
    LATE_FILLS,
    CACHE_BYTES(gauge("tao.cache.bytes", 1, "Heap that the cache takes")),
    CACHE_BYTES_MAX(gauge("tao.cache.limit.bytes", 1, "Heap that the cache may take")),
    CACHE_ENTRIES(gauge("tao.cache.entries", 1, "Objects, lists and edges in the cache")),
    EVICTIONS(counter("tao.evictions", "Entries given up for room")),
    STALE_MS(gauge("tao.staleness.seconds", 1e-3, "How far the stalest shard in the cache may be behind")),
    /** Times that the cache read log entries which had not been pushed to it. */
    GAP_REPLAYS,
    DROPPED_SHARDS(counter("tao.dropped.shards", "Times that a shard's entries were all dropped")),
    LOST_HISTORIES(counter("tao.lost.histories", "Times that a database was found to have lost commits")),
    HOT_SHARDS(gauge("tao.hot.shards", 1, "Shards whose reads are spread over the tier")),

    /** Writes that a leader decided. */
    WRITES,
    COMMITS,
    TAKEOVERS(counter("tao.takeovers", "Shards taken from another leader")),
    LEASE_EXTENSIONS(
            counter("tao.lease.extensions", "Times that late heartbeats made a leader wait longer before a takeover")),
    /** Shards that a commit found to be another leader's, or at another position than the cache. */
    FENCED,
    /** Writes answered before their inverse was stored. */
    PENDING_INVERSES,
    /** Messages of any kind that were found in the outbox and sent again. */
    REPAIRED_INVERSES,
    TWO_PHASE_COMMITS(counter(
            "tao.two.phase.commits", "Transactions across shards, and changes of unique values, that committed")),
    PARKED_WRITES(counter("tao.parked.writes", "Times that a write had to wait for a row that a transaction held")),
    EXPIRED_ROWS(
            counter("tao.expired.rows", "Objects and halves of edges that were deleted because their time had come")),
    EXPIRY_LAG_MS(gauge("tao.expiry.lag.seconds", 1e-3, "How long ago the most overdue row should have expired")),
    /** Moves that a leader finished. */
    MOVES,

    FORWARDED_READS(counter("tao.forwarded.reads", "Reads passed on to the primary region")),
    REPLICA_LAG_MS(gauge("tao.replica.lag.seconds", 1e-3, "How far this region's slowest replica may be behind")),
    MIRROR_LAG_MS(gauge("tao.mirror.lag.seconds", 1e-3, "How far the stalest mirrored type may be behind its table")),
    MIRROR_COPIES(gauge("tao.mirror.copies", 1, "Mirrored types whose tables are being copied, or wait to be")),
    MIRROR_PROBLEMS(gauge("tao.mirror.problems", 1, "Problems that the mirror reports, and 1 more if none is running"));

    /** How a figure appears at {@code /metrics}, where it is multiplied by {@code scale}. */
    public record Metric(String name, boolean isCounter, double scale, String description) {}

    @SuppressWarnings("ImmutableEnumChecker") // The record is immutable.
    private final @Nullable Metric metric;

    Stat() {
        this(null);
    }

    Stat(@Nullable Metric metric) {
        this.metric = metric;
    }

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Optional<Metric> metric() {
        return Optional.ofNullable(metric);
    }

    private static Metric gauge(String name, double scale, String description) {
        return new Metric(name, false, scale, description);
    }

    private static Metric counter(String name, String description) {
        return new Metric(name, true, 1, description);
    }
}
