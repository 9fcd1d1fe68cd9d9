package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Op;
import dev.tao.server.graphql.PlanCache;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Every route, with and without a token. */
class RouteRightsTest {
    private static final List<Route> ROUTES = new HttpRouter(
                    BareGateway.backend(null, () -> true), null, BareGateway.keyring(), new PlanCache())
            .routes();
    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.withTokens(TestCluster.SMALL_SCHEMA);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void onlyTheProbesAreOpen() {
        assertThat(ROUTES).hasSizeGreaterThan(20);
        for (String url : List.of(cluster.httpUrl(), cluster.leader().httpUrl())) {
            for (Route route : ROUTES) {
                boolean probe = List.of("/healthz", "/readyz").contains(pathOf(route));
                for (String wrong :
                        List.of("None", "Bearer", "Bearer wrong", TestCluster.TOKEN, "Basic !", basic("wrong"))) {
                    Http.Response reply = send(
                            url, route, wrong.equals("None") ? new String[0] : new String[] {"Authorization", wrong});
                    if (probe) {
                        reply.expect(200);
                    } else {
                        reply.expectProblem(401, "unauthorized", "Authorization: Bearer");
                        assertThat(reply.headers()).containsKey("www-authenticate");
                    }
                }
            }
        }
    }

    @Test
    void anApplicationsOrAnAdminsTokenOpensEveryRoute() {
        for (Route route : ROUTES) {
            for (String right : List.of("Bearer " + TestCluster.TOKEN, "bearer " + TestCluster.ADMIN_TOKEN)) {
                assertThat(send(cluster.httpUrl(), route, "Authorization", right)
                                .status())
                        .as(pathOf(route))
                        .isIn(200, 201, 202, 400, 404);
            }
        }
    }

    @Test
    void aReadTokenOpensOnlyReads() {
        String[] reader = {"Authorization", "Bearer " + TestCluster.READ_TOKEN};
        for (Route route : ROUTES) {
            boolean reads = route.method().equals(HttpMethod.GET)
                    || List.of("/graphql", "/v1/batch").contains(pathOf(route));
            assertThat(send(cluster.httpUrl(), route, reader).status())
                    .as(pathOf(route))
                    .isIn(reads ? List.of(200, 400, 404) : List.of(403));
        }

        var http = new Http(cluster.httpUrl());
        JsonNode results = http.batch(
                        List.of(
                                "{'op': 'obj_put', 'type': 'user', 'id': 70}",
                                "{'op': 'assoc_count', 'id1': 70, 'atype': 'likes'}"),
                        reader)
                .expect(200)
                .get("results");

        assertThat(results.at("/0/body/detail").textValue()).isEqualTo("this token may only read");
        assertThat(results.at("/1/status").intValue()).isEqualTo(200);
        assertThat(cluster.tao().call(Op.objGet("user", 70).latest())).isEmpty();
        assertThat(http.send("POST", "/graphql", "{'query': '{ user(id: 70) { id } }'}", reader)
                        .expect(200))
                .isEqualTo(Http.json("{'data': {'user': null}}"));
    }

    @Test
    void aBrowsersPasswordOnlyReadsAndOnlyForThisSite() {
        for (Route route : ROUTES) {
            int status = send(cluster.httpUrl(), route, "Authorization", basic(TestCluster.TOKEN))
                    .status();
            assertThat(status == 401)
                    .as(pathOf(route))
                    .isEqualTo(!route.method().equals(HttpMethod.GET));
        }
        new Http(cluster.httpUrl())
                .send(
                        "GET",
                        "/v1/schema",
                        "",
                        "Authorization",
                        basic(TestCluster.TOKEN),
                        "Sec-Fetch-Site",
                        "cross-site")
                .expectProblem(403, "forbidden", "another site");
    }

    @Test
    void aStrangerIsRefusedBeforeItsBodyAndLearnsNoRoute() throws IOException {
        var http = new Http(cluster.httpUrl());
        http.raw("POST /v1/batch HTTP/1.1", "Host: cache-1", "Content-Length: 1000000")
                .expectProblem(401, "unauthorized", "token");
        http.raw("GET /healthz HTTP/1.1", "Host: cache-1", "Content-Length: 1000000")
                .expectProblem(401, "unauthorized", "token");
        http.get("/no-such-route").expectProblem(401, "unauthorized", "token");
        http.raw("GET /v1/schema HTTP/1.1", "Host: cache-1", "Authorization: Bearer " + TestCluster.TOKEN)
                .expect(200);
    }

    private static Http.Response send(String url, Route route, String... headers) {
        return new Http(url).send(route.method().name(), pathOf(route), "", headers);
    }

    private static String pathOf(Route route) {
        return route.segments().stream()
                .map(segment -> !segment.isArgument()
                        ? segment.text()
                        : switch (segment.text()) {
                            case "type" -> "user";
                            case "atype", "via" -> "follows";
                            case "file" -> "main.js";
                            default -> "7";
                        })
                .collect(Collectors.joining("/"));
    }

    private static String basic(String token) {
        return "Basic " + Base64.getEncoder().encodeToString(("any:" + token).getBytes(UTF_8));
    }
}
