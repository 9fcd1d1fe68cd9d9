package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.schema.Fields;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the responses that {@link HitHandler} makes equal to those of the general path. */
class HitPathTest {
    private static final String SCHEMA = """
        objects:
          user: {fields: {name: string, karma: {type: int, default: 7}, score: float, photo: bytes}}
          post: {fields: {slug: {type: string, unique: ignore_case}, rank: {type: int, unique: true}, at: time}}
        associations:
          likes: {from: user, to: user, limit: 100}
          rated: {from: user, to: user, fields: {note: string, stars: {type: int, default: 3}}, sum: [stars]}
        lists:
          newest: {of: post, by: at}
        """;

    /** It changes no answer, but only the general path judges it. */
    private static final String GENERAL = "Sec-Fetch-Site: none\r\n";

    private static final List<Long> IDS = List.of(0L, 1L, 2L, 3L, 99_999_999L, 1L << 48, Long.MAX_VALUE);
    private static final List<String> TEXTS = List.of("", "Ada", "\"\\\n\u0001", "é😀");

    private static TestCluster cluster;
    private static Tao tao;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, SCHEMA, 4, 64 << 20);
        tao = cluster.tao();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aHitIsAnsweredByteForByteAsOnTheGeneralPath(long seed) throws IOException {
        var random = new Random(seed);
        Set<String> statuses = new TreeSet<>();
        try (Socket socket = connect()) {
            for (int round = 0; round < 30; round++) {
                tao.batch(Stream.generate(() -> randomWrite(random)).limit(40).toList());
                for (int i = 0; i < 40; i++) {
                    String url = randomUrl(random);
                    String headers = randomHeaders(random);
                    // The first read fills the cache.
                    exchange(socket, url, "");
                    String general = exchange(socket, url, headers + GENERAL);
                    assertThat(exchange(socket, url, headers))
                            .as("%s with %s", url, headers)
                            .isEqualTo(general);
                    statuses.add(general.split(" ", -1)[1]);
                }
            }
        }
        assertThat(statuses).containsExactly("200", "400", "404", "409");
    }

    @Test
    void aPageThatIsTooLargeAsJsonIsCutAtTheSameEdge() throws IOException {
        Fields escaped = Fields.of("note", "\u0001".repeat(30_000));
        tao.batch(LongStream.range(0, 30)
                .mapToObj(id2 -> Op.assocAdd(50, "rated", id2, escaped))
                .toList());
        try (Socket socket = connect()) {
            String general = exchange(socket, "/v1/assocs/50/rated", GENERAL);

            assertThat(general).contains("\"next\":\"");
            assertThat(exchange(socket, "/v1/assocs/50/rated", "")).isEqualTo(general);
        }
    }

    @Test
    void pipelinedHitsKeepTheirPlaceAmongMissesAndWrites() throws IOException {
        var random = new Random(1);
        var requests = new StringBuilder();
        List<String> expected = new ArrayList<>();
        for (int i = 0, count = 0; i < 300; i++) {
            int kind = random.nextInt(10);
            if (kind == 0) {
                requests.append(request("PUT /v1/assocs/60/likes/" + count, ""));
                expected.add("\"id2\":\"" + count++ + "\"");
            } else if (kind == 1) {
                requests.append(request("GET /v1/objects/user/" + (1000 + i), ""));
                expected.add("user " + (1000 + i) + " does not exist");
            } else {
                requests.append(request("GET /v1/assocs/60/likes/count", ""));
                expected.add("{\"count\":" + count + "}");
            }
        }
        try (Socket socket = connect()) {
            exchange(socket, "/v1/assocs/60/likes/count", "");
            socket.getOutputStream().write(requests.toString().getBytes(UTF_8));
            for (String part : expected) {
                assertThat(readResponse(socket)).contains(part);
            }
        }
    }

    @Test
    void aClientThatShutsItsOutputStillGetsItsHit() throws IOException {
        try (Socket socket = connect()) {
            String general = exchange(socket, "/v1/assocs/70/likes", GENERAL);
            socket.getOutputStream()
                    .write(request("GET /v1/assocs/70/likes", "").getBytes(UTF_8));
            socket.shutdownOutput();

            assertThat(readResponse(socket)).isEqualTo(general);
            assertThat(socket.getInputStream().read()).isNegative();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Origin: http://example.com", "Sec-Fetch-Site: cross-site", "Host: localhost"})
    void theBrowserGuardRefusesAHitAndWhatFollowsIt(String header) throws IOException {
        try (Socket socket = connect()) {
            exchange(socket, "/v1/assocs/80/likes", "");
            String twice = request("GET /v1/assocs/80/likes", header + "\r\n") + request("GET /v1/assocs/80/likes", "");
            socket.getOutputStream().write(twice.getBytes(UTF_8));

            assertThat(readResponse(socket)).startsWith("HTTP/1.1 40").contains("connection: close");
        }
    }

    @Test
    void aHitNeedsAToken() throws IOException {
        try (TestCluster guarded = TestCluster.withTokens(SCHEMA)) {
            var http = new Http(guarded.httpUrl());
            String line = "GET /v1/assocs/1/likes HTTP/1.1";
            for (int i = 0; i < 2; i++) {
                http.raw(line, "Host: localhost", "Authorization: Bearer " + TestCluster.TOKEN)
                        .expect(200);
            }

            http.raw(line, "Host: localhost", "Authorization: Bearer another").expect(401);
            http.raw(line, "Host: localhost").expect(401);
        }
    }

    private static Op<?> randomWrite(Random random) {
        long id = pick(IDS, random);
        long id2 = random.nextInt(4) == 0 ? pick(IDS, random) : random.nextInt(300);
        long time = random.nextLong() >> random.nextInt(Long.SIZE);
        return switch (random.nextInt(12)) {
            case 0 ->
                Op.objPut(
                        "user",
                        id,
                        random.nextBoolean()
                                ? Fields.NONE
                                : Fields.of(Map.of(
                                        "name",
                                        pick(TEXTS, random),
                                        "karma",
                                        time,
                                        "score",
                                        random.nextDouble(),
                                        "photo",
                                        new byte[random.nextInt(5)])));
            case 1 ->
                random.nextBoolean()
                        ? Op.objPut("post", id, Fields.of("slug", "É " + id, "rank", id, "at", time))
                        : Op.objDelete(pick(List.of("user", "post"), random), id);
            case 2 -> Op.assocDelete(id, "likes", id2);
            case 3 ->
                Op.assocAdd(
                        id,
                        "rated",
                        id2,
                        time,
                        random.nextBoolean() ? Fields.NONE : Fields.of("note", pick(TEXTS, random)));
            default -> Op.assocAdd(random.nextBoolean() ? 1 : id, "likes", id2, time, Fields.NONE);
        };
    }

    private static String randomUrl(Random random) {
        String id = randomNumber(random);
        String list = "/v1/assocs/" + id + "/"
                + pick(List.of("likes", "likes", "likes", "rated", "rated", "newest", "user", "lik%65s", ""), random);
        return switch (random.nextInt(10)) {
            case 8, 9 ->
                "/v1/objects/"
                        + pick(
                                List.of(
                                        "post?slug=%C3%A9+",
                                        "post?slug=é%20",
                                        "post?rank=",
                                        "post?rank=",
                                        "p%6Fst?rank=",
                                        "post/?rank=",
                                        "post?at=",
                                        "post?rank=1&rank=",
                                        "post?max_staleness=",
                                        "1?rank=",
                                        "?rank="),
                                random)
                        + id;
            case 0 -> "/v1/objects/" + id;
            case 1 -> "/v1/objects/" + pick(List.of("user", "user", "post", "likes", ""), random) + "/" + id;
            case 2 -> list;
            case 3 -> list + "/count";
            case 4 -> list + "/" + randomNumber(random);
            case 5 ->
                list
                        + pick(
                                List.of(
                                        "/",
                                        "?",
                                        "/counts",
                                        "?limit=2&order=asc",
                                        "?limit=2&limit=2",
                                        "/count?limit=1"),
                                random);
            default -> list + "?limit=" + (random.nextBoolean() ? "" + random.nextInt(120) : randomNumber(random));
        };
    }

    private static String randomNumber(Random random) {
        return random.nextInt(10) > 0
                ? pick(IDS, random).toString()
                : pick(
                        List.of(
                                "",
                                "-1",
                                "+1",
                                "001",
                                "1x",
                                "9223372036854775808",
                                "18446744073709551617",
                                "4294967297"),
                        random);
    }

    private static String randomHeaders(Random random) {
        return switch (random.nextInt(12)) {
            case 0, 1 -> "Tao-Ticket: " + tao.ticket() + "\r\n";
            case 2 -> "Tao-Ticket: none\r\n";
            case 3 -> "Idempotency-Key: \r\n";
            case 4 -> "Connection: keep-alive\r\nContent-Length: 0\r\nAccept: */*\r\n";
            default -> "";
        };
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Socket connect() throws IOException {
        var socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(cluster.httpUrl()).getPort());
        socket.setSoTimeout(60_000);
        return socket;
    }

    private static String request(String line, String headers) {
        return line + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n";
    }

    private static String exchange(Socket socket, String url, String headers) throws IOException {
        socket.getOutputStream().write(request("GET " + url, headers).getBytes(UTF_8));
        return readResponse(socket);
    }

    /** Returns the whole response, without the two values that move with time. */
    private static String readResponse(Socket socket) throws IOException {
        InputStream in = socket.getInputStream();
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            assertThat(next).as("the next byte of the response").isNotNegative();
            head.append((char) next);
        }
        int length = Integer.parseInt(head.toString().replaceAll("(?s).*content-length: (\\d+).*", "$1"));
        return head.toString().replaceAll("date: .{25} GMT", "date:").replaceAll("Tao-Stale-Ms: \\d+\r\n", "")
                + new String(in.readNBytes(length), UTF_8);
    }
}
