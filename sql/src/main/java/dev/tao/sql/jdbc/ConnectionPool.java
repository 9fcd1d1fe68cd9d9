package dev.tao.sql.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one {@link DatabaseExecutor}, opened when first needed.
 *
 * <p>While callers wait, HikariCP pauses up to 5 s between attempts to connect, and has no setting for that. So a pool that
 * cannot connect is replaced, and the new one finds a restarted server at once.
 */
final class ConnectionPool {
    private static final int BORROW_MILLIS = 2_500;
    private static final int VALIDATION_MILLIS = 1_000;

    /** A connection on loan. Exactly one of its methods must be called. */
    record Loan(HikariDataSource lender, Connection connection) {
        void giveBack() {
            try {
                connection.close();
            } catch (SQLException e) {
                discard();
            }
        }

        void discard() {
            lender.evictConnection(connection);
        }
    }

    private final HikariConfig config = new HikariConfig();
    private @Nullable HikariDataSource current;
    private boolean closed;

    ConnectionPool(String name, DatabaseUrl url, ConnectionPurpose purpose, int size, Consumer<SqlRunner> check) {
        config.setPoolName(name);
        config.setDataSource(new ConnectionFactory(url, purpose, check));
        // Not used to connect. When it sees "mysql" here, HikariCP sets network timeouts on the calling thread, which
        // avoids a race in Connector/J.
        config.setJdbcUrl(url.dialect().name().toLowerCase(Locale.ROOT));
        config.setAutoCommit(SessionSettings.autoCommits(url.dialect(), purpose));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setKeepaliveTime(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(BORROW_MILLIS);
        config.setValidationTimeout(VALIDATION_MILLIS);
    }

    Loan borrow() throws SQLException {
        HikariDataSource pool = open();
        try {
            return new Loan(pool, pool.getConnection());
        } catch (SQLException e) {

            if (e.getCause() != null && pool.getHikariPoolMXBean().getTotalConnections() == 0 && detach(pool)) {
                // Closing waits for the attempt that is under way.
                var closer = new Thread(pool::close, config.getPoolName() + "-closer");
                closer.setDaemon(true);
                closer.start();
            }
            // There is a connection for each thread, so a timeout with no cause means that a login has not finished.
            if (e instanceof SQLTransientConnectionException && e.getCause() == null) {
                throw new SQLException("no login finished in " + BORROW_MILLIS + " ms: " + MysqlLogin.SLOW_CAUSES);
            }
            throw e;
        }
    }

    /** Replaces every connection. One that is in use is replaced when it is returned. */
    synchronized void renew() {
        if (current != null) {
            current.getHikariPoolMXBean().softEvictConnections();
        }
    }

    void close() {
        HikariDataSource last;
        synchronized (this) {
            closed = true;
            last = current;
        }
        if (last != null && detach(last)) {
            last.close();
        }
    }

    private synchronized HikariDataSource open() throws SQLException {
        if (closed) {
            throw new SQLException("the store is closed");
        }
        if (current == null) {
            current = new HikariDataSource(config);
        }
        return current;
    }

    /** Stops using a pool. Returns false if another thread has already done so. */
    private synchronized boolean detach(HikariDataSource pool) {
        if (!pool.equals(current)) {
            return false;
        }
        current = null;
        return true;
    }
}
