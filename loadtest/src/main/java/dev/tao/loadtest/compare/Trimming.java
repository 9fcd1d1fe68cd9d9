package dev.tao.loadtest.compare;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.Cluster;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The work that tao's writes put off: deleting their log entries after a day, and any request ids after ten minutes. No
 * run lasts that long, so the rows of some shards are aged, and the leader's own trimming of them is timed.
 */
final class Trimming {
    /** About this many writes' rows are aged. */
    private static final int WRITES = 100_000;

    private static final long DAY_AND_A_HALF_MICROS = TimeUnit.HOURS.toMicros(36);
    private static final String AGED = "stamp < UNIX_TIMESTAMP() * 1000000 - " + DAY_AND_A_HALF_MICROS / 2;
    private static final long POLL_MS = 200;
    private static final long IDLE_WINDOW_MS = 1200;
    private static final double IDLE_CPU_SECONDS = 0.05;
    private static final int IDLE_WINDOWS_MAX = 30;
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final TaoCluster tao;
    private final MysqlServer database;

    /** The rows of the shards below this are aged. */
    private final long shards;

    /** CPU time so far. */
    private record Usage(double leader, double database) {}

    private Trimming(TaoCluster tao, long shards) {
        this.tao = tao;
        this.database = tao.database();
        this.shards = shards;
    }

    /** Charges each timed write what the cluster's writes cost to trim on average, in the leader and in the database. */
    static void charge(ScenarioContext context, TaoCluster tao) throws IOException, SQLException, InterruptedException {
        context.environment().say("trimming the log and the request ids");
        long written = Math.max(1, tao.writes());
        long wanted = context.scale().size(WRITES, WRITES / 4);
        var trimming = new Trimming(
                tao, Math.max(1, Math.min(Cluster.DEFAULT_SHARDS, Cluster.DEFAULT_SHARDS * wanted / written)));
        double writes = written * trimming.shareOfLog();
        trimming.age();
        Usage used = trimming.awaitTrimming();
        context.results().chargeTrimming((used.leader + used.database) / writes);
        context.results()
                .extra("trimming")
                .put("writes", Math.round(writes))
                .put("leader_us_per_write", Results.round(used.leader * 1e6 / writes))
                .put("mysql_us_per_write", Results.round(used.database * 1e6 / writes));
    }

    private double shareOfLog() throws SQLException {
        return Double.parseDouble(database.lastColumnOf("SELECT AVG(1e0 * (shard < " + shards + ")) FROM tao_log"));
    }

    /** The nodes are frozen meanwhile, so that the cost of aging is over before trimming begins. */
    private void age() throws IOException, SQLException, InterruptedException {
        freezeNodes(true);
        database.execute(
                "UPDATE tao_requests SET expires = expires - " + DAY_AND_A_HALF_MICROS + " WHERE shard < " + shards,
                "UPDATE tao_log SET stamp = stamp - " + DAY_AND_A_HALF_MICROS + " WHERE shard < " + shards);
        awaitIdle();
    }

    /** The leader begins at its next poll. What it uses until then is left out. */
    private Usage awaitTrimming() throws IOException, SQLException, InterruptedException {
        String oldest = "SELECT MIN(stamp) FROM tao_log WHERE shard = 0";
        String untouched = database.lastColumnOf(oldest);
        String remaining = "SELECT EXISTS (SELECT 1 FROM tao_requests WHERE expires < UNIX_TIMESTAMP() * 1000000)"
                + " OR EXISTS (SELECT 1 FROM tao_log WHERE shard = " + (shards - 1) + " AND " + AGED + ")";
        Usage before = usage();
        freezeNodes(false);
        long endNanos = System.nanoTime() + TIMEOUT.toNanos();
        for (Usage now = usage(); untouched.equals(database.lastColumnOf(oldest)); now = usage()) {
            before = now;
            pause(endNanos);
        }
        while (!database.lastColumnOf(remaining).equals("0")) {
            pause(endNanos);
        }
        double leader = usage().leader - before.leader;
        freezeNodes(true);
        awaitIdle();
        var used = new Usage(leader, usage().database - before.database);
        freezeNodes(false);
        return used;
    }

    private static void pause(long endNanos) throws IOException, InterruptedException {
        if (System.nanoTime() - endNanos > 0) {
            throw new IOException("the leader did not trim its tables");
        }
        Thread.sleep(POLL_MS);
    }

    private Usage usage() throws IOException {
        return new Usage(tao.leader().process().cpuSeconds(), database.process().cpuSeconds());
    }

    private void freezeNodes(boolean frozen) throws IOException {
        for (TaoCluster.Node node : tao.nodes()) {
            node.process().setFrozen(frozen);
        }
    }

    /** InnoDB finishes an update or a delete in the background. */
    private void awaitIdle() throws IOException, InterruptedException {
        for (int window = 0; window < IDLE_WINDOWS_MAX; window++) {
            double before = database.process().cpuSeconds();
            Thread.sleep(IDLE_WINDOW_MS);
            if (database.process().cpuSeconds() - before < IDLE_CPU_SECONDS) {
                return;
            }
        }
    }
}
