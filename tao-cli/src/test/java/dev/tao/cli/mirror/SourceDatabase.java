package dev.tao.cli.mirror;

import static org.awaitility.Awaitility.await;

import dev.tao.sql.testing.PrivateServer;
import dev.tao.sql.testing.TestDatabases;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** An application's database, on a server with a binary log that the tests of one JVM share. TAO_TEST_SOURCE can name another server. */
public final class SourceDatabase implements AutoCloseable {
    private static final String READER = "reader@'127.0.0.1'";
    private static String serverUrl;

    private final String name =
            "app_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    private final Connection connection;

    public SourceDatabase(String... statements) throws SQLException {
        connection = DriverManager.getConnection(serverUrl());
        execute(
                "CREATE DATABASE " + name + " CHARACTER SET utf8mb4",
                "USE " + name,
                "SET time_zone = '+00:00'",
                "GRANT SELECT ON " + name + ".* TO " + READER);
        execute(statements);
    }

    /** Returns its URL for an account with only the documented grants. */
    public String url() {
        return urlOf("reader");
    }

    /** The password of each account that a test makes is its name. */
    public String urlOf(String user) {
        return serverUrl()
                .replace("/?", "/" + name + "?")
                .replaceFirst("user=[^&]*", "user=" + user)
                .replaceFirst("password=[^&]*", "password=" + user);
    }

    public String name() {
        return name;
    }

    /** Runs statements in one session that lasts. */
    public void execute(String... statements) {
        Stream.of(statements).forEach(sql -> TestDatabases.execute(connection, sql));
    }

    /** Deletes all that the binary log holds so far. The server keeps a file for a moment after it has begun the next. */
    public void purgeLog() {
        execute("FLUSH BINARY LOGS");
        await().until(() -> {
            List<String> files = logFiles();
            execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
            return logFiles().size() == 1;
        });
    }

    public long count(String from) {
        return TestDatabases.queryLong(connection, "SELECT COUNT(*) FROM " + from);
    }

    public boolean isMariaDb() {
        return TestDatabases.isMariaDb(connection);
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            execute("DROP DATABASE " + name);
        }
    }

    private List<String> logFiles() throws SQLException {
        List<String> files = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SHOW BINARY LOGS")) {
            while (rows.next()) {
                files.add(rows.getString(1));
            }
        }
        return files;
    }

    private static synchronized String serverUrl() {
        if (serverUrl == null) {
            serverUrl = Optional.ofNullable(System.getenv("TAO_TEST_SOURCE"))
                    .orElseGet(() -> PrivateServer.start(
                                    "--log-bin=binlog",
                                    "--server-id=1",
                                    "--binlog-format=ROW",
                                    "--default-time-zone=+00:00",
                                    "--loose-gtid-mode=ON",
                                    "--loose-enforce-gtid-consistency=ON")
                            .url());
            try (Connection admin = DriverManager.getConnection(serverUrl)) {
                TestDatabases.execute(admin, "CREATE USER IF NOT EXISTS " + READER + " IDENTIFIED BY 'reader'");
                TestDatabases.execute(admin, "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + READER);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
        return serverUrl;
    }
}
