package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Nodes.eventually;
import static dev.tao.system.scenarios.Nodes.metrics;
import static dev.tao.system.scenarios.Nodes.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.access.Access;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.LogLines;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A database that answers reads, and refuses or holds up some writes. */
@Heavy
class FailingCommitsTest {
    private static final Nodes NODES = new Nodes();
    private static TestDatabases databases;
    private static Server leader;
    private static Server follower;
    private static Tao tao;
    private static Tao hasty;

    private final LogLines log = new LogLines();

    @BeforeAll
    static void start() {
        databases = NODES.createCluster();
        leader = NODES.startReady(Node.Role.LEADER, databases.urls());
        follower = NODES.startReady(Node.Role.FOLLOWER, databases.urls());
        tao = NODES.connect(follower, Duration.ofSeconds(60));
        hasty = NODES.connect(follower, Duration.ofSeconds(1));
    }

    @AfterEach
    void recoversWithNoMoreTraffic() {
        log.close();
        eventually(() -> assertThat(status(follower)).contains("All is well."));
        assertThat(metrics(leader)).doesNotContainPattern("tao_problem\\{.*} 1");
    }

    @AfterAll
    static void stop() {
        NODES.close();
    }

    @Test
    void aFullTableIsToldOnceInTheLogAndInStatusAndMetrics() {
        databases.execute(
                1,
                "CREATE TRIGGER no_room BEFORE INSERT ON tao_log FOR EACH ROW"
                        + " SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'");

        assertThatThrownBy(() -> hasty.objPut("user", 1, Fields.NONE)).isInstanceOf(TaoException.class);

        eventually(() ->
                assertThat(status(follower)).containsPattern("Problem: commits to db2 are failing: .*table is full"));
        assertThat(metrics(leader)).contains("tao_problem{cause=\"full\",database=\"db2\",kind=\"commits\"} 1");
        assertThat(log.containing("commits to db2 are failing"))
                .singleElement()
                .asString()
                .contains("table is full");
        assertThat(Stream.generate(() -> tao.objAdd("user", Fields.NONE).id()).limit(10))
                .allMatch(id -> id % 2 == 0);

        leader.close();
        leader = NODES.startReady(Node.Role.LEADER, databases.urls());
        eventually(() -> assertThat(metrics(leader)).contains("cause=\"full\""));
        await().during(Duration.ofMillis(1500))
                .atMost(Duration.ofSeconds(60))
                .until(() -> metrics(leader).contains("cause=\"full\""));
        databases.execute(1, "DROP TRIGGER no_room");
    }

    @Test
    void aTableThatIsLockedAsByABackupIsTold() throws SQLException {
        CompletableFuture<TaoObject> write;
        try (Connection backup = databases.connect(1);
                Statement statement = backup.createStatement()) {
            statement.execute("LOCK TABLES tao_log READ");
            write = tao.objPutAsync("user", 1, Fields.NONE);

            eventually(() -> assertThat(metrics(leader)).contains("cause=\"lock_wait\",database=\"db2\""));
        }
        assertThat(log.containing("commits to db2 are failing")).hasSize(1);
        assertThat(write.join().id()).isEqualTo(1);
    }

    @Test
    void aLockedRowIsNamedAndHoldsUpItsNeighboursOnce() throws SQLException {
        tao.objPut("user", 2, Fields.NONE);
        CompletableFuture<TaoObject> blocked;
        try (Connection holder = databases.connect(0);
                Statement statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("SELECT * FROM tao_objects WHERE shard = 2 AND id = 2 AND type = 1 FOR UPDATE");
            blocked = tao.objUpdateAsync("user", 2, Fields.of("karma", 1));
            eventually(() -> assertThat(log.containing("has locked user 2")).hasSize(1));
            long waitsBefore = lockWaits();

            for (int i = 1; i <= 20; i++) {
                tao.objPut("user", 2 + 2 * i, Fields.NONE);
            }
            assertThatThrownBy(() -> hasty.objDelete("user", 2))
                    .hasMessageContaining("user 2 is locked by another session");

            assertThat(lockWaits()).isEqualTo(waitsBefore);
            assertThat(blocked).isNotDone();
            assertThat(status(follower)).contains("another session on db1 has locked user 2");
        }
        assertThat(blocked.join().fields().getLong("karma")).isEqualTo(1);
    }

    @Test
    void aWriteThatTheDatabaseRefusesFailsAloneAndIsNamed() {
        databases.execute(
                0,
                "CREATE TRIGGER picky BEFORE INSERT ON tao_objects FOR EACH ROW"
                        + " IF NEW.id = 1014 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not that one'; END IF");
        List<CompletableFuture<WriteResult>> writes;
        // Sent once each, since a client's retries would hide a failed neighbour.
        try (RemoteTransport once = RemoteTransport.connectToAnyRole(follower.address(), Access.NONE)) {
            writes = IntStream.range(500, 530)
                    .mapToObj(i ->
                            new Write.Put(new ObjectKey(2L * i, 1), OptionalLong.empty(), Blob.EMPTY, Condition.NONE))
                    .map(put -> once.ask(new ClientCall.Apply(new WriteRequest(null, put)), Duration.ofSeconds(60)))
                    .toList();
            eventually(() -> assertThat(writes).allMatch(CompletableFuture::isDone));
        }

        assertThat(writes)
                .filteredOn(CompletableFuture::isCompletedExceptionally)
                .containsExactly(writes.get(7));
        assertThat(log.containing("a write to user 1014 fails even by itself"))
                .singleElement()
                .asString()
                .contains("not that one");
        databases.execute(0, "DROP TRIGGER picky");
    }

    @Test
    void aServerThatIsSetToLoseCommitsIsAProblem() {
        databases.execute(0, "SET GLOBAL innodb_flush_log_at_trx_commit = 2");
        try {
            eventually(() -> assertThat(status(follower)).contains("Problem: db1 can lose acknowledged writes"));
        } finally {
            databases.execute(0, "SET GLOBAL innodb_flush_log_at_trx_commit = 1");
        }
    }

    private static long lockWaits() throws SQLException {
        try (Connection connection = databases.connect(0);
                Statement statement = connection.createStatement();
                ResultSet waits = statement.executeQuery("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_waits'")) {
            waits.next();
            return waits.getLong(2);
        }
    }
}
