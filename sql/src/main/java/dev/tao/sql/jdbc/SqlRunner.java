package dev.tao.sql.jdbc;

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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements on one connection, for one piece of work. A driver's failure is thrown as {@code unavailable} and
 * remembered, so that nothing is committed after it and the connection is not used again.
 */
final class SqlRunner {
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private static final int TOGETHER_CHARS_MAX = 16 << 10;

    final Dialect dialect;
    private final Connection connection;
    private final DatabaseUrl url;
    private final String name;
    private @Nullable SQLException failure;
    private boolean repeatable = true;
    private @Nullable List<SqlStatement> collected;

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

    <T> List<T> list(SqlStatement query, RowReader<T> reader) {
        try (PreparedStatement statement = connection.prepareStatement(query.text());
                ResultSet rows = bind(statement, query).executeQuery()) {
            List<T> found = new ArrayList<>();
            while (rows.next()) {
                found.add(reader.read(rows));
            }
            return found;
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

    /**
     * Collects the updates that {@code updates} makes, and runs them. If they are short, MySQL gets them in one round
     * trip, which saves more than parsing them costs. Long ones are cheaper as prepared statements.
     */
    void together(Runnable updates) {
        List<SqlStatement> all = new ArrayList<>();
        collected = all;
        try {
            updates.run();
        } finally {
            collected = null;
        }
        if (dialect == Dialect.MYSQL
                && all.size() > 1
                && all.stream().mapToLong(SqlStatement::literalLength).sum() <= TOGETHER_CHARS_MAX) {
            execute(all.stream().map(SqlStatement::withLiterals).collect(Collectors.joining(";")));
        } else {
            all.forEach(this::update);
        }
    }

    void update(SqlStatement query) {
        if (collected != null) {
            collected.add(query);
            return;
        }
        try (PreparedStatement statement = connection.prepareStatement(query.text())) {
            bind(statement, query).executeUpdate();
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    void execute(String text) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(text);
        } catch (SQLException e) {
            throw failed(e);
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
        try {
            // Through the JDBC method where it applies, or the pool would spend a round trip on a rollback.
            if (connection.getAutoCommit()) {
                execute("COMMIT");
            } else {
                connection.commit();
            }
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** Commits a single statement, unless the session does so itself. */
    void commitUnlessAutomatic() {
        try {
            if (!connection.getAutoCommit()) {
                connection.commit();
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
