package dev.tao.cli.source;

import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.jdbc.MysqlLogin;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One run of a query on MySQL, MariaDB or SQLite, in a session that cannot write. It holds one row at a time. */
public final class SourceQuery implements AutoCloseable {
    /** How long the server waits while the import is not reading. This is the most that it accepts. */
    private static final long WRITE_TIMEOUT_SECONDS = Duration.ofDays(365).toSeconds();

    /** Undoes the server defaults that would cut a result short, or shift a TIMESTAMP. */
    private static final String MYSQL_SESSION = "SET SESSION time_zone = '+00:00', sql_big_selects = 1,"
            + " sql_select_limit = 18446744073709551615, net_write_timeout = " + WRITE_TIMEOUT_SECONDS
            + " /*M!100101 , max_statement_time = 0 */ /*!50708 , max_execution_time = 0 */";

    /** A zone with summer time is UTC for half of the year. */
    private static final String IS_UTC =
            "SELECT UNIX_TIMESTAMP('2024-01-01') = 1704067200 AND UNIX_TIMESTAMP('2024-07-01') = 1719792000, @@time_zone";

    private final DatabaseUrl url;
    private final Connection connection;

    /** The server's own time zone as it names it, or null if that is UTC. */
    private final @Nullable String localZone;

    private final ResultSet rows;
    private final List<String> labels = new ArrayList<>();
    private final List<SqlType> types = new ArrayList<>();

    private SourceQuery(DatabaseUrl url, Connection connection, String sql) throws SQLException {
        this.url = url;
        this.connection = connection;
        boolean mysql = url.file().isEmpty();
        this.localZone = mysql ? setUpMysql(connection) : null;
        PreparedStatement statement = connection.prepareStatement(sql);
        if (mysql) {
            // This size tells Connector/J to stream. With any other it reads the whole result first.
            statement.setFetchSize(Integer.MIN_VALUE);
        }
        this.rows = statement.executeQuery();
        ResultSetMetaData columns = rows.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            labels.add(columns.getColumnLabel(i));
            types.add(mysql ? SqlType.ofMysql(columns.getColumnTypeName(i)) : SqlType.SQLITE);
        }
    }

    /** {@code caFile} holds the authorities that sign the server's certificate. */
    public static SourceQuery run(String jdbcUrl, @Nullable Path caFile, String sql) {
        DatabaseUrl url = DatabaseUrl.parseAll(List.of(jdbcUrl), caFile).get(0);
        Connection connection = connect(url);
        try {
            return new SourceQuery(url, connection, sql);
        } catch (SQLException e) {
            disconnect(url, connection);
            throw TaoException.invalid(
                    url + " refused the query (" + url.explain(e) + "); give --query one SELECT that only reads");
        }
    }

    public List<String> labels() {
        return List.copyOf(labels);
    }

    /** Whether a column holds wall-clock times, on a server whose own zone suggests that they are not UTC. */
    public boolean mayBeLocalTime(int column) {
        return localZone != null && (types.get(column) == SqlType.DATETIME || types.get(column) == SqlType.DATE);
    }

    /** The server's own zone, if that is not UTC and has a name other than SYSTEM. */
    public Optional<ZoneId> serverZone() {
        try {
            return Optional.ofNullable(localZone).map(ZoneId::of);
        } catch (DateTimeException unnamed) {
            return Optional.empty();
        }
    }

    /** Moves to the next row, if there is one. */
    public boolean next() throws IOException {
        try {
            return rows.next();
        } catch (SQLException e) {
            throw new IOException(url + " broke off the query (" + url.explain(e) + ")");
        }
    }

    /** Returns a value of the current row as text to parse into a field of the wanted type, or null if it has none. */
    public @Nullable String text(int column, FieldType wanted) {
        try {
            return types.get(column).text(rows, column + 1, wanted);
        } catch (SQLException | DateTimeException e) {
            throw unreadable(column, TaoException.quote(url.explain(e)));
        } catch (CharacterCodingException e) {
            throw unreadable(column, "its bytes are not UTF-8; use a bytes field, or convert it in the query");
        }
    }

    @Override
    public void close() {
        disconnect(url, connection);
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

    private TaoException unreadable(int column, String cause) {
        return TaoException.invalid("column " + TaoException.quote(labels.get(column)) + " cannot be read: " + cause);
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
