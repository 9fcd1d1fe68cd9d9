package dev.tao.sql.testing;

import dev.tao.loadtest.servers.TcpProxy;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** A database whose address, a proxy, moves from one MySQL server to another while the old connections stay open. */
public final class Switchover implements AutoCloseable {
    private final MySqlServer old = MySqlServer.get(0);
    private final MySqlServer promoted = MySqlServer.get(1);
    private final TcpProxy address = new TcpProxy(old.address());
    /** Of the database, and of an account of its own, because read_only does not bind an administrator. */
    private final String name = "tao_test_" + Long.toHexString(new Random().nextLong());

    private final String password = UUID.randomUUID().toString();

    public Switchover() {
        for (MySqlServer server : List.of(old, promoted)) {
            TestDatabases.execute(server.url(""), "CREATE DATABASE " + name);
            TestDatabases.execute(server.url(""), "CREATE USER " + name + " IDENTIFIED BY '" + password + "'");
            TestDatabases.execute(server.url(""), "GRANT ALL ON " + name + ".* TO " + name);
        }
    }

    /** False with TAO_TEST_MYSQL, which names one server. */
    public static boolean hasTwoServers() {
        return !MySqlServer.get(0).address().equals(MySqlServer.get(1).address());
    }

    public String url() {
        return "jdbc:mysql://127.0.0.1:" + address.port() + "/" + name + "?user=" + name + "&password=" + password;
    }

    public void makeReadOnly() {
        TestDatabases.execute(old.url(""), "SET GLOBAL read_only = ON");
    }

    /** Copies every row to the other server, as replication would have, and sends new connections there. */
    public void promote() throws SQLException {
        TestDatabases.copy(old.url(name), promoted.url(name));
        address.redirect(promoted.address().getPort());
    }

    @Override
    public void close() {
        address.close();
        TestDatabases.execute(old.url(""), "SET GLOBAL read_only = OFF");
        for (MySqlServer server : List.of(old, promoted)) {
            TestDatabases.execute(server.url(""), "DROP DATABASE " + name);
            TestDatabases.execute(server.url(""), "DROP USER " + name);
        }
    }
}
