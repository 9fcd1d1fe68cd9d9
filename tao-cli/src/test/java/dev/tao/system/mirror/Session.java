package dev.tao.system.mirror;

import dev.tao.sql.testing.TestDatabases;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One of the application's connections to the source. */
final class Session implements AutoCloseable {
    /** A statement failed. */
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final String state;

        Failure(String sql, SQLException cause) {
            super(sql + ": " + cause.getMessage(), cause);
            this.state = String.valueOf(cause.getSQLState());
        }

        boolean isDisconnection() {
            return state.startsWith("08");
        }

        boolean isOfConstraint() {
            return state.startsWith("23");
        }
    }

    private final Connection connection;
    private final boolean isMariaDb;
    private long statements;

    Session(String url) {
        try {
            connection = DriverManager.getConnection(url + "&characterEncoding=UTF-8&socketTimeout=60000");
        } catch (SQLException e) {
            throw new Failure("connecting", e);
        }
        run("SET sql_mode = 'STRICT_ALL_TABLES'");
        isMariaDb = TestDatabases.isMariaDb(connection);
    }

    boolean isMariaDb() {
        return isMariaDb;
    }

    /** Returns how many have been {@linkplain #run run}. */
    long statements() {
        return statements;
    }

    void run(String... all) {
        for (String sql : all) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
                statements++;
            } catch (SQLException e) {
                throw new Failure(sql, e);
            }
        }
    }

    /** Returns each value as text, with "null" for NULL. */
    List<List<String>> rows(String query) {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<List<String>> rows = new ArrayList<>();
            int columns = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= columns; column++) {
                    row.add(String.valueOf(result.getString(column)));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new Failure(query, e);
        }
    }

    String value(String query) {
        return rows(query).get(0).get(0);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new Failure("closing", e);
        }
    }
}
