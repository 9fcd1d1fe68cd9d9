package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.PackedPage;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The codecs on replies written out here; {@code CompareTest} has them talk to the real servers. */
class HitCodecTest {
    private static final SyntheticGraph GRAPH = SyntheticGraph.uniform(2, 5, 7);
    private static final int LIMIT = 3;

    enum Protocol {
        BINARY,
        HTTP,
        REDIS_GET,
        REDIS_MGET,
        REDIS_SORTED_SET,
        MEMCACHED_GET,
        MEMCACHED_MULTI_GET;

        HitCodec codec() {
            return switch (this) {
                case BINARY -> new BinaryCodec(1);
                case HTTP -> new HttpCodec(80, "link");
                case REDIS_GET -> RedisCodec.GET;
                case REDIS_MGET -> RedisCodec.MGET;
                case REDIS_SORTED_SET -> RedisCodec.SORTED_SET;
                case MEMCACHED_GET -> new MemcachedCodec(false);
                case MEMCACHED_MULTI_GET -> new MemcachedCodec(true);
            };
        }

        byte[] replies(long[]... pages) {
            var out = new ByteWriter();
            for (int slot = 0; slot < pages.length; slot++) {
                long[] page = pages[slot];
                List<Edge> edges = IntStream.range(0, page.length / 2)
                        .mapToObj(i -> new Edge(page[2 * i], page[2 * i + 1], 9, Blob.EMPTY))
                        .toList();
                byte[] packed = new PackedPage(5, edges).toBytes();
                switch (this) {
                    case BINARY ->
                        Frames.writeReply(
                                slot + 1,
                                new ClientCall.Query(new Read.Range(new ListKey(1, 1), Window.newest(LIMIT))),
                                new ReadResponse(slot, 0, new Answer.Edges(5, edges, true)),
                                out);
                    case HTTP -> {
                        String body = edges.stream()
                                .map(edge -> "{\"id2\":\"" + edge.id2() + "\",\"time\":" + edge.time() + "}")
                                .collect(Collectors.joining(",", "{\"assocs\":[", "]}"));
                        out.raw(bytes("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\nTao-Stamp: 4\r\n\r\n"
                                + body));
                    }
                    case REDIS_GET, REDIS_MGET -> {
                        out.raw(bytes(this == REDIS_MGET && slot == 0 ? "*" + pages.length + "\r\n" : ""));
                        out.raw(bytes("$" + packed.length + "\r\n")).raw(packed).raw(bytes("\r\n"));
                    }
                    case REDIS_SORTED_SET -> {
                        out.raw(bytes("*" + page.length + "\r\n"));
                        LongStream.of(page)
                                .mapToObj(Long::toString)
                                .forEach(word -> out.raw(bytes("$" + word.length() + "\r\n" + word + "\r\n")));
                    }
                    case MEMCACHED_GET, MEMCACHED_MULTI_GET -> {
                        out.raw(bytes("VALUE 17 0 " + packed.length + "\r\n"));
                        out.raw(packed);
                        out.raw(bytes(this == MEMCACHED_GET || slot == pages.length - 1 ? "\r\nEND\r\n" : "\r\n"));
                    }
                }
            }
            return out.toArray();
        }
    }

    @ParameterizedTest
    @EnumSource
    void findsEachReplyWhenBytesArriveOneByOne(Protocol protocol) throws IOException {
        HitCodec codec = protocol.codec();
        var in = new ReceiveBuffer();
        List<long[]> found = new ArrayList<>();
        for (byte next : protocol.replies(page(0), page(1))) {
            in.append(ByteBuffer.wrap(new byte[] {next}));
            int start = in.position;
            if (codec.next(in, found.size(), 2)) {
                assertThat(in.slot).isEqualTo(found.size());
                found.add(codec.decode(in));
            } else {
                in.position = start;
            }
        }
        assertThat(found).containsExactly(page(0), page(1));
        assertThat(in.has(1)).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aWrongPageFailsEvenAfterTheRightOne(Protocol protocol) throws IOException {
        var pages = new PageCheck(protocol.codec(), GRAPH, LIMIT);
        long[] late = page(0);
        late[5]++;
        for (long[] wrong : List.of(late, page(1), Arrays.copyOf(page(0), 4), new long[0])) {
            pages.check(0, received(protocol, protocol.replies(page(0))));
            ReceiveBuffer in = received(protocol, protocol.replies(wrong));
            assertThatThrownBy(() -> pages.check(0, in))
                    .isInstanceOf(WrongReply.class)
                    .hasMessageContaining("list " + GRAPH.id(0));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP, HTTP/1.1 429 Too Many Requests",
        "REDIS_SORTED_SET, -LOADING the data set",
        "REDIS_GET, $-1",
        "MEMCACHED_GET, END"
    })
    void anErrorOrAMissIsNotCountedAsAReply(Protocol protocol, String line) {
        assertThatThrownBy(() -> received(protocol, bytes(line + "\r\n")))
                .isInstanceOf(WrongReply.class)
                .hasMessageContaining(line);
    }

    @Test
    void anErrorFrameIsNotCountedAsAReply() {
        var out = new ByteWriter();
        Frames.writeError(1, TaoException.unavailable("no leader"), out);
        assertThatThrownBy(() -> received(Protocol.BINARY, out.toArray())).hasMessage("no leader");
    }

    @Test
    void aBatchIsOneCommandOrAPipeline() {
        assertThat(request(Protocol.MEMCACHED_MULTI_GET)).isEqualTo("get 7 42\r\n");
        assertThat(request(Protocol.MEMCACHED_GET)).isEqualTo("get 7\r\nget 42\r\n");
        assertThat(request(Protocol.REDIS_MGET)).isEqualTo("*3\r\n$4\r\nMGET\r\n$1\r\n7\r\n$2\r\n42\r\n");
        assertThat(request(Protocol.REDIS_SORTED_SET).lines().filter(line -> !line.matches("[*$].*")))
                .containsExactly("ZREVRANGE", "7", "0", "2", "WITHSCORES", "ZREVRANGE", "42", "0", "2", "WITHSCORES");
    }

    private static String request(Protocol protocol) {
        var out = new ByteWriter();
        protocol.codec().request(new long[] {7, 42, 99}, 2, LIMIT, out);
        return new String(out.toArray(), UTF_8);
    }

    private static ReceiveBuffer received(Protocol protocol, byte[] reply) {
        var in = new ReceiveBuffer();
        in.append(ByteBuffer.wrap(reply));
        assertThat(protocol.codec().next(in, 0, 1)).isTrue();
        return in;
    }

    private static long[] page(int list) {
        return FlatPages.of(GRAPH, list, 0, LIMIT);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
