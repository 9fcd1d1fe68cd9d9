package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.workload.Request;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import org.HdrHistogram.Recorder;

/** Open connections to a store, and a fixed number of requests in flight on them. */
public interface StoreDriver extends AutoCloseable {
    Duration UNTIL_DONE = Duration.ofDays(1);
    int LATENCY_DIGITS = 2;

    /**
     * Sends requests until they or the time run out, waits for the last replies, and returns how many there were. The
     * first error or wrong reply ends it.
     */
    long run(Iterator<Request> requests, Oracle oracle, Duration duration) throws InterruptedException;

    /** In nanoseconds. */
    Recorder latencies();

    /** A run that is under way fails, and takes no further step for the requests in flight, as if its process had died. */
    @Override
    void close() throws IOException, SQLException;
}
