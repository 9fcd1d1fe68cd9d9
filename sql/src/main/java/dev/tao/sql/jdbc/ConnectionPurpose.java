package dev.tao.sql.jdbc;

/** What a connection is for, which decides how it is set up and how long it waits for the database. */
enum ConnectionPurpose {
    READER(5_000),
    WRITER(5_000),
    /** Reads of the database's state, the schema and beacons, and followers' heartbeats. */
    MONITOR(5_000),
    UPKEEP(120_000),
    SETUP(120_000);

    /** The server closes a writer's connection after this much silence, so a frozen leader loses its locks. */
    static final int WRITER_SILENCE_SECONDS = 2;

    /** Less than a lease, since a leader's heartbeat queues behind a commit that waits. */
    static final int LOCK_WAIT_SECONDS = 2;

    final int timeoutMillis;

    ConnectionPurpose(int timeoutMillis) {
        this.timeoutMillis = timeoutMillis;
    }
}
