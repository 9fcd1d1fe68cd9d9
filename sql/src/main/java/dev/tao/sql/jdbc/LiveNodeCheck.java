package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Tells whether nodes are using a database, by whether their heartbeats or beacons advance. */
final class LiveNodeCheck {
    private static final long POLL_MILLIS = 100;
    private static final long RECENT_MICROS = TimeUnit.SECONDS.toMicros(30);

    private record Activity(Set<List<Long>> heartbeats, Set<List<Long>> beacons) {
        boolean isEmpty() {
            return heartbeats.isEmpty() && beacons.isEmpty();
        }
    }

    private LiveNodeCheck() {}

    /**
     * Watches for one lease. A heartbeat's age is not enough: a fresh dump has young heartbeats, and clocks can be
     * wrong.
     */
    static Optional<SetupConnection> firstInUse(List<SetupConnection> databases) {
        List<Activity> before =
                databases.stream().map(LiveNodeCheck::activityOf).toList();
        if (before.stream().allMatch(Activity::isEmpty)) {
            return Optional.empty();
        }
        for (long waited = 0; waited < Node.LEASE.toMillis(); waited += POLL_MILLIS) {
            pause();
            for (int i = 0; i < databases.size(); i++) {
                if (!activityOf(databases.get(i)).equals(before.get(i))) {
                    return Optional.of(databases.get(i));
                }
            }
        }
        return Optional.empty();
    }

    /** Measures by the database's clock, which also stamps the heartbeats. */
    static boolean hasRecentHeartbeat(SetupConnection database) {
        SqlRunner sql = database.sql();
        return sql.number(new SqlStatement(
                        "SELECT COUNT(*) FROM tao_nodes WHERE seen > ?", sql.clockMicros() - RECENT_MICROS))
                > 0;
    }

    /** A node whose stores are suspended writes only its beacon. Format 1 has no beacons. */
    private static Activity activityOf(SetupConnection database) {
        return new Activity(
                pairs(database.sql(), "SELECT id, seen FROM tao_nodes"),
                database.ifTableExists(sql -> pairs(sql, "SELECT node, seen FROM tao_beacons"))
                        .orElse(Set.of()));
    }

    private static Set<List<Long>> pairs(SqlRunner sql, String query) {
        return Set.copyOf(sql.list(new SqlStatement(query), row -> List.of(row.getLong(1), row.getLong(2))));
    }

    private static void pause() {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw TaoException.unavailable("interrupted; nothing was changed");
        }
    }
}
