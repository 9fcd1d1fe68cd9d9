package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections and sets their sessions up. HikariCP and Flyway get this and not a URL, so they never see a
 * password.
 */
final class ConnectionFactory implements DataSource {
    /** What a connection to MySQL opens: the URL's database, that database after creating it, or none. */
    enum Target {
        DATABASE,
        NEW_DATABASE,
        SERVER
    }

    private static final int LOGIN_SECONDS = 6;

    private final DatabaseUrl url;
    private final ConnectionPurpose purpose;
    private final Consumer<SqlRunner> check;

    /** {@code check} throws to refuse a new connection. */
    ConnectionFactory(DatabaseUrl url, ConnectionPurpose purpose, Consumer<SqlRunner> check) {
        this.url = url;
        this.purpose = purpose;
        this.check = check;
    }

    ConnectionFactory(DatabaseUrl url, ConnectionPurpose purpose) {
        this(url, purpose, sql -> {});
    }

    @Override
    public Connection getConnection() throws SQLException {
        return connect(Target.DATABASE);
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    Connection connect(Target target) throws SQLException {
        Connection connection = SessionSettings.connect(url, purpose, target);
        var sql = new SqlRunner(connection, url, "setting up the session");
        try {
            SessionSettings.statements(url.dialect(), purpose).forEach(sql::execute);
            check.accept(sql);
            connection.setAutoCommit(SessionSettings.autoCommits(url.dialect(), purpose));
            return connection;
        } catch (TaoException | SQLException e) {
            connection.close();
            // The SQL state tells a server that went away from one that refuses the session.
            SQLException cause = e instanceof SQLException own ? own : sql.failure();
            throw cause == null
                    ? new SQLException(url.explain(e))
                    : new SQLException(url.explain(e), cause.getSQLState());
        }
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter out) {}

    @Override
    public void setLoginTimeout(int seconds) {}

    /** How long a pool that is closing waits for a connection that is being opened. */
    @Override
    public int getLoginTimeout() {
        return LOGIN_SECONDS;
    }

    @Override
    public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
