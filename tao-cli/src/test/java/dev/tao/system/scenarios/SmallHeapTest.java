package dev.tao.system.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.Http;
import dev.tao.system.testing.NodeProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A leader and a follower in one process with a 256 MB heap and a 64 MB cache, which exits if it runs out of memory.
 * All of the tests share it, so room that one of them leaks is missed by the next.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class SmallHeapTest {
    private static final int ABSENT_KEYS = Integer.getInteger("tao.absent.keys", 2_000_000);
    private static final int BODY_BYTES_MAX = 16 << 20;
    private static final long ADA = 1;
    private static final long PICTURED = 2;
    private static final Fields PHOTO = Fields.of("photo", new byte[1_000_000]);
    private static final byte[] HELLO = frames(1, id -> new ClientCall.Hello(""));
    private static final AtomicInteger VISITS = new AtomicInteger();

    private static NodeProcess node;
    private static Tao tao;
    private static Http http;
    private static int httpPort;
    private static int user;
    private static int likes;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        Path schema = Files.writeString(folder.resolve("schema.yaml"), Stage.SCHEMA);
        node = NodeProcess.start(
                folder,
                List.of("-Xmx256m", "-XX:-UseSerialGC", "-XX:+UseG1GC"),
                List.of(),
                "dev",
                "--schema",
                schema.toString(),
                "--cache-size",
                "64m");
        tao = node.connect();
        http = new Http(node.httpUrl());
        httpPort = Stage.port(node.httpUrl());
        user = tao.schema().objectType("user").number();
        likes = tao.schema().assocType("likes").number();
        tao.objPut("user", PICTURED, PHOTO);
    }

    @AfterAll
    static void stop() {
        tao.close();
        node.close();
    }

    @AfterEach
    void nodeIsUnharmedAndHasItsRoomBack() {
        assertThat(node.output()).doesNotContain("OutOfMemory", "ERROR", "Exception");
        assertOthersAreServed();
        String largest = "{'ops': []}" + " ".repeat(BODY_BYTES_MAX - 11);
        Stage.eventually()
                .ignoreExceptions()
                .untilAsserted(() -> http.send("POST", "/v1/batch", largest).expect(200));
    }

    @Test
    void oversizeFramesAndBodiesAreRefusedFromTheirLengths() throws IOException {
        try (var peer = RawPeer.greeted(node.address())) {
            peer.send(out -> out.i32(Integer.MAX_VALUE));
            assertThat(peer.farewell()).contains("over the limit");
        }
        http.raw("POST /v1/batch HTTP/1.1", "Host: localhost", "Content-Length: " + (1L << 40))
                .expectProblem(413, "too_large", "body");
    }

    @Test
    void jsonThatWouldSwellWhenParsedIsRefused() {
        int room = BODY_BYTES_MAX - 100;
        put("{'fields': " + "[".repeat(room)).expectProblem(413, "too_large", "deep");
        put("{'fields': [" + "{},".repeat(room / 3) + "{}]}").expectProblem(413, "too_large", "tokens");
        put("{'fields': {'name': '" + "a".repeat(room) + "'}}").expectProblem(413, "too_large", "string");
        put("{'" + "a".repeat(room) + "': 1}").expectProblem(400, "invalid_request", "length");
        put("{'fields': " + "1".repeat(room) + "}").expectProblem(400, "invalid_request", "length");
    }

    @Test
    void fiveThousandIdleConnectionsOnEachPortAreHeld() throws IOException {
        try (var binary = new Crowd(node.port(), 5000, new byte[0]);
                var web = new Crowd(httpPort, 5000, new byte[0])) {
            assertOthersAreServed();
            assertThat(binary.countAnswering(HELLO, "liked_by")).isEqualTo(5000);
            assertThat(web.countAnswering(request("GET /healthz", 0, ""), "200 OK"))
                    .isEqualTo(5000);
            assertOthersAreServed();
        }
    }

    @Test
    void framesThatStopJustShortAreCutOff() throws IOException {
        byte[] unfinished = new ByteWriter()
                .raw(HELLO)
                .i32(Frames.CALL_BYTES_MAX)
                .raw(new byte[Frames.CALL_BYTES_MAX - 1])
                .toArray();
        assertShed(new Crowd(node.port(), 200, unfinished));
    }

    @Test
    void bodiesThatStopJustShortAreRefused() throws IOException {
        assertShed(new Crowd(httpPort, 200, request("POST /v1/batch", 2 << 20, " ".repeat((2 << 20) - 1))));
    }

    @Test
    void bodiesThatAreOnlyAnnouncedKeepNobodyOut() throws IOException {
        assertShed(new Crowd(httpPort, 200, request("POST /v1/batch", 1 << 20, "")));
    }

    @Test
    void requestLinesThatNeverEndAreCutOff() throws IOException {
        assertShed(new Crowd(httpPort, 2000, ("GET /" + "a".repeat(150_000)).getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void binaryClientsThatNeverReadAreCutOff(boolean latest) throws IOException {
        byte[] reads = frames(
                50,
                id -> new ClientCall.Query(
                        latest ? FreshnessBound.LATEST : FreshnessBound.NONE,
                        new Read.Get(new ObjectKey(PICTURED, user))));
        assertShed(new Crowd(
                node.port(), 60, new ByteWriter().raw(HELLO).raw(reads).toArray()));
    }

    @Test
    void httpClientsThatPipelineAndNeverReadAreCutOff() throws IOException {
        String get = new String(request("GET /v1/objects/user/" + PICTURED, 0, ""), UTF_8);
        assertShed(new Crowd(httpPort, 60, get.repeat(500).getBytes(UTF_8)));
    }

    @Test
    void batchesWhoseRepliesAreNeverReadAreCutOff() throws IOException {
        String get = "{'op': 'obj_get', 'type': 'user', 'id': " + PICTURED + "},";
        // A write at the end makes the gateway hold results back for the ticket's sake.
        String body =
                ("{'ops': [" + get.repeat(500) + "{'op': 'obj_delete', 'type': 'user', 'id': 3}]}").replace('\'', '"');
        assertShed(new Crowd(httpPort, 40, request("POST /v1/batch", body.length(), body)));
    }

    @Test
    void graphQlQueriesAtTheirLimitsAreAnsweredOrRefusedTogether() {
        tao.batch(LongStream.range(0, 140)
                .boxed()
                .flatMap(id -> Stream.of(
                        Op.assocAdd(7, "likes", 10_000 + id, Fields.NONE),
                        Op.assocAdd(20_000 + id, "likes", 10_000, Fields.NONE)))
                .toList());
        tao.objPut("post", 10_000, Fields.NONE);
        IntFunction<String> photos = count -> IntStream.range(0, count)
                .mapToObj(i -> "a" + i + ": user(id: " + PICTURED + ") { photo }")
                .collect(Collectors.joining(" ", "{", "}"));
        String edges = IntStream.range(0, 230)
                .mapToObj(i -> "a" + i + ": liked_by(id: 10000, first: 141) { edges { cursor version } }")
                .collect(Collectors.joining(" ", "{", "}"));
        List<String> queries = List.of(
                photos.apply(11),
                photos.apply(500),
                edges,
                "{ likes(id: 7, first: 140) { nodes { liked_by(first: 140) { nodes { name } } } } }",
                "{ likes(id: 7, first: 6000) { nodes { liked_by(first: 6000) { nodes { photo } } } } }",
                "{ user(id: 1) {" + " likes { nodes { liked_by { nodes {".repeat(1500));

        List<Http.Response> replies = IntStream.range(0, 48)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> http.graphQlAt(
                                i / 6 % 2 == 0 ? "/graphql" : "/graphql?consistency=latest",
                                queries.get(i % 6),
                                Map.of()),
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        assertThat(replies)
                .map(reply -> reply.json().at("/errors/0/extensions/code").asText("none"))
                .contains("none", "too_large")
                .isSubsetOf("none", "too_large", "overloaded", "invalid_request");
    }

    @Test
    void aGraphQlQueryOfManyLargeRowsLetsGoOfWhatItDoesNotSelect() {
        tao.objPut("user", 31, Fields.of("photo", new byte[1_000_000]));
        String query = IntStream.range(0, 400)
                .mapToObj(i -> "a" + i + ": object(id: 31) { version }")
                .collect(Collectors.joining(" ", "{", "}"));

        JsonNode reply = http.graphQl(query, Map.of()).expect(200);

        assertThat(reply.get("errors")).isNull();
        assertThat(reply.get("data")).hasSize(400);
    }

    @Test
    void httpClientThatReadsLateGetsEveryPipelinedReply() throws IOException {
        String head = "GET /v1/objects/user/" + PICTURED + " HTTP/1.1\r\nHost: localhost";
        String write = "PUT /v1/objects/user/4 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 6\r\n\r\n{}";
        try (Socket socket = http.open((head + "\r\n\r\n").repeat(30) + write)) {
            assertOthersAreServed();
            for (int i = 0; i < 30; i++) {
                assertThat(Http.read(socket).text()).hasSizeGreaterThan(1_000_000);
            }
            Http.read(socket).expect(201);
        }
    }

    /** It comes first, so that the others meet a full cache. */
    @Test
    @Order(1)
    void absentKeysFillTheCacheAndNoMore() throws IOException {
        int idsPerRead = 32;
        var adds = LongStream.range(0, 300)
                .mapToObj(post -> Op.assocAdd(5, "likes", post, Fields.NONE))
                .toList();
        adds.forEach(tao.batch(adds)::get);
        try (var peer = RawPeer.greeted(node.address())) {
            // Of a list this long, each absent edge is an entry of its own.
            for (long next = 1000; next < 1000 + ABSENT_KEYS; ) {
                var reads = new ByteWriter();
                for (int i = 0; i < 100; i++, next += idsPerRead) {
                    List<Long> ids = LongStream.range(next + 1, next + idsPerRead)
                            .boxed()
                            .toList();
                    Frames.writeCall(
                            1,
                            new ClientCall.Query(
                                    new Read.Members(new ListKey(5, likes), Window.newest(idsPerRead), ids)),
                            reads);
                    Frames.writeCall(2, new ClientCall.Query(new Read.Get(new ObjectKey(next << 20, user))), reads);
                }
                peer.send(out -> out.raw(reads.toArray()));
                for (int i = 0; i < 200; i++) {
                    RawPeer.Frame reply = peer.receive();
                    assertThat(reply.type()).isEqualTo(Frames.REPLY);
                    assertThat(ReadResponse.read(reply.body()).answer())
                            .isEqualTo(
                                    reply.id() == 1
                                            ? new Answer.Edges(0, List.of(), false)
                                            : new Answer.Objects(List.of()));
                }
                assertThat(tao.assocCount(5, "likes")).isEqualTo(300);
            }
            NodeStats stats = peer.call(new InspectCall.GetStats());
            long bytesMax = stats.get(Stat.CACHE_BYTES_MAX);
            assertThat(stats.get(Stat.CACHE_BYTES)).isBetween(bytesMax / 2, bytesMax + bytesMax / 10);
            assertThat(stats.get(Stat.CACHE_ENTRIES)).isLessThan(ABSENT_KEYS);
        }
    }

    @Test
    void floodOfSmallWritesIsShedAndExactlyTheAcknowledgedAreStored() throws IOException {
        Set<Long> acknowledged = flood(
                80_000,
                post -> new Write.Put(new EdgeKey(6, likes, post), OptionalLong.empty(), Blob.EMPTY, Condition.NONE));
        Set<Long> stored = new HashSet<>();
        for (long pos = 0, count = tao.assocCount(6, "likes"); pos < count; pos += 5000) {
            tao.assocRange(6, "likes", pos, 5000).forEach(like -> stored.add(like.id2()));
        }
        assertThat(stored.equals(acknowledged))
                .as("%d stored, %d acknowledged", stored.size(), acknowledged.size())
                .isTrue();
    }

    @Test
    void floodOfLargeWritesIsShedAndExactlyTheAcknowledgedAreStored() throws IOException {
        Blob photo = FieldCodec.encode(tao.schema().type(user), PHOTO);
        Set<Long> acknowledged = flood(
                300, id -> new Write.Put(new ObjectKey(100 + id, user), OptionalLong.empty(), photo, Condition.NONE));
        assertThat(LongStream.rangeClosed(1, 300)
                        .filter(id -> tao.objGet("user", 100 + id).isPresent()))
                .containsExactlyInAnyOrderElementsOf(acknowledged);
    }

    /** Sends writes as fast as the socket takes them, and returns the numbers of those that were acknowledged. */
    private static Set<Long> flood(int writes, IntFunction<Write> write) throws IOException {
        Set<Long> acknowledged = new HashSet<>();
        Set<ErrorCode> refusals = new HashSet<>();
        try (var peer = RawPeer.greeted(node.address())) {
            var sending = CompletableFuture.runAsync(() -> {
                try {
                    for (int id = 1; id <= writes; id++) {
                        peer.send(
                                id,
                                new ClientCall.Apply(new WriteRequest(
                                        new RequestId(writes, id, false), true, 0, 0, write.apply(id))));
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            for (int i = 0; i < writes; i++) {
                RawPeer.Frame reply = peer.receive();
                if (reply.type() == Frames.REPLY) {
                    acknowledged.add((long) reply.id());
                } else if (refusals.add(Frames.readError(reply.body()).code())) {
                    assertThat(tao.objGet("user", PICTURED)).isPresent();
                }
            }
            sending.join();
        }
        // On a slow machine some wait so long that they are given up.
        assertThat(refusals).contains(ErrorCode.OVERLOADED).isSubsetOf(ErrorCode.OVERLOADED, ErrorCode.UNAVAILABLE);
        assertThat(acknowledged).isNotEmpty();
        return acknowledged;
    }

    private static void assertShed(Crowd crowd) throws IOException {
        try (crowd) {
            assertOthersAreServed();
            String photo = "{'fields': {'photo': '" + "AAAA".repeat(300_000) + "'}}";
            Stage.eventually().ignoreExceptions().until(() -> put(photo).status() / 100 == 2);
            Stage.eventually().until(crowd::isAnyCutOff);
        }
    }

    /** A write and a read on each port. The HTTP ones get no second try. */
    private static void assertOthersAreServed() {
        String name = "Ada " + VISITS.incrementAndGet();
        tao.objPut("user", ADA, Stage.named(name));
        assertThat(http.get("/v1/objects/user/" + ADA)
                        .expect(200)
                        .at("/fields/name")
                        .textValue())
                .isEqualTo(name);
        http.send("PATCH", "/v1/objects/user/" + ADA, "{'fields': {'name': 'Lady " + name + "'}}")
                .expect(200);
        assertThat(Stage.name(tao.objGet("user", ADA))).contains("Lady " + name);
    }

    private static Http.Response put(String body) {
        return http.send("PUT", "/v1/objects/user/9", body);
    }

    private static byte[] request(String line, int contentLength, String body) {
        return (line + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + contentLength + "\r\n\r\n" + body)
                .getBytes(UTF_8);
    }

    private static byte[] frames(int count, IntFunction<Call<?>> call) {
        return ByteWriter.encode(
                        out -> IntStream.rangeClosed(1, count).forEach(id -> Frames.writeCall(id, call.apply(id), out)))
                .array();
    }
}
