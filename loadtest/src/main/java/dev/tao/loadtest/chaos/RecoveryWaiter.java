package dev.tao.loadtest.chaos;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Waits for a cluster to be healthy once its faults have ended. */
final class RecoveryWaiter {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);
    private static final long POLL_MS = 200;

    /** Returns what is still wrong, or nothing. It may also throw a {@link TaoException}. */
    interface Probe {
        Optional<String> problem() throws IOException;
    }

    private final ChaosCluster cluster;

    RecoveryWaiter(ChaosCluster cluster) {
        this.cluster = cluster;
    }

    /** Waits until all the probes pass in a row. If they never do, returns the last problem. */
    Optional<String> await(Probe... probes) throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (true) {
            cluster.supervise();
            Optional<String> problem = firstProblem(probes);
            if (problem.isEmpty() || System.nanoTime() - start > TIMEOUT.toNanos()) {
                return problem.map(what -> "after " + TIMEOUT.toSeconds() + " s, " + what);
            }
            Thread.sleep(POLL_MS);
        }
    }

    Optional<String> everyProcessIsReady() throws IOException {
        for (SupervisedProcess process : cluster.processes()) {
            if (!process.isReady()) {
                return Optional.of(process.name() + " is not ready: " + process.lastOutput());
            }
        }
        return Optional.empty();
    }

    /** Each node is listed once and no other, every leader has shards, no shard is moving, and the outboxes are empty. */
    Optional<String> statusIsClean() {
        ClusterStatus status;
        try (Admin admin = Admin.connect(cluster.anyFollower())) {
            status = admin.status();
        }
        for (ClusterStatus.Database database : status.databases()) {
            if (!database.failure().isEmpty() || database.leaderless() > 0 || database.pendingInverses() > 0) {
                return Optional.of("a database is not at rest: " + database);
            }
        }
        if (!status.moves().isEmpty() || !status.problems().isEmpty()) {
            return Optional.of("some shards are not at rest: " + status.moves() + status.problems());
        }
        List<String> listed = status.nodes().stream()
                .map(ClusterStatus.Member::address)
                .sorted()
                .toList();
        List<String> running =
                cluster.nodes().stream().map(cluster::addressOf).sorted().toList();
        boolean idleLeader =
                status.nodes().stream().anyMatch(node -> node.role().equals("leader") && node.shards() == 0);
        return listed.equals(running) && !idleLeader
                ? Optional.empty()
                : Optional.of("the nodes are " + status.nodes());
    }

    /** Counts the edges of one of the system's types in the databases, and so does not depend on what the nodes report. */
    Optional<String> noneIsLeft(int type, String what) {
        try {
            for (MysqlServer server : cluster.primaries()) {
                String rows = server.lastColumnOf("SELECT COUNT(*) FROM tao_assocs WHERE type = " + type);
                if (!rows.equals("0")) {
                    return Optional.of(server.process().name() + " has " + rows + " " + what);
                }
            }
            return Optional.empty();
        } catch (SQLException e) {
            return Optional.of("the " + what + " cannot be counted: " + e.getMessage());
        }
    }

    Optional<String> replicasHaveCaughtUp() {
        for (SupervisedProcess leader : cluster.leaders()) {
            try (Admin admin = Admin.connect(cluster.addressOf(leader))) {
                long lagMs = admin.stats().get(Stat.REPLICA_LAG_MS);
                if (lagMs > ReadResponse.FRESH_MS) {
                    return Optional.of("a replica is " + lagMs + " ms behind");
                }
            }
        }
        return Optional.empty();
    }

    /** Writes to each shard from each client, in a type that the checker does not watch. */
    static Optional<String> everyShardTakesWrites(List<Tao> clients) {
        for (Tao client : clients) {
            IntStream.range(0, ChaosCluster.SHARDS)
                    .mapToObj(shard -> client.submit(Op.objPut(LoadTestTypes.NODE, shard, Fields.NONE)))
                    .toList()
                    .forEach(Futures::await);
        }
        return Optional.empty();
    }

    private static Optional<String> firstProblem(Probe... probes) throws IOException {
        try {
            for (Probe probe : probes) {
                Optional<String> problem = probe.problem();
                if (problem.isPresent()) {
                    return problem;
                }
            }
            return Optional.empty();
        } catch (TaoException e) {
            return Optional.of("a call fails: " + e.getMessage());
        }
    }
}
