package dev.tao.node.harness;

import dev.tao.sql.testing.TestDatabases;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A copy of every table that a running cluster changes. */
public final class Backup {
    private static final List<String> TABLES = List.of(
            "catalog", "nodes", "shards", "objects", "assocs", "counts", "tombstones", "log", "outbox", "requests");

    private final List<Connection> connections;
    private final List<Map<String, List<Object[]>>> copies = new ArrayList<>();

    Backup(List<Connection> connections) {
        this.connections = connections;
        for (Connection connection : connections) {
            Map<String, List<Object[]>> copy = new HashMap<>();
            try {
                for (String table : TABLES) {
                    copy.put(table, read(connection, table));
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            copies.add(copy);
        }
    }

    /** Puts the databases back as they were, even while nodes are running. */
    public void restore() {
        IntStream.range(0, copies.size()).forEach(this::restore);
    }

    public void restore(int database) {
        Connection connection = connections.get(database);
        try {
            connection.setAutoCommit(false);
            for (String table : TABLES) {
                replace(connection, table, copies.get(database).get(table));
            }
            connection.commit();
            connection.setAutoCommit(true);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<Object[]> read(Connection connection, String table) throws SQLException {
        List<Object[]> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery("SELECT * FROM tao_" + table)) {
            while (found.next()) {
                Object[] row = new Object[found.getMetaData().getColumnCount()];
                for (int i = 0; i < row.length; i++) {
                    row[i] = found.getObject(i + 1);
                }
                rows.add(row);
            }
        }
        return rows;
    }

    private static void replace(Connection connection, String table, List<Object[]> rows) throws SQLException {
        TestDatabases.execute(connection, "DELETE FROM tao_" + table);
        for (Object[] row : rows) {
            try (PreparedStatement insert = connection.prepareStatement(
                    "INSERT INTO tao_" + table + " VALUES (?" + ", ?".repeat(row.length - 1) + ")")) {
                for (int i = 0; i < row.length; i++) {
                    insert.setObject(i + 1, row[i]);
                }
                insert.execute();
            }
        }
    }
}
