package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tao.node.net.MemoryBudgets;
import dev.tao.schema.TaoException;
import dev.tao.server.testing.BareGateway;
import dev.tao.server.testing.Http;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP itself, on a gateway with no graph behind it, as a leader has. */
class GatewayTest {
    private static final Vertx VERTX = Gateway.newVertx(2);
    /** A quarter of the room is kept for small requests. */
    private static final int BODIES_HELD = 3;

    private static final String HOST = "Host: localhost";

    private final AtomicLong nanos = new AtomicLong();
    private final MemoryBudgets memory = new MemoryBudgets(4L * HttpLimits.BODY_BYTES, nanos::get);
    private final AtomicBoolean ready = new AtomicBoolean();
    private final Gateway gateway = start(0);
    private final Http http = new Http("http://127.0.0.1:" + gateway.port());

    @AfterEach
    void stop() {
        gateway.close();
    }

    @AfterAll
    static void stopLoops() {
        VERTX.close().await();
    }

    @Test
    void probesTellAliveFromReady() {
        assertThat(http.get("/healthz").expect(200)).isEqualTo(Http.json("{'status': 'alive'}"));
        http.get("/readyz").expectProblem(503, "unavailable", "starting or stopping");
        ready.set(true);
        assertThat(http.get("/readyz").expect(200)).isEqualTo(Http.json("{'status': 'ready'}"));
        assertThat(http.send("HEAD", "/readyz", "").status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/healthz", "/readyz", "/", "/console/console.css", "/openapi.json"})
    void onlyTheApiMindsAQuery(String path) throws IOException {
        ready.set(true);

        assertThat(http.get(path + "?utm_source=x&x=1&x=2&file=y").status()).isEqualTo(200);
        http.get("/v1/schema?x=1").expectProblem(400, "invalid_request", "no query parameter");
    }

    @Test
    void everyReplyIsDatedAndNotToBeCachedAndOnlyAPassingRefusalSaysWhenToRetry() throws IOException {
        Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        List<Http.Response> replies = List.of(
                http.get("/healthz"),
                http.get("/readyz"),
                http.get("/"),
                http.get("/nothing"),
                http.raw("hello there"));

        assertThat(replies).allSatisfy(reply -> {
            assertThat(DateTimeFormatter.RFC_1123_DATE_TIME.parse(
                            reply.headers().get("date"), Instant::from))
                    .isBetween(before, Instant.now());
            assertThat(reply.headers()).containsEntry("cache-control", "no-store");
            assertThat(reply.headers().get("retry-after")).isEqualTo(reply.status() == 503 ? "1" : null);
        });
        assertThat(HttpDate.at(1_000_999).toString()).isEqualTo("Thu, 01 Jan 1970 00:16:40 GMT");
        assertThat(HttpDate.at(1_001_000).toString()).isEqualTo("Thu, 01 Jan 1970 00:16:41 GMT");
    }

    @Test
    void anIdleConnectionOutlastsALoadBalancers() {
        HttpServerOptions options = Gateway.options();

        assertThat(options.getIdleTimeoutUnit().toSeconds(options.getIdleTimeout()))
                .isGreaterThan(600);
    }

    @Test
    void leaderSendsCallersToAFollower() {
        http.get("/v1/objects/user/1").expectProblem(503, "unavailable", "follower");
        http.get("/v1/schema").expectProblem(503, "unavailable", "follower");
        http.batch(List.of()).expectProblem(503, "unavailable", "follower");
    }

    @Test
    void unknownRouteAndWrongMethodAreProblems() throws IOException {
        http.get("/v1/object/1").expectProblem(404, "not_found", "/v1/object/1");
        http.get("/v1/objects/user/").expectProblem(404, "not_found", "no route");
        http.raw("OPTIONS * HTTP/1.1", HOST).expectProblem(404, "not_found", "no route");
        Http.Response wrong = http.send("POST", "/v1/objects/user/1", "{}");
        wrong.expectProblem(405, "method_not_allowed", "POST");
        assertThat(wrong.headers()).containsEntry("allow", "DELETE, GET, HEAD, PATCH, PUT");
    }

    @Test
    void malformedHttpIsAProblem() throws IOException {
        http.raw("hello there").expectProblem(400, "invalid_request", "HTTP");
        http.raw("PUT /healthz HTTP/1.1", HOST, "Content-Length: many").expectProblem(400, "invalid_request", "HTTP");
        http.raw("GET /v1/objects/%zz HTTP/1.1", HOST).expectProblem(400, "invalid_request", "%");
        http.raw("GET /v1/schema?a=%2 HTTP/1.1", HOST).expectProblem(400, "invalid_request", "%");
        http.raw("GET /healthz HTTP/1.1").expectProblem(400, "invalid_request", "Host");
        http.raw("GET /healthz HTTP/1.1", HOST, "Host: shop.example").expectProblem(400, "invalid_request", "");
        http.raw("POST /v1/batch HTTP/1.1", HOST, "Transfer-Encoding: chunked", "", "zz")
                .expectProblem(400, "invalid_request", "chunks");
    }

    @Test
    void overlongLineOrHeadersAreTooLarge() {
        http.get("/healthz?" + "1".repeat(HttpLimits.REQUEST_LINE_BYTES))
                .expectProblem(414, "too_large", "request line");
        http.send("GET", "/healthz", "", "Cookie", "1".repeat(HttpLimits.HEADER_BYTES))
                .expectProblem(431, "too_large", "headers");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "LocalHost:7070", "127.0.0.1:18080", "127.0.1.1", "[::1]", "[::1]:9"})
    void loopbackHostPassesOnAnyPortWithItsOwnOrigin(String host) throws IOException {
        http.raw("GET /healthz HTTP/1.1", "Host: " + host).expect(200);
        http.raw("GET /healthz HTTP/1.1", "Host: " + host, "Origin: http://" + host, "Sec-Fetch-Site: same-origin")
                .expect(200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shop.example:7070",
                "localhost.shop.example",
                "127.0.0.1.shop.example",
                "localhost:1@shop.example",
                "0.0.0.0:7070",
                ""
            })
    void otherHostIsForbiddenEvenWhenTheOriginAgrees(String host) throws IOException {
        http.raw("GET /healthz HTTP/1.1", "Host: " + host, "Origin: http://" + host)
                .expectProblem(403, "forbidden", "Host");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "http://shop.example",
                "http://localhost:3000",
                "http://localhost",
                "https://localhost:7070"
            })
    void otherOriginIsForbidden(String origin) throws IOException {
        http.raw("POST /v1/batch HTTP/1.1", "Host: localhost:7070", "Origin: " + origin)
                .expectProblem(403, "forbidden", origin);
    }

    @Test
    void anotherSiteMayLinkButNotEmbed() throws IOException {
        http.raw("GET /healthz HTTP/1.1", HOST, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: script")
                .expectProblem(403, "forbidden", "another site");
        http.raw("GET /healthz HTTP/1.1", HOST, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document")
                .expect(200);
    }

    @Test
    void oldHealthCheckerNeedsNoHost() throws IOException {
        http.raw("GET /healthz HTTP/1.0").expect(200);
    }

    @Test
    void declaredOversizeBodyIsRefusedBeforeItIsSent() throws IOException {
        try (Socket socket = http.open(
                "POST /v1/batch HTTP/1.1",
                HOST,
                "Expect: 100-continue",
                "Content-Length: " + (HttpLimits.BODY_BYTES + 1))) {
            Http.read(socket).expectProblem(413, "too_large", "16777216");
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void bodyLimitIsExactWhetherSizedOrChunked() {
        for (boolean chunked : new boolean[] {false, true}) {
            sendSpaces(HttpLimits.BODY_BYTES, chunked).expect(200);
            sendSpaces(HttpLimits.BODY_BYTES + 1, chunked).expectProblem(413, "too_large", "body");
        }
    }

    @Test
    void unfinishedBodiesAreBoundedTogetherAndFreedWhenTheirClientsLeave() throws IOException {
        List<Socket> stalled = announceLargestBodies();
        try {
            sendSpaces(100_000, false).expectProblem(429, "overloaded", "try again");
            sendSpaces(100_000, true).expectProblem(429, "overloaded", "try again");
            sendSpaces(100, false).expect(200);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> sendSpaces(100_000, false).expect(200));
    }

    @Test
    void stalledBodiesAreRefusedOnceAnotherNeedsTheirRoom() throws IOException {
        List<Socket> stalled = announceLargestBodies();
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            nanos.addAndGet(Duration.ofSeconds(2).toNanos());
            sendSpaces(100_000, false).expect(200);
        });
        try (Socket first = stalled.remove(0)) {
            Http.read(first).expectProblem(429, "overloaded", "too slowly");
        }
        for (Socket socket : stalled) {
            socket.close();
        }
    }

    @Test
    void answeredBodiesGiveTheirRoomBack() {
        for (int i = 0; i <= BODIES_HELD; i++) {
            sendSpaces(HttpLimits.BODY_BYTES, false).expect(200);
        }
    }

    @Test
    void closingStopsAcceptingButAnswersARequestInFlight() throws IOException {
        try (Socket socket = http.open("GET /healthz HTTP/1.1", HOST, "Expect: 100-continue", "Content-Length: 2")) {
            assertThat(Http.read(socket).status()).isEqualTo(100);
            CompletableFuture<Void> closing = CompletableFuture.runAsync(gateway::close);
            await().pollInterval(Duration.ofMillis(10))
                    .untilAsserted(() -> assertThatThrownBy(
                                    () -> http.open("GET /healthz HTTP/1.0").close())
                            .isInstanceOf(ConnectException.class));
            socket.getOutputStream().write("{}".getBytes(UTF_8));
            Http.read(socket).expect(200);
            closing.join();
        }
    }

    @Test
    void portInUseNamesTheFlag() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> start(taken.getLocalPort()))
                    .isInstanceOf(TaoException.class)
                    .hasMessageContainingAll("--http-port", ":" + taken.getLocalPort());
        }
    }

    @Test
    void allLoopsServeOneFreePortOfTheirOwn() throws IOException {
        Set<Thread> loops = ConcurrentHashMap.newKeySet();
        try (Gateway second = BareGateway.start(VERTX, 2, 0, null, () -> loops.add(Thread.currentThread()), memory)) {
            assertThat(second.port()).isNotEqualTo(gateway.port());
            for (int i = 0; i < 4; i++) {
                new Http("http://127.0.0.1:" + second.port()).raw("GET /readyz HTTP/1.0");
            }
            assertThat(loops).hasSize(2);
        }
    }

    @Test
    void faultIsAProblemAndTheGatewayGoesOn() {
        try (Gateway faulty = BareGateway.start(
                VERTX,
                1,
                0,
                null,
                () -> {
                    throw new IllegalStateException("planted by a test");
                },
                memory)) {
            var caller = new Http("http://127.0.0.1:" + faulty.port());
            caller.get("/readyz").expectProblem(500, "internal", "planted");
            caller.get("/healthz").expect(200);
        }
    }

    private List<Socket> announceLargestBodies() throws IOException {
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < BODIES_HELD; i++) {
            sockets.add(http.open(
                    "POST /v1/batch HTTP/1.1",
                    HOST,
                    "Expect: 100-continue",
                    "Content-Length: " + HttpLimits.BODY_BYTES));
            assertThat(Http.read(sockets.get(i)).status()).isEqualTo(100);
        }
        return sockets;
    }

    private Gateway start(int port) {
        return BareGateway.start(VERTX, 2, port, null, ready::get, memory);
    }

    private Http.Response sendSpaces(int count, boolean chunked) {
        byte[] body = " ".repeat(count).getBytes(UTF_8);
        return http.send(http.request("GET", "/healthz", "")
                .method(
                        "GET",
                        chunked
                                ? HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body))
                                : HttpRequest.BodyPublishers.ofByteArray(body))
                .build());
    }
}
