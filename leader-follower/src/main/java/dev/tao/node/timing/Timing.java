package dev.tao.node.timing;

import dev.tao.protocol.wire.ReadResponse;
import dev.tao.sql.Node;
import dev.tao.sql.Store;

/** The node's periods, timeouts and ages, each with its default in milliseconds. {@link Timings} holds their values. */
public enum Timing {
    // Set by the store and the protocol, and the same on every node.

    /** How long a heartbeat keeps a node alive. */
    LEASE(Node.LEASE.toMillis()),
    /** After this much silence the database closes a writer's connection, which frees its locks. */
    WRITER_IDLE_TIMEOUT(Store.WRITER_SILENCE_SECONDS * 1000L),
    /** How long a commit waits for a row's lock. */
    LOCK_WAIT(Store.LOCK_WAIT_SECONDS * 1000L),
    /** An answer that may be older than this is marked stale. */
    FRESHNESS(ReadResponse.FRESH_MS),

    // Leases and freshness.

    /** Between a leader's heartbeats, each of which goes with a read of the database's state. */
    HEARTBEAT(200),
    /** Between rounds while a node starts, leaves or waits to take a shard. */
    FAST_POLL(25),
    /** How long a heartbeat that lapsed all at once is given to reappear, in case the database's clock jumped. */
    HEARTBEAT_GRACE(300),
    /** How old a leader's heartbeat must be before a follower that its port refuses may delete it. */
    EVICTION_AGE(450),
    /** How long a leader's return from a lapsed lease counts toward a longer lease. */
    LAPSE_MEMORY(60_000),
    /** After a database's outage, how long a lapsed heartbeat is no sign of a dead node. */
    OUTAGE_SETTLING(1000),
    /** Between a follower's requests for each leader's watermarks. */
    WATERMARK_POLL(200),
    /** How long a follower waits for them. */
    WATERMARK_TIMEOUT(1000),
    /** A leader leaves a shard that is staler than this out of its watermarks. */
    WATERMARK_AGE_MAX(600),
    /** Past this age of a shard's watermark, a follower reads the database's state itself. */
    WATERMARK_LIFE(650),
    /** The least time between two such reads of one database. */
    DISCOVERY_PAUSE(20),
    /** How long a leader must be unreachable before a follower logs it. */
    UNREACHABLE_LOG_DELAY(2000),
    /** Between the heartbeats of a node that holds no lease. */
    MEMBERSHIP_POLL(1000),
    /** How long a leader that is stopping waits for its shards to be taken. */
    HANDOVER_MAX(2000),
    /** Between its checks for that. */
    HANDOVER_POLL(10),
    /** How long a process that is stopping waits for its roles. */
    LEAVE_MAX(4000),
    /** Between a leader's attempts to reach its own advertised address. */
    ADDRESS_RETRY(200),
    /** How long one attempt may take. */
    ADDRESS_TIMEOUT(3000),
    /** How long the attempts may fail before that is a problem, since DNS often lags a node's start. */
    ADDRESS_LOG_DELAY(2000),

    // Writes.

    /** How long a write may wait for its commit to begin. */
    WRITE_QUEUE_WAIT(5000),
    /** The longest that a commit waits for the writers of the last to return. */
    COMMIT_DELAY_MAX(5),
    /** A full batch that has waited this long closes the queue to new writes. */
    WRITE_BACKLOG(1000),
    /** How long after an ordinary write imports still get only a small share of each commit. */
    IMPORT_YIELD(1000),
    /** How long a leader waits for another leader's commit. */
    PEER_WRITE_TIMEOUT(10_000),
    /** How long a replica leader waits for the primary region's commit. */
    REGION_WRITE_TIMEOUT(12_000),
    /** How long a follower waits for a leader's commit. */
    FOLLOWER_WRITE_TIMEOUT(15_000),
    /** Between the empty writes that show when failing commits succeed again. */
    COMMIT_PROBE(1000),
    /** How long commits must succeed before a run of failures is over. */
    COMMIT_RECOVERY(3000),
    /** A commit that has had no answer for this long counts as failing. */
    COMMIT_STALL(3000),
    /** The longest that a write which failed alone is kept out of other batches. */
    SUSPECT_MEMORY(10_000),
    /** Before a leader with an old schema tries again to read the new one. */
    SCHEMA_RETRY(20),
    /** Between reads of the catalog's schema. */
    SCHEMA_POLL(500),

    /** How long a transaction's reply waits for its shards to write their rows. */
    RESOLUTION_WAIT(5000),
    /** How long an attempt at a transaction may go on preparing. */
    ATTEMPT_MAX(10_000),
    /** Between checks for intents that have not been resolved. One that is seen twice is asked about. */
    INTENT_POLL(300),

    // Reads.

    /** How long a cache waits for a pushed log entry before it reads the log. */
    PUSH_GRACE(25),
    /** How long a fill may wait for its turn. */
    FILL_QUEUE_WAIT(3000),
    /** How long a follower waits for a leader's fill, or for a read that it forwards. */
    FILL_TIMEOUT(8000),
    /** How long a follower waits for a leader's page of the log. */
    LOG_TIMEOUT(500),
    /** Over how long a follower measures its shards' reads. */
    HOT_SHARD_WINDOW(1000),

    // Background work.

    /** Between walks of a database's outbox, and the longest that a walk waits for one page's deliveries. */
    OUTBOX_POLL(1000),
    /** How long a write's reply waits for its inverse. */
    DERIVED_WAIT(500),
    /** The same for an import, which is slowed down so that it does not fill the outbox. */
    IMPORT_DERIVED_WAIT(5000),
    /** Before the repair job is queued, so that one job serves all the shards of a restore. */
    REPAIR_DELAY(300),
    /** Between checks for a job. */
    JOB_IDLE(100),
    /** Before a job that waits is first looked at again. The pause then doubles, up to {@link #JOB_IDLE}. */
    JOB_FIRST_WAIT(5),
    /** Between checks for tombstones that can be reclaimed. */
    RECLAIM_POLL(60_000),
    /** How far ahead of the cluster's stamps an erasure looks, to catch an object that keeps being written. */
    CASCADE_LEAD(1000),
    /** Before a job's failed step is repeated. */
    JOB_RETRY(500),
    /** The longest rest between two steps of a job. */
    JOB_REST_MAX(2000),
    /** Between checks for erasure markers that can be deleted. */
    MARKER_EXPIRY_POLL(10_000),
    /** Between checks, in memory, for rows that are due. */
    EXPIRY_POLL(100),
    /** Between two passes over one shard's due times, so that rows which come due close together share a query. */
    EXPIRY_REST(500),
    /** How long a page of due rows waits for those that are slow to go, before the next is read. */
    EXPIRY_WAIT(250),
    /** Between trims of a database's log. */
    TRIM_POLL(10_000),
    /** Between the steps of one trim. */
    TRIM_STEP_PAUSE(10),

    // Moves.

    /** Between checks of the shards that are being moved. */
    MOVE_POLL(100),
    /** Before a move's failed step is repeated. */
    MOVE_RETRY(200),
    /** How long a shard may take no writes before every leader works on its move. */
    MOVE_TAKEOVER(500),
    /** How often a move that is held to a rate checks whether its order has changed. */
    MOVE_ORDER_POLL(500),
    /** The first interval after which the time that a source has been kept is stored. */
    RETENTION_INTERVAL_MIN(5000),
    /** The longest such interval. */
    RETENTION_INTERVAL_MAX(600_000),

    // Regions of replicas.

    /** Between reads of a replica's state. */
    REPLICA_POLL(50),
    /** Between reads of a primary's state from another region. */
    PRIMARY_POLL(200),
    /** A replica or primary that has not answered such a read for this long counts as down. */
    SERVER_SILENCE(2000),
    /** How long a replica leader waits to learn the lag before it serves anyway. */
    FIRST_LAG_WAIT(2000),
    /** A replica that is further behind is not used for misses. */
    REPLICA_LAG_MAX(5000),
    /** How long a replica leader waits for the primary region's answer to a read. */
    REGION_READ_TIMEOUT(6000),
    /** Between a follower's pings of its region's leaders. */
    REPLICA_LEADER_PROBE(500),
    /** How long after its last use a region's stand-in stops polling. */
    STAND_IN_IDLE(5000),

    // A mirror.

    /** Between a follower's looks at the mirror's mark in its cache. */
    MARK_POLL(20),
    /** Between its reads of the very latest mark, which relate the mirror's clock to its own. */
    MARK_SAMPLE(500),
    /** How long a read waits for a mark that is recent enough. */
    MARK_WAIT(3000),
    /** Between that read's checks, in memory. */
    MARK_WAIT_POLL(5),

    // The watchdog.

    /** Between checks of a database's beacons and clock. */
    WATCHDOG_POLL(1000),
    /** The same on a leader, since a node that is starting waits to be seen. */
    WATCHDOG_LEADER_POLL(200),
    /** The same on a node that waits to be admitted. */
    ADMISSION_POLL(40),
    /** The least time between two beacons that say nothing new. */
    BEACON(900),
    /** A slower answer is not used as a reading of the database's clock. */
    CLOCK_READING_MAX(1000),
    /** Between checks of a database server's settings. */
    SETTINGS_POLL(5000);

    final long defaultMs;

    Timing(long defaultMs) {
        this.defaultMs = defaultMs;
    }
}
