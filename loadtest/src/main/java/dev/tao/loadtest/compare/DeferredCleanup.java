package dev.tao.loadtest.compare;

import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.Cluster;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The database's work that tao's writes put off: deleting their request ids after ten minutes and their log entries
 * after a day. No run lasts that long, so the rows are aged, and the leader's own trimming is timed.
 */
final class DeferredCleanup {
    private static final long DAY_AND_A_HALF_MICROS = TimeUnit.HOURS.toMicros(36);
    private static final long POLL_MS = 250;
    private static final long IDLE_WINDOW_MS = 1200;
    private static final double IDLE_CPU_SECONDS = 0.05;
    private static final int IDLE_WINDOWS_MAX = 30;

    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private DeferredCleanup() {}

    /** Trims everything written so far, and returns the database's CPU time for each write. */
    static double secondsPerWrite(ScenarioContext context, TaoCluster tao)
            throws IOException, SQLException, InterruptedException {
        context.environment().say("trimming the request ids and the log");
        MysqlServer database = tao.database();
        List<ChildProcess> nodes =
                List.of(tao.leader().process(), tao.follower().process());
        for (ChildProcess node : nodes) {
            node.setFrozen(true);
        }
        long writes = number(database, "SELECT COUNT(*) FROM tao_requests");
        database.execute(
                "UPDATE tao_requests SET expires = expires - " + DAY_AND_A_HALF_MICROS,
                "UPDATE tao_log SET stamp = stamp - " + DAY_AND_A_HALF_MICROS);
        awaitIdle(database);
        double before = database.process().cpuSeconds();
        for (ChildProcess node : nodes) {
            node.setFrozen(false);
        }
        String remaining = "SELECT EXISTS (SELECT 1 FROM tao_requests) + EXISTS (SELECT 1 FROM tao_log WHERE shard = "
                + (Cluster.DEFAULT_SHARDS - 1) + " AND stamp < UNIX_TIMESTAMP() * 1000000 - "
                + DAY_AND_A_HALF_MICROS / 2 + ")";
        for (long end = System.nanoTime() + TIMEOUT.toNanos(); number(database, remaining) > 0; Thread.sleep(POLL_MS)) {
            if (System.nanoTime() - end > 0) {
                throw new IOException("the leader did not trim its tables");
            }
        }
        awaitIdle(database);
        return (database.process().cpuSeconds() - before) / Math.max(1, writes);
    }

    /** InnoDB finishes an update or a delete in the background. */
    private static void awaitIdle(MysqlServer database) throws IOException, InterruptedException {
        for (int window = 0; window < IDLE_WINDOWS_MAX; window++) {
            double before = database.process().cpuSeconds();
            Thread.sleep(IDLE_WINDOW_MS);
            if (database.process().cpuSeconds() - before < IDLE_CPU_SECONDS) {
                return;
            }
        }
    }

    private static long number(MysqlServer database, String query) throws SQLException {
        return Long.parseLong(database.secondColumnOf("SELECT 'number', (" + query + ")"));
    }
}
