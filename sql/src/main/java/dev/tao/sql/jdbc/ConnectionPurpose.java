package dev.tao.sql.jdbc;

/** What a connection is for, which decides how it is set up and how long it waits for the database. */
enum ConnectionPurpose {
    READER(5_000),
    WRITER(5_000),
    /** Reads of the database's state, the schema and beacons, and followers' heartbeats. */
    MONITOR(5_000),
    UPKEEP(120_000),
    SETUP(120_000);

    final int timeoutMillis;

    ConnectionPurpose(int timeoutMillis) {
        this.timeoutMillis = timeoutMillis;
    }
}
