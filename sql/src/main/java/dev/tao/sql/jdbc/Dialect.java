package dev.tao.sql.jdbc;

import dev.tao.sql.StatementFailure;
import dev.tao.sql.Store;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** Everything that is spelled differently on MySQL (with MariaDB) and on SQLite. */
enum Dialect {
    MYSQL,
    SQLITE;

    /** MySQL's errors for an unknown database or table. */
    private static final Set<Integer> MISSING = Set.of(1049, 1146);
    /** For a server, a transaction or an engine that is read-only. */
    private static final Set<Integer> READ_ONLY = Set.of(1015, 1036, 1290, 1792, 1836, 1874);
    /** For a connection that was killed or idle too long. */
    private static final Set<Integer> CLOSED = Set.of(1927, 4031);

    /** The database's clock in microseconds. Unlike NOW, SYSDATE is read after any wait for a lock. */
    String clock() {
        return this == MYSQL
                ? "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', SYSDATE(6))"
                : "CAST(ROUND(unixepoch('subsec') * 1000) AS INTEGER) * 1000";
    }

    /**
     * Whether the server is read-only, as bytes: 0 or 1 up to MariaDB 11, and a word from 12 on. Aurora's readers set only
     * {@code innodb_read_only}.
     */
    String readOnly() {
        return this == MYSQL ? "CAST(IF(@@global.innodb_read_only, 1, @@global.read_only) AS BINARY)" : "x'30'";
    }

    /** Follows a table's name, so that no plan depends on statistics. */
    String using(String index) {
        return this == MYSQL ? " FORCE INDEX (" + index + ")" : " INDEXED BY " + index;
    }

    String usingKeyOf(Table table) {
        return using(this == MYSQL ? "PRIMARY" : "sqlite_autoindex_" + table.sqlName + "_1");
    }

    String byKey(Table table) {
        return table.sqlName + usingKeyOf(table);
    }

    /** MySQL takes an index hint only in its multi-table form of DELETE. */
    String deleteFrom(Table table, String hint) {
        return (this == MYSQL ? "DELETE " + table.sqlName + " FROM " : "DELETE FROM ") + table.sqlName + hint;
    }

    String deleteFrom(Table table) {
        return deleteFrom(table, usingKeyOf(table));
    }

    /** Ends an INSERT so that it replaces these columns of a row that is already there. */
    String orUpdate(List<String> columns) {
        return columns.stream()
                .map(column -> column + (this == MYSQL ? " = VALUES(" + column + ")" : " = excluded." + column))
                .collect(Collectors.joining(
                        ", ", this == MYSQL ? " ON DUPLICATE KEY UPDATE " : " ON CONFLICT DO UPDATE SET ", ""));
    }

    /** Opens a second SELECT that has its own ORDER BY and LIMIT; ")" closes it. */
    String unionAll() {
        return this == MYSQL ? " UNION ALL (" : " UNION ALL SELECT * FROM (";
    }

    /** An inner join that takes its tables in the order given. */
    String orderedJoin() {
        return this == MYSQL ? " STRAIGHT_JOIN " : " CROSS JOIN ";
    }

    /** Opens a list of tuples after IN. SQLite seeks by every column only if the list is wrapped in a SELECT. */
    String tuples() {
        return this == MYSQL ? "(" : "(SELECT * FROM (VALUES ";
    }

    String endTuples() {
        return this == MYSQL ? ")" : "))";
    }

    /**
     * Compares columns with values as tuples. Each engine seeks with only one of the two spellings, and with the other
     * walks through every row that ties on the first column.
     */
    SqlStatement compare(List<String> columns, String operator, Object... values) {
        if (this == SQLITE) {
            return new SqlStatement(
                    "(" + String.join(", ", columns) + ") " + operator + " " + SqlStatement.tuple(values.length),
                    values);
        }
        var query = new SqlStatement("");
        int last = values.length - 1;
        for (int i = 0; i < last; i++) {
            String column = columns.get(i);
            query.add("(" + column + " " + operator.charAt(0) + " ? OR " + column + " = ? AND ", values[i], values[i]);
        }
        return query.add(columns.get(last) + " " + operator + " ?" + ")".repeat(last), values[last]);
    }

    /** SQLite has no row locks; its transactions lock the file as they begin. */
    String forUpdate(boolean skipLocked) {
        return this == SQLITE ? "" : skipLocked ? " FOR UPDATE SKIP LOCKED" : " FOR UPDATE";
    }

    boolean hasRowLocks() {
        return this == MYSQL;
    }

    /**
     * Returns the statements that start a transaction on the writer's connection. On MySQL autocommit is off, which
     * saves a round trip.
     */
    List<String> beginWrite() {
        return this == MYSQL ? List.of() : List.of(beginExplicitWrite());
    }

    /** What starts a transaction on a session that otherwise commits each statement. */
    String beginExplicitWrite() {
        return this == MYSQL ? "START TRANSACTION" : "BEGIN IMMEDIATE";
    }

    List<String> beginSnapshot() {
        return this == MYSQL
                ? List.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY")
                : List.of("BEGIN");
    }

    boolean autoCommits(ConnectionPurpose purpose) {
        return this == SQLITE || purpose != ConnectionPurpose.WRITER;
    }

    Connection connect(DatabaseUrl url, ConnectionPurpose purpose, ConnectionFactory.Target target)
            throws SQLException {
        var settings = new Properties();
        if (this == SQLITE) {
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
    List<String> setUp(ConnectionPurpose purpose) {
        if (this == SQLITE) {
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

    /** Whether the database, or a table in it, has not been created. */
    boolean isMissing(SQLException failure) {
        return this == MYSQL
                ? MISSING.contains(failure.getErrorCode())
                : String.valueOf(failure.getMessage()).contains("no such table");
    }

    boolean isReadOnly(SQLException failure) {
        return this == MYSQL && READ_ONLY.contains(failure.getErrorCode());
    }

    /** Whether the server had closed the connection, as opposed to not answering in time. */
    boolean isClosed(SQLException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SocketTimeoutException) {
                return false;
            }
        }
        return String.valueOf(failure.getSQLState()).startsWith("08")
                || (this == MYSQL && CLOSED.contains(failure.getErrorCode()));
    }

    StatementFailure.Kind classify(SQLException failure) {
        if (this == SQLITE) {
            return switch (SQLiteErrorCode.getErrorCode(failure.getErrorCode())) {
                case SQLITE_FULL -> StatementFailure.Kind.FULL;
                case SQLITE_BUSY -> StatementFailure.Kind.LOCK_WAIT;
                case SQLITE_READONLY -> StatementFailure.Kind.READ_ONLY;
                default -> StatementFailure.Kind.OTHER;
            };
        }
        if (isReadOnly(failure)) {
            return StatementFailure.Kind.READ_ONLY;
        }
        if (isClosed(failure) || String.valueOf(failure.getSQLState()).startsWith("08")) {
            return StatementFailure.Kind.CONNECTION;
        }
        return switch (failure.getErrorCode()) {
            case 1021, 1114 -> StatementFailure.Kind.FULL;
            case 1205, 1213 -> StatementFailure.Kind.LOCK_WAIT;
            case 1062 -> StatementFailure.Kind.DUPLICATE_KEY;
            case 1044, 1142 -> StatementFailure.Kind.DENIED;
            default -> StatementFailure.Kind.OTHER;
        };
    }
}
