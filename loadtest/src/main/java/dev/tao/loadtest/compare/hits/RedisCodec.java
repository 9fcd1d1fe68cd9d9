package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Redis, with a sorted set for each list: id2 is the member and time the score. Both are kept as integers. */
public final class RedisCodec implements HitCodec {
    private static final int LISTS_PER_ROUND = 100;

    /** Stores lists of one length, one ZADD each. */
    public static void load(int port, SyntheticGraph graph) throws IOException {
        try (var redis = new LineConnection(port)) {
            for (int first = 0; first < graph.nodes(); first += LISTS_PER_ROUND) {
                int end = Math.min(graph.nodes(), first + LISTS_PER_ROUND);
                for (int list = first; list < end; list++) {
                    List<String> words = new ArrayList<>(List.of("ZADD", Long.toString(graph.id(list))));
                    for (int edge = graph.degree(0) - 1; edge >= 0; edge--) {
                        words.add(Long.toString(graph.time(list, edge)));
                        words.add(Long.toString(graph.id2(list, edge)));
                    }
                    write(redis.out(), words.toArray(String[]::new));
                }
                redis.expect(end - first, ":" + graph.degree(0));
            }
        }
    }

    /** What Redis says that it has allocated. */
    public static long usedMemoryBytes(int port) throws IOException {
        try (var redis = new LineConnection(port)) {
            write(redis.out(), "INFO", "memory");
            return Long.parseLong(redis.skipTo("used_memory:"));
        }
    }

    @Override
    public void request(long[] id1s, int count, int limit, ByteWriter out) {
        String last = Integer.toString(limit - 1);
        for (int i = 0; i < count; i++) {
            write(out, "ZREVRANGE", Long.toString(id1s[i]), "0", last, "WITHSCORES");
        }
    }

    @Override
    public boolean next(ReceiveBuffer in, int index, int count) {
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

    @Override
    public long[] decode(ReceiveBuffer in) {
        // Some versions print a whole score with an exponent.
        return in.pageText()
                .lines()
                .skip(1)
                .filter(line -> !line.startsWith("$"))
                .mapToLong(line -> new BigDecimal(line).longValueExact())
                .toArray();
    }

    /** The number in a line such as {@code *20}, or -1 if it has not all arrived. */
    private static int header(ReceiveBuffer in, String kind) {
        int lineEnd = in.lineEnd();
        if (lineEnd < 0) {
            return -1;
        }
        if (!in.startsWith(kind)) {
            throw in.unexpected("Redis");
        }
        int number = in.lastNumber(lineEnd);
        in.position = lineEnd;
        return number;
    }

    private static void write(ByteWriter out, String... words) {
        var command = new StringBuilder("*").append(words.length).append("\r\n");
        for (String word : words) {
            command.append('$')
                    .append(word.length())
                    .append("\r\n")
                    .append(word)
                    .append("\r\n");
        }
        out.raw(command.toString().getBytes(UTF_8));
    }
}
