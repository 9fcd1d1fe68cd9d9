package dev.tao.cli.importer;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Admin;
import dev.tao.client.Endpoint;
import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.Tao;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Watches, from a thread and connections of its own, what an import does to reads. While the followers serve nobody it
 * sets no limit. Otherwise it times reads of a few scratch keys, makes the import rest now and then to learn how fast
 * they are without it, and holds the import to a {@link ReadBudget}.
 */
final class LatencyProbe implements AutoCloseable {
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long PROBE_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final Duration PROBE_DEADLINE = Duration.ofSeconds(2);
    private static final int DEEP_EVERY = 4;

    /** Enough to reach every follower of a tier, and every database. */
    private static final int PROBED_IDS = 64;

    /** Fewer reads than this in a round are a health check or a person, not an application. */
    private static final int READS_MIN = 5;

    private static final int QUIET_ROUNDS_MAX = 8;

    /** A rest begins with a round that is not measured, in which the writes in flight land. */
    private static final int FIRST_REST_ROUNDS = 6;

    private static final int REST_ROUNDS = 3;
    private static final int CYCLE_ROUNDS = 40;

    private final Endpoint server;
    private final Consumer<String> report;
    private final Thread thread = new Thread(this::run, "import-canary");
    private final Map<Admin, Long> readsServed = new HashMap<>();
    private final ReadBudget budget = new ReadBudget();
    private long probes;
    private long probesCounted;
    private volatile double rowsPerSecond = Double.POSITIVE_INFINITY;
    private volatile boolean closed;

    LatencyProbe(Endpoint server, Consumer<String> report) {
        this.server = server;
        this.report = report;
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** Waits out any rest, and returns the present limit, which may be infinite. */
    double awaitRowsPerSecond() throws InterruptedException {
        double limit;
        while ((limit = rowsPerSecond) == 0) {
            TimeUnit.NANOSECONDS.sleep(10 * PROBE_GAP_NANOS);
        }
        return limit;
    }

    @Override
    public void close() {
        closed = true;
    }

    private void run() {
        try {
            connectToFollowers();
            while (!closed) {
                LockSupport.parkNanos(ROUND_NANOS);
                if (othersRead()) {
                    guardReads();
                }
            }
        } catch (TaoException e) {
            if (!closed) {
                report.accept("cannot watch live reads (" + e.getMessage() + "); only --rate protects them now");
            }
        } finally {
            rowsPerSecond = Double.POSITIVE_INFINITY;
            readsServed.keySet().forEach(Admin::close);
        }
    }

    private void connectToFollowers() {
        List<ClusterStatus.Member> nodes;
        try (Admin admin = server.admin()) {
            nodes = admin.status().nodes();
        }
        for (ClusterStatus.Member node : nodes) {
            if (node.role().equals("follower")) {
                try {
                    readsServed.put(server.at(node.address()).admin(), -1L);
                } catch (TaoException ignored) {
                    // It may be on another network. Its tier's other followers see the same traffic.
                }
            }
        }
        if (readsServed.isEmpty()) {
            readsServed.put(server.admin(), -1L);
        }
        var unused = othersRead();
    }

    /** Whether the followers have served reads other than the probes since the last call. */
    private boolean othersRead() {
        long reads = probesCounted - probes;
        probesCounted = probes;
        TaoException failure = null;
        for (Admin follower : List.copyOf(readsServed.keySet())) {
            try {
                NodeStats stats = follower.stats();
                long served = stats.get(Stat.HITS) + stats.get(Stat.MISSES);
                reads += served - requireNonNull(readsServed.put(follower, served));
            } catch (TaoException e) {
                failure = e;
                readsServed.remove(follower);
                follower.close();
            }
        }
        if (failure != null && readsServed.isEmpty()) {
            throw failure;
        }
        return reads >= READS_MIN;
    }

    /** Returns when the readers have gone. */
    private void guardReads() {
        rowsPerSecond = 0;
        if (probes == 0 && !closed) {
            report.accept("the cluster is serving reads, so the import keeps to a pace that spares them");
        }
        try (Tao tao = server.client(PROBE_DEADLINE)) {
            for (int round = 0, quiet = 0; !closed && quiet < QUIET_ROUNDS_MAX; round++) {
                boolean resting = round < FIRST_REST_ROUNDS || round % CYCLE_ROUNDS < REST_ROUNDS;
                probeRound(tao, resting, round % CYCLE_ROUNDS > 0);
                quiet = othersRead() ? 0 : quiet + 1;
            }
        }
        rowsPerSecond = Double.POSITIVE_INFINITY;
    }

    private void probeRound(Tao tao, boolean resting, boolean measured) {
        for (long end = System.nanoTime() + ROUND_NANOS; System.nanoTime() - end < 0; ) {
            rowsPerSecond = resting ? 0 : budget.rowsPerSecond();
            ReadBudget.Probe kind = ++probes % DEEP_EVERY == 0 ? ReadBudget.Probe.DEEP : ReadBudget.Probe.HIT;
            long nanos = time(tao, kind);
            if (!resting) {
                budget.addRunning(kind, nanos);
            } else if (measured) {
                budget.addResting(kind, nanos);
            }
            LockSupport.parkNanos(PROBE_GAP_NANOS);
        }
    }

    private long time(Tao tao, ReadBudget.Probe kind) {
        ReadOp<Long> read = Op.assocCount(probes / DEEP_EVERY % PROBED_IDS, LoadTestTypes.LINK);
        long start = System.nanoTime();
        return tao.submit(kind == ReadBudget.Probe.DEEP ? read.latest() : read)
                .handle((answer, failure) -> failure == null ? System.nanoTime() - start : PROBE_DEADLINE.toNanos())
                .join();
    }
}
