package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One database while a cluster is being set up or opened, on a connection of its own. */
final class SetupConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SetupConnection.class);

    private final DatabaseUrl url;
    private final Connection connection;
    private SqlRunner sql;
    private @Nullable DatabaseIdentity identity;

    private SetupConnection(DatabaseUrl url, Connection connection) {
        this.url = url;
        this.connection = connection;
        this.sql = new SqlRunner(connection, url, url.toString());
    }

    static SetupConnection connect(DatabaseUrl url, boolean create) {
        return find(url).orElseGet(() -> {
            if (!create) {
                throw notInitialised(url);
            }
            return create(url);
        });
    }

    /** Empty if the server has no such database, or there is no such file. */
    static Optional<SetupConnection> find(DatabaseUrl url) {
        if (url.file().filter(Files::notExists).isPresent()) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    new SetupConnection(url, new ConnectionFactory(url, ConnectionPurpose.SETUP).getConnection()));
        } catch (SQLException e) {
            if (url.dialect().isMissing(e)) {
                return Optional.empty();
            }
            throw cannotOpen(url, e);
        }
    }

    /** For asking a MySQL server about itself, whether or not it has the database. */
    static SetupConnection serverOf(DatabaseUrl url) {
        return connect(url, ConnectionFactory.Target.SERVER);
    }

    /** Call this only for a missing database, since creating one needs a privilege that opening one does not. */
    private static SetupConnection create(DatabaseUrl url) {
        try {
            if (url.file().isPresent()) {
                SqliteFiles.create(url.file().get());
            }
        } catch (IOException e) {
            throw TaoException.invalid("cannot create " + url + "; choose a path that you can write to");
        }
        return connect(url, ConnectionFactory.Target.NEW_DATABASE);
    }

    private static SetupConnection connect(DatabaseUrl url, ConnectionFactory.Target target) {
        try {
            return new SetupConnection(url, new ConnectionFactory(url, ConnectionPurpose.SETUP).connect(target));
        } catch (SQLException e) {
            throw cannotOpen(url, e);
        }
    }

    private static TaoException cannotOpen(DatabaseUrl url, SQLException e) {
        return url.file().isEmpty()
                ? MysqlLogin.failure(url, e)
                : TaoException.invalid(
                        "cannot open " + url + " (" + e.getMessage() + "); check the file and its permissions");
    }

    static TaoException givenTwice(DatabaseUrl one, DatabaseUrl other) {
        return TaoException.invalid(
                one + " and " + other + " are the same database, or copies of one; give each database once");
    }

    private static TaoException notInitialised(Object database) {
        return TaoException.invalid(database + " is not initialised; run tao init with all of the cluster's databases");
    }

    DatabaseUrl url() {
        return url;
    }

    SqlRunner sql() {
        return sql;
    }

    /** Returns the identity as it was last read. */
    DatabaseIdentity identity() {
        if (identity == null) {
            throw notInitialised(this);
        }
        return identity;
    }

    /** Empty until the tables have been created. */
    Optional<DatabaseIdentity> readIdentity() {
        identity = ifTableExists(open -> DatabaseIdentity.read(open, ""))
                .flatMap(found -> found)
                .orElse(null);
        // After the read, so that a file that is not a database keeps its permissions.
        url.file().ifPresent(SqliteFiles::restrict);
        if (identity != null && identity.format() > Migrations.FORMAT) {
            throw TaoException.invalid(this + " is in format " + identity.format()
                    + ", from a newer tao than this one, which knows format " + Migrations.FORMAT + "; upgrade tao");
        }
        return Optional.ofNullable(identity);
    }

    <T> Optional<T> ifTableExists(Function<SqlRunner, T> read) {
        try {
            return Optional.of(read.apply(sql));
        } catch (TaoException e) {
            SQLException cause = sql.failure();
            if (cause == null || !url.dialect().isMissing(cause)) {
                throw e;
            }
            sql = new SqlRunner(connection, url, url.toString());
            return Optional.empty();
        }
    }

    /** Reads its identity, and says whether it has joined a cluster. */
    boolean isMember() {
        return readIdentity().filter(DatabaseIdentity::hasJoined).isPresent();
    }

    /** Reads its identity, and refuses a database that a node cannot use as it is. */
    DatabaseIdentity requireMember() {
        DatabaseIdentity member =
                readIdentity().filter(DatabaseIdentity::hasJoined).orElseThrow(() -> notInitialised(this));
        if (member.format() < Migrations.FORMAT) {
            throw TaoException.invalid(this + " has the tables of an older tao; run tao init to migrate them");
        }
        return member;
    }

    /** Begins a transaction that keeps every other {@code tao init} out of this database. */
    void lock() {
        sql.execute(url.dialect().beginExplicitWrite());
        identity = DatabaseIdentity.read(sql, url.dialect().forUpdate(false)).orElse(null);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Closing {} failed: {}", url, url.explain(e));
        }
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
