package dev.tao.sql.testing;

import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.sql.OpenedStores;
import dev.tao.sql.Store;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

/** Fresh, empty databases that are dropped on closing. On MySQL they alternate between two servers where it can have two. */
public final class TestDatabases implements AutoCloseable {
    private final List<String> urls = new ArrayList<>();
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();

    private TestDatabases() {}

    public static TestDatabases create(Engine engine, int count) {
        var databases = new TestDatabases();
        for (int i = 0; i < count; i++) {
            if (engine == Engine.SQLITE) {
                Path folder = TempFolders.create();
                databases.urls.add(JdbcDatabases.sqliteUrl(folder.resolve("tao.db")));
                databases.cleanUps.push(() -> TempFolders.delete(folder));
            } else {
                MySqlServer server = MySqlServer.get(i);
                String name = "tao_test_" + UUID.randomUUID().toString().replace("-", "");
                execute(server.url(""), "CREATE DATABASE " + name);
                databases.urls.add(server.url(name));
                databases.cleanUps.push(() -> execute(server.url(""), "DROP DATABASE IF EXISTS " + name));
            }
        }
        return databases;
    }

    public List<String> urls() {
        return List.copyOf(urls);
    }

    /** Opens a cluster of one database, by any URL that leads to it. The store is closed with these databases. */
    public Store open(String url) {
        OpenedStores opened = JdbcDatabases.open(List.of(url));
        cleanUps.push(opened::close);
        return opened.catalog();
    }

    /** Starts a proxy to a MySQL database's server. It is closed with these databases. */
    public TcpProxy proxy(int index) {
        var proxy = new TcpProxy(MySqlServer.get(index).address());
        cleanUps.push(proxy::close);
        return proxy;
    }

    /** A MySQL database's URL by way of a proxy. */
    public String urlThrough(int index, TcpProxy proxy) {
        return urls.get(index).replaceFirst("(//(?:[^/@]*@)?)[^/]*", "$1127.0.0.1:" + proxy.port());
    }

    /** A connection of the test's own, as for holding a lock. */
    public Connection connect(int index) throws SQLException {
        return connect(urls.get(index));
    }

    public void execute(int index, String sql) {
        execute(urls.get(index), sql);
    }

    /** Fills an empty database as restoring a backup of another would. */
    public void copy(int from, int to) throws SQLException {
        copy(urls.get(from), urls.get(to));
    }

    /** Returns the first column of the first row. */
    public long queryLong(int index, String sql) {
        try (Connection connection = connect(index)) {
            return queryLong(connection, sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    public static long queryLong(Connection connection, String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            if (!rows.next()) {
                throw new IllegalStateException("no row from " + sql);
            }
            return rows.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    public boolean isMariaDb() {
        try (Connection connection = connect(0)) {
            return isMariaDb(connection);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static boolean isMariaDb(Connection connection) {
        return queryLong(connection, "SELECT VERSION() LIKE '%MariaDB%'") == 1;
    }

    @Override
    public void close() {
        while (!cleanUps.isEmpty()) {
            cleanUps.pop().run();
        }
    }

    static Connection connect(String url) throws SQLException {
        var settings = new Properties();
        settings.put("busy_timeout", "30000");
        return DriverManager.getConnection(url, settings);
    }

    static void execute(String url, String sql) {
        try (Connection connection = connect(url)) {
            execute(connection, sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    public static void execute(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    public static void copy(String fromUrl, String toUrl) throws SQLException {
        if (fromUrl.startsWith("jdbc:sqlite:")) {
            execute(fromUrl, "VACUUM INTO '" + toUrl.substring("jdbc:sqlite:".length()) + "'");
            return;
        }
        try (Connection from = connect(fromUrl);
                Connection to = connect(toUrl);
                Statement listing = from.createStatement();
                ResultSet tables = listing.executeQuery("SHOW TABLES")) {
            while (tables.next()) {
                copy(tables.getString(1), from, to);
            }
        }
    }

    private static void copy(String table, Connection from, Connection to) throws SQLException {
        try (Statement reader = from.createStatement();
                Statement creator = to.createStatement()) {
            ResultSet definition = reader.executeQuery("SHOW CREATE TABLE " + table);
            definition.next();
            creator.execute(definition.getString(2));
            ResultSet rows = reader.executeQuery("SELECT * FROM " + table);
            int columns = rows.getMetaData().getColumnCount();
            try (PreparedStatement insert =
                    to.prepareStatement("INSERT INTO " + table + " VALUES (?" + ", ?".repeat(columns - 1) + ")")) {
                while (rows.next()) {
                    for (int column = 1; column <= columns; column++) {
                        insert.setObject(column, rows.getObject(column));
                    }
                    insert.executeUpdate();
                }
            }
        }
    }
}
