package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Nodes.eventually;
import static dev.tao.system.scenarios.Nodes.metrics;
import static dev.tao.system.scenarios.Nodes.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tao.client.Tao;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.sql.testing.TestDatabases;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node that is given the real db1 and a copy of db2. */
@Heavy
class StrayNodeTest {
    private final Nodes nodes = new Nodes();
    private TestDatabases real;
    private TestDatabases copies;
    private TcpProxy toSecond;
    private Server leader;
    private Server follower;
    private Tao tao;

    @BeforeEach
    void startAndCopy() throws SQLException {
        real = nodes.createCluster();
        copies = nodes.createEmpty(2);
        toSecond = real.proxy(1);
        List<String> urls = List.of(real.urls().get(0), real.urlThrough(1, toSecond));
        leader = nodes.startReady(Node.Role.LEADER, urls);
        follower = nodes.startReady(Node.Role.FOLLOWER, urls);
        tao = nodes.connect(follower, Duration.ofSeconds(60));
        tao.objPut("user", 1, Fields.of("name", "copied"));
        TestDatabases.copy(real.urls().get(1), copies.urls().get(1));
    }

    @AfterEach
    void stop() {
        nodes.close();
    }

    @Test
    void straysSayWhyAndStayOutEvenWhileTheRealDatabaseIsDown() {
        List<Server> strays =
                List.of(nodes.start(Node.Role.FOLLOWER, withCopy()), nodes.start(Node.Role.LEADER, withCopy()));
        long copyStamp = copies.queryLong(1, "SELECT MAX(stamp) FROM tao_shards");

        for (Server stray : strays) {
            eventually(() -> assertThat(status(stray)).contains("its db2 is not the one", "tao init --as-copy"));
        }
        eventually(() -> assertThat(status(follower)).contains("was given a copy of db2"));
        assertThat(metrics(strays.get(0))).contains("tao_problem{cause=\"conflict\",database=\"db2\",kind=\"copy\"} 1");
        tao.assocAdd(0, "follows", 1);

        toSecond.refuse();
        eventually(() -> assertThat(real.queryLong(1, "SELECT MAX(seen) FROM tao_beacons") + 4_000_000)
                .isLessThan(real.queryLong(0, "SELECT MAX(seen) FROM tao_beacons")));
        assertThat(strays).noneMatch(Server::isReady);
        toSecond.resume();

        tao.objPut("user", 1, Fields.of("name", "real"));
        assertThat(real.queryLong(0, "SELECT COUNT(*) FROM tao_nodes")).isEqualTo(2);
        assertThat(copies.queryLong(1, "SELECT MAX(stamp) FROM tao_shards")).isEqualTo(copyStamp);
        assertThat(real.queryLong(1, "SELECT COUNT(*) FROM tao_assocs")).isEqualTo(1);

        leader.close();
        follower.close();
        await().during(Duration.ofMillis(2500)).until(() -> strays.stream().noneMatch(Server::isReady));
    }

    @Test
    void aStrayThatFirstSawOnlyTheCopyGivesWayAndStopsNobody() {
        TcpProxy toFirst = real.proxy(0);
        toFirst.refuse();
        Server stray = nodes.startReady(
                Node.Role.FOLLOWER,
                List.of(real.urlThrough(0, toFirst), copies.urls().get(1)));

        toFirst.resume();

        eventually(() -> {
            assertThat(real.queryLong(0, "SELECT COUNT(*) FROM tao_nodes")).isEqualTo(2);
            assertThat(status(stray)).contains("its db2 is not the one");
            assertThat(status(follower)).contains("was given a copy of db2");
        });
        assertThat(List.of(leader, follower)).allMatch(Server::isReady);
        assertThat(stray.isReady()).isFalse();
    }

    @Test
    void aRestoreOfADeadDatabaseNeedsOnlyItsUrlAndBothSidesStopIfTheOldOneReturns() {
        toSecond.refuse();
        Server restored = nodes.startReady(Node.Role.FOLLOWER, withCopy());
        Tao onRestored = nodes.connect(restored, Duration.ofSeconds(60));
        onRestored.objUpdate("user", 1, Fields.of("karma", 1));

        toSecond.resume();
        eventually(() -> assertThat(List.of(leader, follower, restored)).noneMatch(Server::isReady));
        assertThat(status(leader)).contains("its db2 is not the one");

        leader.close();
        follower.close();
        eventually(() -> assertThat(restored.isReady()).isTrue());
        assertThat(onRestored
                        .objUpdate("user", 1, Fields.of("karma", 2))
                        .fields()
                        .getString("name"))
                .isEqualTo("copied");
    }

    private List<String> withCopy() {
        return List.of(real.urls().get(0), copies.urls().get(1));
    }
}
