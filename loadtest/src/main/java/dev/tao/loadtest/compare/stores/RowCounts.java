package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.MysqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts by SQL what a cluster's databases hold, hidden rows too. A source is a table, with or without a WHERE clause. */
public record RowCounts(MysqlServer server, List<String> databases) {
    private static final long POLL_MS = 500;

    /** Over all the databases. */
    public long count(String source) throws SQLException {
        long rows = 0;
        for (String database : databases) {
            rows += Long.parseLong(server.lastColumnOf("SELECT COUNT(*) FROM " + database + "." + source));
        }
        return rows;
    }

    /** Returns the count of each of tao's tables. */
    public Map<String, Long> byTable() throws SQLException {
        Map<String, Long> counts = new TreeMap<>();
        try (Connection connection = server.connect(databases.get(0), "");
                Statement statement = connection.createStatement();
                ResultSet tables = statement.executeQuery("SHOW TABLES LIKE 'tao%'")) {
            while (tables.next()) {
                counts.put(tables.getString(1), count(tables.getString(1)));
            }
        }
        return counts;
    }

    /** Waits until each source in turn has no row, and throws {@link WrongReply} if that takes too long. */
    public void awaitEmpty(Duration longest, String... sources) throws SQLException, InterruptedException {
        long endNanos = System.nanoTime() + longest.toNanos();
        for (String source : sources) {
            while (hasRow(source)) {
                if (System.nanoTime() - endNanos > 0) {
                    throw new WrongReply(
                            count(source) + " rows are left in " + source + " after " + longest.toSeconds() + " s");
                }
                Thread.sleep(POLL_MS);
            }
        }
    }

    /** It is cheaper than counting, which matters while the server's CPU time is being measured. */
    private boolean hasRow(String source) throws SQLException {
        for (String database : databases) {
            if (server.lastColumnOf("SELECT EXISTS (SELECT 1 FROM " + database + "." + source + ")")
                    .equals("1")) {
                return true;
            }
        }
        return false;
    }
}
