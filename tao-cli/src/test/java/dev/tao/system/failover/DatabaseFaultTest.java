package dev.tao.system.failover;

import static dev.tao.system.failover.Setting.PATIENCE;
import static dev.tao.system.failover.Setting.connect;
import static dev.tao.system.failover.Setting.eventually;
import static dev.tao.system.failover.Setting.startHere;
import static dev.tao.system.failover.Setting.valued;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.loadtest.servers.TcpProxy;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.TaoException;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.Server;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.Switchover;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nodes in this process, whose database fails behind a proxy. */
@Heavy
class DatabaseFaultTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final String STALE = "Tao-Stale-Ms";

    @Test
    void poolsLeaveAReadOnlyServerForThePromotedOne() throws SQLException {
        assumeTrue(Switchover.hasTwoServers(), "a switchover needs two servers, and TAO_TEST_MYSQL is one");
        try (var switchover = new Switchover()) {
            List<String> urls = List.of(switchover.url());
            Setting.init(urls);
            try (Server leader = start(Node.Role.LEADER, urls, FreshnessBound.UNLIMITED_MS);
                    Server follower = start(Node.Role.FOLLOWER, urls, FreshnessBound.UNLIMITED_MS);
                    Tao patient = connect(follower.address());
                    Tao hurried = Tao.connect(List.of(follower.address()), Duration.ofSeconds(1));
                    var traffic = new SteadyWriters(follower.address(), follower.address())) {
                patient.objPut("landmark", 1, valued(1));
                traffic.awaitWrites();

                switchover.makeReadOnly();
                var put = Op.objPut("landmark", 2, valued(2)).ifExists(false).requestId("k1");
                assertThatThrownBy(() -> hurried.call(put))
                        .isInstanceOfSatisfying(
                                TaoException.class,
                                e -> assertThat(e.code().retryable())
                                        .as(e.getMessage())
                                        .isTrue());
                assertThat(patient.call(Op.objGet("landmark", 1).latest())).isPresent();
                assertThat(patient.call(Op.objGet("landmark", 2).latest())).isEmpty();
                switchover.promote();
                long promotedNanos = System.nanoTime();

                assertThat(patient.submit(put).join().created()).isTrue();
                traffic.awaitWrites();
                traffic.finish();
                System.out.printf(
                        "read-only server replaced: longest write pause %d ms%n",
                        traffic.longestPause(promotedNanos).toMillis());
                traffic.assertEveryWriteAndInverseIsAt(patient);
                // A reader left on the old server would find it frozen in the past.
                assertThat(patient.call(Op.objGet("landmark", 2).latest())).isPresent();
                Cli check = Cli.run("check", "--server", follower.address());
                assertThat(check.exit()).as("%s", check).isZero();
                assertThat(leader.isReady()).isTrue();
            }
        }
    }

    @Test
    void readsOfADeadDatabaseAreMarkedStaleAndThenRefusedWhileTheOthersStayFresh() throws Exception {
        try (var databases = TestDatabases.create(Engine.MYSQL, 2)) {
            Setting.init(databases.urls());
            TcpProxy toSecond = databases.proxy(1);
            List<String> urls = List.of(databases.urls().get(0), databases.urlThrough(1, toSecond));
            try (Server leader = start(Node.Role.LEADER, urls, FreshnessBound.UNLIMITED_MS);
                    Server follower = start(Node.Role.FOLLOWER, urls, 3000);
                    Tao tao = connect(follower.address())) {
                String lenient = "?max_staleness=600000";
                for (int id = 0; id < 2; id++) {
                    tao.objPut("landmark", id, valued(id));
                    awaitFresh(follower, Integer.toString(id));
                }

                toSecond.stall();
                toSecond.cut();

                eventually()
                        .until(() -> get(follower, "1" + lenient)
                                        .headers()
                                        .firstValueAsLong(STALE)
                                        .orElse(0)
                                > 3000);
                HttpResponse<String> stale = get(follower, "1" + lenient);
                assertThat(stale.statusCode()).isEqualTo(200);
                assertThat(stale.body()).contains("\"value\":1");
                HttpResponse<String> refused = get(follower, "1");
                assertThat(refused.statusCode()).isEqualTo(503);
                assertThat(refused.body()).contains("too_stale");
                tao.objPut("landmark", 0, valued(7));
                assertThat(awaitFresh(follower, "0").body()).contains("\"value\":7");
                assertThat(List.of(leader, follower)).allMatch(Server::isReady);

                toSecond.resume();

                awaitFresh(follower, "1");
            }
        }
    }

    private static Server start(Node.Role role, List<String> urls, long staleMsMax) {
        return startHere(role, Databases.of(JdbcDatabases.open(urls)), staleMsMax);
    }

    private static HttpResponse<String> awaitFresh(Server follower, String id) {
        return eventually()
                .until(
                        () -> get(follower, id),
                        reply -> reply.statusCode() == 200
                                && reply.headers().firstValue(STALE).isEmpty());
    }

    private static HttpResponse<String> get(Server follower, String idAndQuery)
            throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(follower.httpUrl() + "/v1/objects/landmark/" + idAndQuery))
                        .timeout(PATIENCE)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
