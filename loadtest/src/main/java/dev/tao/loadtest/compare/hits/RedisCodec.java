package dev.tao.loadtest.compare.hits;

import static dev.tao.loadtest.compare.stores.RedisConnection.bytes;

import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.stores.PackedPage;
import dev.tao.loadtest.compare.stores.RedisConnection;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The forms in which Redis can hold a list and give its newest edges. A list's key is its id. */
public enum RedisCodec implements HitCodec {
    /** A pipeline of {@code GET}s, each of one {@link PackedPage}. */
    GET,
    /** The same values, with a batch as one {@code MGET}. */
    MGET,
    /** The same values, many to a hash that is kept as a listpack, which saves a key for each. A pipeline of {@code HGET}s. */
    HASH,
    /** A pipeline of {@code ZREVRANGE}s. Id2 is the member and time the score, both kept as integers; there is no version. */
    SORTED_SET;

    private static final int LISTS_PER_ROUND = 500;

    /** A prime that puts about 30 of half a million lists in each. */
    private static final int HASHES = 16_381;

    private static final int HASH_VALUE_BYTES_MAX = 4096;

    /** Stores the newest edges of each list, none of which may be empty. */
    public void load(int port, SyntheticGraph graph, int limit) throws IOException {
        // A hash that is filled at once leaves none of its smaller copies behind.
        Integer[] lists = IntStream.range(0, graph.nodes()).boxed().toArray(Integer[]::new);
        if (this == HASH) {
            Arrays.sort(lists, Comparator.comparingLong(list -> graph.id(list) % HASHES));
        }
        try (var redis = new RedisConnection(port)) {
            redis.configure("hash-max-listpack-value", HASH_VALUE_BYTES_MAX);
            for (int first = 0; first < graph.nodes(); first += LISTS_PER_ROUND) {
                int end = Math.min(graph.nodes(), first + LISTS_PER_ROUND);
                for (int list : Arrays.copyOfRange(lists, first, end)) {
                    PackedPage page = PackedPage.of(graph, list, limit);
                    List<byte[]> arguments = new ArrayList<>(
                            this == HASH ? hashAndField(graph.id(list)) : List.of(bytes(graph.id(list))));
                    if (this == SORTED_SET) {
                        page.edges().forEach(edge -> arguments.addAll(List.of(bytes(edge.time()), bytes(edge.id2()))));
                    } else {
                        arguments.add(page.toBytes());
                    }
                    redis.send(
                            switch (this) {
                                case GET, MGET -> "SET";
                                case HASH -> "HSET";
                                case SORTED_SET -> "ZADD";
                            },
                            arguments);
                }
                for (int list = first; list < end; list++) {
                    redis.read();
                }
            }
        }
    }

    @Override
    public void request(long[] id1s, int count, int limit, ByteWriter out) {
        switch (this) {
            case GET -> keys(id1s, count).forEach(key -> RedisConnection.write(out, "GET", List.of(key)));
            case MGET -> RedisConnection.write(out, "MGET", keys(id1s, count));
            case HASH ->
                Arrays.stream(id1s, 0, count).forEach(id -> RedisConnection.write(out, "HGET", hashAndField(id)));
            case SORTED_SET ->
                keys(id1s, count)
                        .forEach(key -> RedisConnection.write(
                                out, "ZREVRANGE", List.of(key, bytes(0), bytes(limit - 1), bytes("WITHSCORES"))));
        }
    }

    @Override
    public boolean next(ReceiveBuffer in, int index, int count) {
        if (this == SORTED_SET) {
            return nextArray(in, index);
        }
        if (this == MGET && index == 0 && header(in, "*") < 0) {
            return false;
        }
        int size = header(in, "$");
        if (size < 0 || !in.has(size + 2L)) {
            return false;
        }
        in.markPage(index, in.position, in.position + size);
        in.position += size + 2;
        return true;
    }

    @Override
    public long[] decode(ReceiveBuffer in) {
        if (this != SORTED_SET) {
            return FlatPages.ofEdges(PackedPage.read(in.page()).edges());
        }
        // Some versions print a whole score with an exponent.
        return in.pageText()
                .lines()
                .skip(1)
                .filter(line -> !line.startsWith("$"))
                .mapToLong(line -> new BigDecimal(line).longValueExact())
                .toArray();
    }

    private static List<byte[]> keys(long[] id1s, int count) {
        List<byte[]> keys = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            keys.add(bytes(id1s[i]));
        }
        return keys;
    }

    private static List<byte[]> hashAndField(long id) {
        return List.of(bytes(id % HASHES), bytes(id / HASHES));
    }

    private static boolean nextArray(ReceiveBuffer in, int index) {
        int start = in.position;
        int strings = header(in, "*");
        for (int i = 0; i < strings; i++) {
            int size = header(in, "$");
            if (size < 0 || !in.has(size + 2L)) {
                return false;
            }
            in.position += size + 2;
        }
        in.markPage(index, start, in.position);
        return strings >= 0;
    }

    /** The number in a line such as {@code *20}, or -1 if it has not all arrived. A nil is a miss, and so is wrong. */
    private static int header(ReceiveBuffer in, String kind) {
        int lineEnd = in.lineEnd();
        if (lineEnd < 0) {
            return -1;
        }
        if (!in.startsWith(kind) || in.startsWith("$-")) {
            throw in.unexpected("Redis");
        }
        int number = in.lastNumber(lineEnd);
        in.position = lineEnd;
        return number;
    }
}
