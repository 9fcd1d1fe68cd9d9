package dev.tao.loadtest.chaos;

import static java.util.Objects.requireNonNull;

import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Starts nodes with one wrong URL, which leads to a copy of a database. None may become ready or write to its copy. */
final class StrayNodes {
    private static final String COPY = "graph_copy";
    private static final String FRESH_BEACONS =
            "SELECT COUNT(*) FROM tao_beacons WHERE ABS(seen / 1e6 - UNIX_TIMESTAMP(NOW(6))) < 1";
    private static final String REFUSAL = "is a copy of the other";

    /** How long a stray node keeps running after it has refused to serve, so that it overlaps other faults. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(20);

    private record Order(String role, int copied) {}

    private final ChaosCluster cluster;
    private final ViolationLog violations;
    private List<String> checksums = List.of();
    private @Nullable Order ordered;
    private @Nullable ChildProcess running;
    private long decidedAtNanos;
    private int refused;

    StrayNodes(ChaosCluster cluster, ViolationLog violations) {
        this.cluster = cluster;
        this.violations = violations;
    }

    /** Copies each primary's tables to another database of the same server, under the running nodes. */
    void makeCopies() throws SQLException {
        for (MysqlServer server : cluster.primaries()) {
            server.copyTo(COPY);
        }
        checksums = checksums();
    }

    /** Ends the last stray. {@link #undecided} starts the next. */
    void order(String role, int copied) throws IOException {
        end();
        ordered = new Order(role, copied);
    }

    /**
     * Starts the ordered stray node once every database is up. Returns what is being waited for, until that node has
     * either refused to serve or become ready.
     */
    Optional<String> undecided() throws IOException {
        Order order = ordered;
        if (order == null) {
            return Optional.empty();
        }
        if (running == null) {
            if (!primariesAreInUse()) {
                return Optional.of("the nodes do not use both primaries");
            }
            List<String> urls = new ArrayList<>(
                    cluster.primaries().stream().map(MysqlServer::url).toList());
            urls.set(order.copied(), cluster.primaries().get(order.copied()).urlOf(COPY));
            running = cluster.startStray("stray-" + order.role(), order.role(), urls);
        }
        String output = running.output();
        if (!output.contains(REFUSAL) && !output.contains(ChaosCluster.NODE_READY)) {
            return Optional.of(running.name() + " has not said that it is on a copy: " + output);
        }
        refused += output.contains(REFUSAL) ? 1 : 0;
        giveUpWaiting();
        return Optional.empty();
    }

    void giveUpWaiting() {
        ordered = null;
        decidedAtNanos = System.nanoTime();
    }

    void endIfOld() throws IOException {
        if (ordered == null && System.nanoTime() - decidedAtNanos > LINGER_NANOS) {
            end();
        }
    }

    /** Kills the stray node, if there is one, and checks its log. */
    void end() throws IOException {
        ChildProcess stray = running;
        running = null;
        ordered = null;
        if (stray != null) {
            stray.kill();
            if (stray.output().contains(ChaosCluster.NODE_READY)) {
                violations.add(stray.name() + " became ready on a copy of a database");
            }
            NodeLog.unexpectedErrors(stray.output())
                    .forEach(entry -> violations.add(stray.name() + " logged: " + entry));
        }
    }

    /** Checks that no stray node changed a copy. Every database must be up. */
    void checkCopies() throws SQLException {
        List<String> now = checksums();
        if (!now.equals(checksums)) {
            violations.add("a stray node took shards of a copy, or wrote to them");
            checksums = now;
        }
    }

    /** Returns how many stray nodes detected that they were on a copy. */
    int refused() {
        return refused;
    }

    /** Returns whether each primary has a fresh beacon. One that has only just restarted may not. */
    private boolean primariesAreInUse() {
        try {
            for (MysqlServer server : cluster.primaries()) {
                if (server.lastColumnOf(FRESH_BEACONS).equals("0")) {
                    return false;
                }
            }
            return true;
        } catch (SQLException notUp) {
            return false;
        }
    }

    private List<String> checksums() throws SQLException {
        List<String> found = new ArrayList<>();
        for (MysqlServer server : cluster.primaries()) {
            // A missing table gives NULL and no error, and two of those would be equal.
            found.add(requireNonNull(
                    server.lastColumnOf("CHECKSUM TABLE " + COPY + ".tao_shards"), "the copy has no tao_shards"));
        }
        return found;
    }
}
