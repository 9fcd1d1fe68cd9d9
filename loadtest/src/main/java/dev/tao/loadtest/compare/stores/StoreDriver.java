package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.workload.Request;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;

/** Open connections to a store, and a fixed number of requests in flight on them. */
public interface StoreDriver {
    Duration UNTIL_DONE = Duration.ofDays(1);

    /**
     * Sends requests until they or the time run out, waits for the last replies, and returns how many there were. The
     * first error or wrong reply ends it.
     */
    long run(Iterator<Request> requests, Oracle oracle, Duration duration) throws SQLException, InterruptedException;
}
