package dev.tao.cli.source;

import com.mysql.cj.jdbc.JdbcConnection;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.jdbc.MysqlLogin;
import dev.tao.sql.jdbc.ReplicaLogin;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** A connection to the user's MySQL, MariaDB or SQLite database that cannot write. A statement fails with {@code forbidden} if the account lacks a grant, and otherwise with {@code unavailable}. */
public final class SourceSession implements AutoCloseable {
    /** How long the server waits while its client is not reading. This is the most that it accepts. */
    private static final long WRITE_TIMEOUT_SECONDS = Duration.ofDays(365).toSeconds();

    /** Undoes the server defaults that would cut a result short, or shift a TIMESTAMP. */
    private static final String MYSQL_SESSION = "SET SESSION time_zone = '+00:00', sql_big_selects = 1,"
            + " sql_select_limit = 18446744073709551615, net_write_timeout = " + WRITE_TIMEOUT_SECONDS
            + " /*M!100101 , max_statement_time = 0 */ /*!50708 , max_execution_time = 0 */";

    /** A zone with summer time is UTC for half of the year. */
    private static final String IS_UTC =
            "SELECT UNIX_TIMESTAMP('2024-01-01') = 1704067200 AND UNIX_TIMESTAMP('2024-07-01') = 1719792000, @@time_zone";

    /** The errors for a database, a table, a column and a global privilege. */
    private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227);

    /** Converts the current row of a result. */
    interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    private final DatabaseUrl url;
    private final Connection connection;

    /** The server's own time zone as it names it, or null if that is UTC. */
    private final @Nullable String localZone;

    private SourceSession(DatabaseUrl url, Connection connection) throws SQLException {
        this.url = url;
        this.connection = connection;
        this.localZone = isMysql() ? setUpMysql(connection) : null;
    }

    public static SourceSession open(DatabaseUrl url) {
        Connection connection = connect(url);
        try {
            return new SourceSession(url, connection);
        } catch (SQLException e) {
            disconnect(url, connection);
            throw TaoException.unavailable("cannot use " + url + " (" + url.explain(e) + ")");
        }
    }

    public DatabaseUrl url() {
        return url;
    }

    /** Returns how to log in again as a replica does, with the same protection. */
    public ReplicaLogin replicaLogin() {
        try {
            return ReplicaLogin.of(url, connection);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public boolean isMysql() {
        return url.file().isEmpty();
    }

    /** Returns the name of the database that the URL names. */
    public String database() {
        try {
            return connection.getCatalog();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Whether the server's own time zone is UTC. If it is not, a column of wall-clock times may be in either. */
    public boolean isInUtc() {
        return localZone == null;
    }

    /** The server's own zone, if that is not UTC and has a name other than SYSTEM. */
    public Optional<ZoneId> serverZone() {
        try {
            return Optional.ofNullable(localZone).map(ZoneId::of);
        } catch (DateTimeException unnamed) {
            return Optional.empty();
        }
    }

    /** Makes a statement fail, and the session end, once the server has been silent for this long. */
    void limitSilence(Duration limit) {
        try {
            connection.setNetworkTimeout(Runnable::run, (int) limit.toMillis());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs a query whose result is small. */
    <T> List<T> list(String sql, RowMapper<T> mapper, String... parameters) {
        // A statement that the driver prepares by itself takes one round trip, and can be a SHOW.
        try (PreparedStatement statement =
                connection.unwrap(JdbcConnection.class).clientPrepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            List<T> all = new ArrayList<>();
            for (ResultSet rows = statement.executeQuery(); rows.next(); ) {
                all.add(mapper.map(rows));
            }
            return all;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Returns whether a query, whose result is small, has any row. */
    public boolean finds(String sql) {
        return !list(sql, row -> true).isEmpty();
    }

    /** Runs a statement that changes only this session. */
    void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Starts a query whose rows are read one at a time. The session can do nothing else until they have ended. */
    public SourceQuery query(String sql) {
        try {
            return new SourceQuery(this, sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** As {@link #query}, for one that the user wrote. */
    public SourceQuery queryOfUser(String sql) {
        try {
            return new SourceQuery(this, sql);
        } catch (SQLException e) {
            throw TaoException.invalid(
                    url + " refused the query (" + url.explain(e) + "); give --query one SELECT that only reads");
        }
    }

    @Override
    public void close() {
        disconnect(url, connection);
    }

    TaoException failure(SQLException cause) {
        return new TaoException(
                DENIED.contains(cause.getErrorCode()) ? ErrorCode.FORBIDDEN : ErrorCode.UNAVAILABLE,
                "a query of " + url + " failed (" + url.explain(cause) + ")");
    }

    Connection connection() {
        return connection;
    }

    private static Connection connect(DatabaseUrl url) {
        boolean mysql = url.file().isEmpty();
        try {
            return mysql ? MysqlLogin.connect(url, mysql()) : DriverManager.getConnection(url.withSecrets(), sqlite());
        } catch (SQLException e) {
            throw mysql
                    ? MysqlLogin.failure(url, e)
                    : TaoException.unavailable("cannot open " + url + " (" + url.explain(e) + "); check --jdbc");
        }
    }

    /** These win over the URL's own parameters. */
    private static Properties mysql() {
        var settings = new Properties();
        // In the text protocol, the server rounds a FLOAT to six digits.
        settings.put("useServerPrepStmts", "true");
        // Else text comes in its column's encoding, and Java has no character for five of latin1's bytes.
        settings.put("characterSetResults", "UTF-8");
        settings.put("useCursorFetch", "false");
        settings.put("netTimeoutForStreamingResults", "0");
        settings.put("maxRows", "-1");
        settings.put("tinyInt1isBit", "false");
        settings.put("yearIsDateType", "false");
        settings.put("zeroDateTimeBehavior", "CONVERT_TO_NULL");
        settings.put("allowMultiQueries", "false");
        settings.put("allowLoadLocalInfile", "false");
        // A silent reconnection would lose the session's settings.
        settings.put("autoReconnect", "false");
        settings.put("connectTimeout", "10000");
        return settings;
    }

    private static Properties sqlite() {
        var config = new SQLiteConfig();
        config.setReadOnly(true);
        return config.toProperties();
    }

    /** Returns the server's own time zone, unless that is UTC. */
    private static @Nullable String setUpMysql(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            String zone;
            try (ResultSet answer = statement.executeQuery(IS_UTC)) {
                zone = !answer.next() || answer.getBoolean(1) ? null : answer.getString(2);
            }
            statement.execute(MYSQL_SESSION);
            // The driver's setReadOnly never reaches MariaDB.
            statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
            return zone;
        }
    }

    private static void disconnect(DatabaseUrl url, Connection connection) {
        try {
            if (url.file().isEmpty()) {
                // To close, Connector/J would first read all the rows that are left.
                connection.abort(Runnable::run);
            } else {
                connection.close();
            }
        } catch (SQLException ignored) {
            // The session wrote nothing, so nothing depends on how it ends.
        }
    }
}
