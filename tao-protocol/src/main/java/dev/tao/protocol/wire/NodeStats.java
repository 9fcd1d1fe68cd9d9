package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A node's counters since it started, by name. A reader skips names that it does not know. */
public record NodeStats(Map<String, Long> counters) {
    /** The process's CPU time. A leader and a follower in one process report the same. */
    public static final String CPU_NANOS = "cpu_nanos";

    public static final String PROCESS_ID = "pid";
    public static final String SCHEMA_VERSION = "schema_version";
    public static final String HITS = "hits";
    public static final String MISSES = "misses";
    /** Reads that the cache asked of what stands behind it: for a leader, queries to a database. */
    public static final String FILLS = "fills";

    public static final String CACHE_BYTES = "cache_bytes";
    public static final String CACHE_BYTES_MAX = "cache_bytes_max";
    public static final String CACHE_ENTRIES = "cache_entries";
    /** Writes that a leader decided. */
    public static final String WRITES = "writes";

    /** The age of the least fresh shard in the cache. */
    public static final String STALE_MS = "stale_ms";

    public static final String COMMITS = "commits";

    /** Shards taken from another leader. */
    public static final String TAKEOVERS = "takeovers";

    /** Shards that a commit found to be another leader's, or not where the cache was. */
    public static final String FENCED = "fenced";

    /** Writes answered before their inverse was stored. */
    public static final String PENDING_INVERSES = "pending_inverses";

    /** Inverses that were found in the outbox and sent again. */
    public static final String REPAIRED_INVERSES = "repaired_inverses";

    /** Fills that the cache had moved past by the time they arrived. */
    public static final String LATE_FILLS = "late_fills";

    /** Times that the cache read entries from the log which had not been pushed to it. */
    public static final String GAP_REPLAYS = "gap_replays";

    /** Times that a shard was emptied because its log could not bring it up to date. */
    public static final String DROPPED_SHARDS = "dropped_shards";

    /** Times that the cache was found ahead of its database, or on another history. */
    public static final String LOST_HISTORIES = "lost_histories";

    /** Moves that a leader finished. */
    public static final String MOVES = "moves";

    /** Reads that a follower in a region of replicas passed on to the primary region. */
    public static final String FORWARDED_READS = "forwarded_reads";

    /** How far a replica region's leader knows the slowest of its replicas to be behind, at most. */
    public static final String REPLICA_LAG_MS = "replica_lag_ms";

    /** The shards whose reads a follower wants spread over its tier. */
    public static final String HOT_SHARDS = "hot_shards";

    /** The entries that the cache gave up for room. */
    public static final String EVICTIONS = "evictions";

    /** A {@link #REPLICA_LAG_MS} of this or more means that the replicas have not been seen to catch up. */
    public static final long UNKNOWN_LAG_MS = TimeUnit.DAYS.toMillis(365);

    public long get(String name) {
        return counters.getOrDefault(name, 0L);
    }

    void write(ByteWriter out) {
        out.list(
                counters.entrySet(),
                (counter, to) -> to.string(counter.getKey()).signed(counter.getValue()));
    }

    static NodeStats read(ByteReader in) {
        Map<String, Long> counters = new LinkedHashMap<>();
        for (int left = in.small(); left > 0; left--) {
            counters.put(in.string(), in.signed());
        }
        return new NodeStats(counters);
    }
}
