package dev.tao.system.mirror;

import static dev.tao.system.mirror.Patience.awaiting;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TcpProxy;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** The application's primary and its replica. The mirror has one address for both, which leads to the primary. */
final class Source implements AutoCloseable {
    private final TcpProxy address;
    private final TcpProxy replication;
    private final boolean isMariaDb;
    private volatile MysqlServer primary;
    private MysqlServer replica;

    Source(ProcessEnvironment environment) throws Exception {
        var second = new FutureTask<>(() -> start(environment, 2));
        new Thread(second).start();
        primary = start(environment, 1);
        replica = second.get();
        address = TcpProxy.to(primary.port());
        replication = TcpProxy.to(primary.port());
        try (var session = new Session(url())) {
            isMariaDb = session.isMariaDb();
            session.run(
                    "ALTER DATABASE " + MysqlServer.DATABASE + " CHARACTER SET utf8mb4",
                    "CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'reader'",
                    "GRANT SELECT ON " + MysqlServer.DATABASE + ".* TO reader@'127.0.0.1'",
                    "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader@'127.0.0.1'");
            Forum.TABLES.forEach(session::run);
        }
        replica.replicate(primary, replication.port());
    }

    /** Returns the application's URL for the present primary. */
    String url() {
        return primary.url();
    }

    /** Returns the mirror's, for an account with only the documented grants. */
    String readerUrl() {
        return "jdbc:mysql://127.0.0.1:%d/%s?user=reader&password=reader&sslMode=DISABLED&allowPublicKeyRetrieval=true"
                .formatted(address.port(), MysqlServer.DATABASE);
    }

    void killPrimary() throws SQLException {
        // MariaDB does not flush an XA COMMIT ONE PHASE, nor find it in its binary log after a crash. It would come
        // back as prepared, and hold its rows for good.
        primary.execute("FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS");
        primary.process().kill();
    }

    void restartPrimary() throws IOException {
        restart(primary);
    }

    /** Waits until the replica has all that the primary has now. */
    void awaitReplica() {
        try (var from = new Session(primary.url());
                var to = new Session(replica.url())) {
            String wait = isMariaDb
                    ? "SELECT MASTER_GTID_WAIT('%s', 1)".formatted(from.value("SELECT @@gtid_binlog_pos"))
                    : "SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 1)"
                            .formatted(from.value("SELECT @@GLOBAL.gtid_executed"));
            awaiting("the replica").until(() -> to.value(wait).equals("0"));
        }
    }

    void cutOffReplica() {
        replication.refuse();
    }

    /** Kills the primary, and puts the replica in its place. */
    void failOver() throws SQLException {
        killPrimary();
        replica.execute("STOP REPLICA", "RESET REPLICA ALL");
        MysqlServer old = primary;
        primary = replica;
        replica = old;
        address.redirect(primary.port());
        replication.redirect(primary.port());
    }

    /** Starts the old primary as the new one's replica. It must have no commit that the new one lacks. */
    void rejoin() throws IOException, SQLException {
        restart(replica);
        if (isMariaDb) {
            replica.execute("SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos");
        }
        replica.replicate(primary, replication.port());
    }

    /** Deletes all that the primary's log holds so far. The server keeps a file for as long as it or a replica needs it. */
    void purgeLog() {
        try (var session = new Session(url())) {
            session.run("FLUSH BINARY LOGS");
            awaiting("the purge").until(() -> {
                List<List<String>> files = session.rows("SHOW BINARY LOGS");
                session.run(
                        "PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
                return files.size() == 1;
            });
        }
    }

    @Override
    public void close() {
        address.close();
        replication.close();
    }

    private static void restart(MysqlServer server) throws IOException {
        server.startAgain();
        awaiting("the source's restart")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .untilAsserted(() -> server.execute("DO 1"));
    }

    private static MysqlServer start(ProcessEnvironment environment, int id) throws IOException, InterruptedException {
        List<String> settings = new ArrayList<>(MysqlServer.replicating(id));
        settings.addAll(List.of(
                "--log-slave-updates",
                "--default-time-zone=+00:00",
                "--loose-gtid-mode=ON",
                "--loose-enforce-gtid-consistency=ON"));
        MysqlServer server = MysqlServer.start(environment, "source" + id, settings);
        try (var session = new Session(server.url())) {
            if (!session.isMariaDb()) {
                session.run("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
            }
        }
        return server;
    }
}
