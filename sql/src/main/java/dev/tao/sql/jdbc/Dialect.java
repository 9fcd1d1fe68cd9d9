package dev.tao.sql.jdbc;

import dev.tao.sql.StatementFailure;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.sqlite.SQLiteErrorCode;

/** The SQL and the errors that differ between MySQL (with MariaDB) and SQLite. */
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
