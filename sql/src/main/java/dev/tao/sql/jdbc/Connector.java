package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens connections with their sessions set up. The pools and Flyway get this, and so never see a password. */
final class Connector implements DataSource {
    private static final int LOGIN_SECONDS = 6;

    private final DatabaseUrl url;
    private final Session session;
    private final Consumer<Sql> check;

    /** {@code check} throws to refuse a new connection. */
    Connector(DatabaseUrl url, Session session, Consumer<Sql> check) {
        this.url = url;
        this.session = session;
        this.check = check;
    }

    Connector(DatabaseUrl url, Session session) {
        this(url, session, sql -> {});
    }

    @Override
    public Connection getConnection() throws SQLException {
        return connect(false);
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    Connection connect(boolean createDatabase) throws SQLException {
        Connection connection;
        try {
            connection = url.dialect().connect(url.withSecrets(), session, createDatabase);
        } catch (SQLException e) {
            String cause = url.explain(e);
            // The driver reports this as a failure of the network, and has no code for it.
            if (cause.contains("Public Key Retrieval")) {
                throw new SQLException("this account's login needs TLS, or else serverRSAPublicKeyFile in the URL");
            }
            throw new SQLException(cause, e.getSQLState(), e.getErrorCode());
        }
        try {
            var sql = new Sql(connection, url, "setting up the session");
            url.dialect().setUp(session).forEach(sql::execute);
            check.accept(sql);
            connection.setAutoCommit(url.dialect().autoCommits(session));
            return connection;
        } catch (TaoException | SQLException e) {
            connection.close();
            throw new SQLException(url.explain(e));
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
