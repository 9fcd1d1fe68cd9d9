package dev.tao.system.scenarios;

import static dev.tao.system.scenarios.Nodes.eventually;
import static dev.tao.system.scenarios.Nodes.metrics;
import static dev.tao.system.scenarios.Nodes.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Tao;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.server.testing.Http;
import dev.tao.sql.Node;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.BrokenStores;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What starts, and what status says, while parts of a cluster are down. */
@Heavy
class OutageStatusTest {
    private final Nodes nodes = new Nodes();
    private final TestDatabases databases = nodes.createCluster();
    private final List<TcpProxy> proxies = List.of(databases.proxy(0), databases.proxy(1));
    private final List<String> urls =
            List.of(databases.urlThrough(1, proxies.get(1)), databases.urlThrough(0, proxies.get(0)));

    @AfterEach
    void stop() {
        nodes.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void nodesStartWithEitherDatabaseDownAndServeItOnceItAnswers(int down) {
        proxies.get(down).refuse();
        nodes.startReady(Node.Role.LEADER, urls);
        Server follower = nodes.startReady(Node.Role.FOLLOWER, urls);
        Tao tao = nodes.connect(follower, Duration.ofSeconds(60));
        int up = 1 - down;

        assertThat(Stream.generate(() -> tao.objAdd("user", Fields.NONE).id()).limit(20))
                .allMatch(id -> id % 2 == up);
        assertThat(databases.queryLong(up, "SELECT COUNT(*) FROM tao_objects")).isEqualTo(20);
        tao.assocAdd(up, "follows", down);
        assertThat(status(follower))
                .contains("db" + (down + 1) + " has not answered since")
                .doesNotContain("tao recover");

        proxies.get(down).resume();

        tao.objPut("user", down, Fields.NONE);
        eventually(() -> assertThat(tao.assocCount(down, "followed_by")).isEqualTo(1));
        eventually(() -> assertThat(status(follower)).contains("All is well."));
    }

    @Test
    @Slow
    @Light
    void devStartsOnAStoreThatExistsWhileItsFirstDatabaseIsDown(@TempDir Path folder) throws IOException {
        proxies.get(0).refuse();
        try (NodeProcess dev = NodeProcess.start(folder, urls, "dev");
                Tao tao = dev.connect()) {
            assertThat(tao.objAdd("user", Fields.NONE).id()).isOdd();
        }
    }

    @Test
    void aUrlThatLaterLeadsToAnotherClusterIsNeverUsed() {
        TestDatabases foreign = nodes.createCluster();
        TcpProxy late = foreign.proxy(1);
        late.refuse();
        Server leader =
                nodes.startReady(Node.Role.LEADER, List.of(databases.urls().get(0), foreign.urlThrough(1, late)));

        late.resume();

        eventually(() -> assertThat(status(leader)).contains("belongs to another cluster"));
        assertThat(foreign.queryLong(1, "SELECT (SELECT COUNT(*) FROM tao_beacons) + MAX(owner) FROM tao_shards"))
                .isZero();
    }

    @Test
    void noFollowerIsAProblemAndNodesAreRememberedWhileNoDatabaseAnswers() {
        Server leader = nodes.startReady(Node.Role.LEADER, urls);
        assertThat(status(leader)).contains("Problem: no follower is alive");
        assertThat(metrics(leader)).contains("tao_followers 0");

        Server follower = nodes.startReady(Node.Role.FOLLOWER, urls);
        nodes.connect(follower, Duration.ofSeconds(60)).objGet("user", 1);
        proxies.forEach(TcpProxy::refuse);

        JsonNode status = new Http(follower.httpUrl()).get("/v1/status").expect(200);
        assertThat(status.get("nodes"))
                .allMatch(node -> node.path("last_known").asBoolean())
                .extracting(node -> node.get("address").asText())
                .containsExactly(leader.address(), follower.address());
        assertThat(status.at("/shard_reads/1").asLong()).isPositive();
        assertThat(status.get("problems").toString()).contains("db1", "db2");
    }

    @Test
    void aRoleThatThrowsStopsAndIsTakenOver() {
        var broken = new AtomicBoolean();
        Server leader = nodes.start(Node.Role.LEADER, BrokenStores.open(urls, broken::get));
        eventually(() -> assertThat(leader.isReady()).isTrue());
        Tao tao = nodes.connect(nodes.startReady(Node.Role.FOLLOWER, urls), Duration.ofSeconds(60));

        broken.set(true);
        tao.objPut("user", 1, Fields.NONE);

        assertThat(leader.crash().getNow(null)).hasMessage("a broken invariant");
        assertThat(leader.isReady()).isFalse();
    }
}
