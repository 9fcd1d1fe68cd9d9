package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tao.client.Op;
import dev.tao.protocol.Address;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bounds the garbage of a hit, with bounds that hold even before the JIT compiler has removed any. */
class HitAllocationTest {
    private static final int HITS = 640;

    private static final String SCHEMA = """
            objects:
              user: {fields: {name: string, karma: int, handle: {type: string, unique: ignore_case}}}
            associations:
              likes: {from: user, to: user}
              rated: {from: user, to: user, fields: {stars: int}, sum: [stars]}
            """;

    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(Engine.SQLITE, SCHEMA, 4, 1 << 20);
        cluster.tao().objPut("user", 1, Fields.of("name", "x".repeat(600)));
        cluster.tao().objPut("user", 2, Fields.of("name", "x".repeat(600), "handle", "Ada"));
        cluster.tao().assocAdd(1, "rated", 2, Fields.of("stars", 4));
        cluster.tao()
                .batch(LongStream.range(0, 20)
                        .mapToObj(id2 -> Op.assocAdd(1, "likes", id2, Fields.NONE))
                        .toList());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({"object, 200", "count, 200", "page, 300", "edge, 600"})
    void aBinaryHit(String kind, long bytesMax) throws IOException {
        Schema schema = cluster.tao().schema();
        var list = new ListKey(1, schema.assocType("likes").number());
        Read read = switch (kind) {
            case "object" ->
                new Read.Get(new ObjectKey(1, schema.objectType("user").number()));
            case "count" -> new Read.Count(list);
            case "page" -> new Read.Range(list, Window.newest(10));
            default -> new Read.Members(list, Window.newest(1), List.of(5L));
        };
        try (var socket = new Socket(
                InetAddress.getLoopbackAddress(),
                Address.parse(cluster.address()).port())) {
            call(socket, new ClientCall.Hello(""), 1);
            assertThat(bytesPerHit("tao-port", 32, () -> call(socket, new ClientCall.Query(read), 32)))
                    .isBetween(1L, bytesMax);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/objects/user/1, 3600",
        "/v1/assocs/1/likes/count, 1400",
        "/v1/assocs/1/likes?limit=10, 2000",
        "/v1/assocs/1/likes/5, 2400",
        "/v1/assocs/1/rated/count, 3800",
        "/v1/objects/user?handle=ada, 11000"
    })
    void anHttpHit(String url, long bytesMax) throws IOException {
        String head = "GET " + url + " HTTP/1.1\r\nHost: localhost";
        try (Socket socket = new Http(cluster.httpUrl()).open(head)) {
            Http.read(socket).expect(200);
            assertThat(bytesPerHit("vert.x-eventloop", 1, () -> {
                        socket.getOutputStream().write((head + "\r\n\r\n").getBytes(UTF_8));
                        assertThat(Http.read(socket).status()).isEqualTo(200);
                    }))
                    .isBetween(1L, bytesMax);
        }
    }

    private interface Round {
        void run() throws IOException;
    }

    /** Takes the best of several tries, since the first loads classes and the threads have timers too. */
    private static long bytesPerHit(String threads, int hitsPerRound, Round round) throws IOException {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            long before = allocatedBytes(threads);
            for (int hits = 0; hits < HITS; hits += hitsPerRound) {
                round.run();
            }
            least = Math.min(least, (allocatedBytes(threads) - before) / HITS);
        }
        return least;
    }

    private static long allocatedBytes(String threadPrefix) {
        var threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(threadPrefix))
                .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.getId()))
                .sum();
    }

    private static void call(Socket socket, Call<?> call, int times) throws IOException {
        var out = new ByteWriter();
        for (int id = 1; id <= times; id++) {
            Frames.writeCall(id, call, out);
        }
        socket.getOutputStream().write(out.toArray());
        var in = new DataInputStream(socket.getInputStream());
        for (int i = 0; i < times; i++) {
            assertThat(new ByteReader(in.readNBytes(in.readInt())).u8()).isEqualTo(Frames.REPLY);
        }
    }
}
