package dev.tao.sql.jdbc;

import dev.tao.sql.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** The driver's settings and the session's, for each kind of connection. They outrank those of the URL and of the server. */
final class SessionSettings {
    private SessionSettings() {}

    static boolean autoCommits(Dialect dialect, ConnectionPurpose purpose) {
        return dialect == Dialect.SQLITE || purpose != ConnectionPurpose.WRITER;
    }

    static Connection connect(DatabaseUrl url, ConnectionPurpose purpose, ConnectionFactory.Target target)
            throws SQLException {
        return url.dialect() == Dialect.SQLITE ? connectToSqlite(url, purpose) : connectToMysql(url, purpose, target);
    }

    private static Connection connectToSqlite(DatabaseUrl url, ConnectionPurpose purpose) throws SQLException {
        var settings = new Properties();
        settings.put("synchronous", "FULL");
        settings.put("busy_timeout", Integer.toString(purpose.timeoutMillis));
        settings.put("jdbc.get_generated_keys", "false");
        var config = new SQLiteConfig(settings);
        // SQLite would let everyone read the file, so SqliteFiles creates it.
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        try {
            return config.createConnection(url.withSecrets());
        } catch (SQLException e) {
            throw new SQLException(url.explain(e), e.getSQLState(), e.getErrorCode());
        }
    }

    private static Connection connectToMysql(
            DatabaseUrl url, ConnectionPurpose purpose, ConnectionFactory.Target target) throws SQLException {
        var settings = new Properties();
        settings.put("useServerPrepStmts", "true");
        settings.put("cachePrepStmts", "true");
        settings.put("prepStmtCacheSize", "400");
        settings.put("prepStmtCacheSqlLimit", "65536");
        settings.put("useLocalSessionState", "true");
        // After a commit, the pool's rollback then costs no round trip.
        settings.put("useLocalTransactionState", "true");
        // A compare-and-set counts the rows that it found, even those that it leaves as they are.
        settings.put("useAffectedRows", "false");
        settings.put("allowMultiQueries", "true");
        // A silent reconnection would lose the session's settings and half a transaction.
        settings.put("autoReconnect", "false");
        settings.put("autoReconnectForPools", "false");
        settings.put("dnsSrv", "false");
        // The driver would cut every result short without saying so.
        settings.put("maxRows", "-1");
        settings.put("connectTimeout", "2000");
        // For logging in; the session's own timeout, which may be far longer, follows.
        settings.put("socketTimeout", "3000");
        settings.put("socketFactory", WriteTimeoutSockets.class.getName());
        settings.put("createDatabaseIfNotExist", Boolean.toString(target == ConnectionFactory.Target.NEW_DATABASE));
        if (target == ConnectionFactory.Target.SERVER) {
            settings.put("dbname", "");
        }
        Connection connection = MysqlLogin.connect(url, settings);
        connection.setNetworkTimeout(Runnable::run, purpose.timeoutMillis);
        return connection;
    }

    /** Overrides every server default that would change what our statements mean or how they are planned. */
    static List<String> statements(Dialect dialect, ConnectionPurpose purpose) {
        if (dialect == Dialect.SQLITE) {
            return purpose == ConnectionPurpose.SETUP ? List.of() : List.of("PRAGMA journal_mode = WAL");
        }
        // MariaDB alone runs /*M! */, and MySQL alone runs /*!50709 */. Both keep a long IN list a range scan.
        String common = "SET SESSION autocommit = 1, completion_type = 'NO_CHAIN', time_zone = '+00:00',"
                + " sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_safe_updates = 0, sql_big_selects = 1,"
                + " sql_select_limit = 18446744073709551615"
                + " /*M!100318 , in_predicate_conversion_threshold = 0, optimizer_switch = 'subquery_cache=off' */"
                + " /*!50709 , range_optimizer_max_mem_size = 0 */";
        String timeouts = purpose == ConnectionPurpose.WRITER
                ? ", wait_timeout = %1$s, net_read_timeout = %1$s, net_write_timeout = %1$s, innodb_lock_wait_timeout = %2$s"
                                .formatted(Store.WRITER_SILENCE_SECONDS, Store.LOCK_WAIT_SECONDS)
                        // Inside a transaction, MariaDB uses any of these that is set instead of wait_timeout.
                        + " /*M!100300 , idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,"
                        + " idle_write_transaction_timeout = 0 */"
                : "";
        // Behind a backup or DDL, a statement would wait for a table's lock in silence for a day or more.
        String tableLocks =
                purpose == ConnectionPurpose.SETUP ? "" : ", lock_wait_timeout = " + Store.LOCK_WAIT_SECONDS;
        return List.of(
                common + timeouts + tableLocks,
                "SET SESSION TRANSACTION ISOLATION LEVEL "
                        + (purpose == ConnectionPurpose.READER ? "REPEATABLE READ" : "READ COMMITTED"));
    }
}
