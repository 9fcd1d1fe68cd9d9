package dev.tao.node.harness;

import dev.tao.node.placement.Databases;
import dev.tao.schema.SchemaFile;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** The two real databases of the stories, with a connection to each for reading and changing rows behind the nodes' backs. */
public final class SqlTables implements AutoCloseable {
    public final Databases databases;
    final List<Connection> connections = new ArrayList<>();
    public final Backup empty;
    private final TestDatabases created;

    public SqlTables(Engine engine, String schema, int shards) {
        created = TestDatabases.create(engine, 2);
        JdbcDatabases.init(urls(), SchemaFile.parse(schema), OptionalInt.of(shards));
        databases = Databases.of(JdbcDatabases.open(urls()));
        try {
            connections.add(created.connect(0));
            connections.add(created.connect(1));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        empty = new Backup(connections);
    }

    public List<String> urls() {
        return created.urls();
    }

    public void execute(int database, String sql) {
        TestDatabases.execute(connections.get(database), sql);
    }

    /** Returns the first column of the first row. */
    public long queryLong(int database, String sql) {
        return TestDatabases.queryLong(connections.get(database), sql);
    }

    public boolean isMariaDb() {
        return TestDatabases.isMariaDb(connections.get(0));
    }

    /** Returns a counter of the first database's MySQL server. */
    public long serverStatus(String name) {
        try (Statement statement = connections.get(0).createStatement();
                ResultSet row = statement.executeQuery("SHOW GLOBAL STATUS LIKE '" + name + "'")) {
            row.next();
            return row.getLong(2);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws SQLException {
        databases.close();
        for (Connection connection : connections) {
            connection.close();
        }
        created.close();
    }
}
