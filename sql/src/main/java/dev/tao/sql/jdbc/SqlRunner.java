package dev.tao.sql.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.ShardMovedException;
import dev.tao.sql.StatementFailure;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements on one connection, for one piece of work. A driver's failure is thrown as {@code unavailable} and
 * remembered, so that nothing is committed after it and the connection is not used again.
 */
final class SqlRunner {
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface RowConsumer {
        void accept(ResultSet row) throws SQLException;
    }

    final Dialect dialect;
    private final Connection connection;
    private final DatabaseUrl url;
    private final String name;
    private @Nullable SQLException failure;
    private boolean repeatable = true;
    private @Nullable SqlScript script;

    /** {@code name} is what errors call the database. */
    SqlRunner(Connection connection, DatabaseUrl url, String name) {
        this.dialect = url.dialect();
        this.connection = connection;
        this.url = url;
        this.name = name;
    }

    static Blob blob(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? Blob.EMPTY : Blob.wrap(bytes);
    }

    static String text(ResultSet row, int column) throws SQLException {
        return new String(blob(row, column).array(), UTF_8);
    }

    <T> List<T> list(SqlStatement query, RowReader<T> reader) {
        List<T> found = new ArrayList<>();
        forEach(query, row -> found.add(reader.read(row)));
        return found;
    }

    void forEach(SqlStatement query, RowConsumer action) {
        try (PreparedStatement statement = connection.prepareStatement(query.text());
                ResultSet rows = bind(statement, query).executeQuery()) {
            while (rows.next()) {
                action.accept(rows);
            }
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** Runs a query whose rows are each a key and its value. */
    <K, V> Map<K, V> map(SqlStatement query, RowReader<Map.Entry<K, V>> reader) {
        return toMap(list(query, reader));
    }

    static <K, V> Map<K, V> toMap(List<Map.Entry<K, V>> entries) {
        Map<K, V> map = new HashMap<>();
        entries.forEach(entry -> map.put(entry.getKey(), entry.getValue()));
        return map;
    }

    <T> Optional<T> first(SqlStatement query, RowReader<T> reader) {
        return list(query, reader).stream().findFirst();
    }

    /** Runs a query that always returns one number. */
    long number(SqlStatement query) {
        return list(query, row -> row.getLong(1)).get(0);
    }

    long clockMicros() {
        return number(new SqlStatement("SELECT " + dialect.clock()));
    }

    /** Runs updates that carry about this many bytes of fields, in one round trip where that pays. */
    void together(long fieldBytes, Runnable updates) {
        if (dialect == Dialect.MYSQL && SqlScript.suits(fieldBytes)) {
            var all = new SqlScript();
            collect(all, updates);
            all.run(this);
        } else {
            updates.run();
        }
    }

    /** Adds the updates that {@code updates} makes to a script, and runs none. */
    void collect(SqlScript target, Runnable updates) {
        script = target;
        try {
            updates.run();
        } finally {
            script = null;
        }
    }

    /** Whether an update is now run as a prepared statement, of which there should be few different ones. */
    boolean prepares() {
        return script == null;
    }

    void update(SqlStatement query) {
        if (script != null) {
            script.add(query);
            return;
        }
        try (PreparedStatement statement = connection.prepareStatement(query.text())) {
            bind(statement, query).executeUpdate();
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    void execute(String text) {
        try {
            send(text);
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** Returns false at an error of this number, which leaves the connection usable. */
    boolean executeUnless(int expectedError, String text) {
        try {
            send(text);
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() == expectedError) {
                return false;
            }
            throw failed(e);
        }
    }

    private void send(String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(text);
        }
    }

    /** Runs several reads in one snapshot, on a session that otherwise commits each statement. */
    <T> T inSnapshot(Supplier<T> reads) {
        dialect.beginSnapshot().forEach(this::execute);
        try {
            return reads.get();
        } finally {
            rollBack();
        }
    }

    void beginWrite() {
        dialect.beginWrite().forEach(this::execute);
    }

    void commit() {
        if (failure != null) {
            throw failed(failure);
        }
        // As a statement, because the driver skips its own method if it believes that no transaction is open.
        execute("COMMIT");
    }

    /** Commits a single statement, unless the session does so itself. */
    void commitUnlessAutomatic() {
        try {
            if (!connection.getAutoCommit()) {
                commit();
            }
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** Never throws: a connection that cannot roll back is closed, which has the same effect. */
    void rollBack() {
        try (Statement statement = connection.createStatement()) {
            statement.execute("ROLLBACK");
        } catch (SQLException e) {
            failure = failure == null ? e : failure;
        }
    }

    /** From here on the work has effects outside the database, so a failure must not run it again. */
    void forbidRepeat() {
        repeatable = false;
    }

    boolean isRepeatable() {
        return repeatable;
    }

    @Nullable
    SQLException failure() {
        return failure;
    }

    /** Returns the failure of a commit that may have reached the server. */
    static TaoException inDoubt(TaoException failure) {
        return new TaoException(
                ErrorCode.OUTCOME_UNKNOWN,
                "a commit may or may not have landed: " + failure.getMessage(),
                failure.getCause());
    }

    TaoException notServed(int shard) {
        return ShardMovedException.notServed(name, shard);
    }

    private TaoException failed(SQLException cause) {
        failure = failure == null ? cause : failure;
        return new TaoException(
                ErrorCode.UNAVAILABLE,
                name + " failed: " + url.explain(cause),
                new StatementFailure(dialect.classify(cause)));
    }

    private static PreparedStatement bind(PreparedStatement statement, SqlStatement query) throws SQLException {
        int index = 1;
        for (Object value : query.parameters()) {
            if (value instanceof Blob blob) {
                statement.setBytes(index++, blob.array());
            } else {
                statement.setLong(index++, SqlStatement.toLong(value));
            }
        }
        return statement;
    }
}
