package dev.tao.sql.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.SQLExceptionOverride;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The connections of one {@link DatabaseExecutor}, opened when first needed. */
final class ConnectionPool {
    private static final int BORROW_MILLIS = 2_500;
    private static final int VALIDATION_MILLIS = 1_000;

    /** A connection on loan. Exactly one of its methods must be called. */
    record Loan(HikariPool lender, Connection connection) {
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
    private @Nullable HikariPool current;
    private boolean closed;

    ConnectionPool(String name, DatabaseUrl url, ConnectionPurpose session, int size, Consumer<SqlRunner> check) {
        config.setPoolName(name);
        config.setDataSource(new ConnectionFactory(url, session, check));
        // Only a hint: Hikari works around a race in Connector/J's timeouts when it sees "mysql" here.
        config.setJdbcUrl(url.dialect().name().toLowerCase(Locale.ROOT));
        config.setAutoCommit(url.dialect().autoCommits(session));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setKeepaliveTime(0);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(BORROW_MILLIS);
        config.setValidationTimeout(VALIDATION_MILLIS);
        // The lane discards a connection after any failure, and without Hikari's stack trace in the log.
        config.setExceptionOverride(new SQLExceptionOverride() {
            @java.lang.Override
            public SQLExceptionOverride.Override adjudicate(SQLException failure) {
                return SQLExceptionOverride.Override.DO_NOT_EVICT;
            }
        });
        config.validate();
    }

    Loan borrow() throws SQLException {
        HikariPool pool = open();
        try {
            return new Loan(pool, pool.getConnection());
        } catch (SQLException e) {
            // Hikari backs off for up to 5 s between attempts to connect; a new pool sees the server return sooner.
            if (e.getCause() != null && pool.getTotalConnections() == 0 && detach(pool)) {
                var closer = new Thread(() -> shutDown(pool), config.getPoolName() + "-closer");
                closer.setDaemon(true);
                closer.start();
            }
            // A lane has a connection for each thread, so a timeout with no cause means a login that is still going on.
            if (e instanceof SQLTransientConnectionException && e.getCause() == null) {
                throw new SQLException("no login finished in " + BORROW_MILLIS + " ms: " + MysqlLogin.SLOW_CAUSES);
            }
            throw e;
        }
    }

    /** Replaces every connection, those in use when they come back. */
    synchronized void renew() {
        if (current != null) {
            current.softEvictConnections();
        }
    }

    void close() {
        HikariPool last;
        synchronized (this) {
            closed = true;
            last = current;
        }
        if (last != null && detach(last)) {
            shutDown(last);
        }
    }

    private synchronized HikariPool open() throws SQLException {
        if (closed) {
            throw new SQLException("the store is closed");
        }
        if (current == null) {
            current = new HikariPool(config);
        }
        return current;
    }

    /** Returns false if another thread already has. */
    private synchronized boolean detach(HikariPool pool) {
        if (!pool.equals(current)) {
            return false;
        }
        current = null;
        return true;
    }

    private static void shutDown(HikariPool pool) {
        try {
            pool.shutdown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
