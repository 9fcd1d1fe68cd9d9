package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.util.stream.LongStream;

/** memcached, with each list's first page as one binary value, and a batch as one multi-get. */
public final class MemcachedCodec implements HitCodec {
    private static final int LISTS_PER_ROUND = 1_000;
    private static final String END = "end\r\n";

    /** Stores each list's first page. */
    public static void load(int port, SyntheticGraph graph) throws IOException {
        try (var memcached = new LineConnection(port)) {
            for (int first = 0; first < graph.nodes(); first += LISTS_PER_ROUND) {
                int end = Math.min(graph.nodes(), first + LISTS_PER_ROUND);
                for (int list = first; list < end; list++) {
                    long[] page = FlatPages.of(graph, list, 0, Workload.PAGE_EDGES);
                    ByteWriter out = memcached.out();
                    out.raw(("set " + graph.id(list) + " 0 0 " + page.length * Long.BYTES + "\r\n").getBytes(UTF_8));
                    LongStream.of(page).forEach(out::i64);
                    out.u8('\r').u8('\n');
                }
                memcached.expect(end - first, "STORED");
            }
        }
    }

    @Override
    public void request(long[] id1s, int count, int limit, ByteWriter out) {
        var command = new StringBuilder("get");
        for (int i = 0; i < count; i++) {
            command.append(' ').append(id1s[i]);
        }
        out.raw(command.append("\r\n").toString().getBytes(UTF_8));
    }

    @Override
    public boolean next(ReceiveBuffer in, int index, int count) {
        int lineEnd = in.lineEnd();
        if (lineEnd < 0) {
            return false;
        }
        if (!in.startsWith("value ")) {
            throw in.unexpected("memcached");
        }
        int size = in.lastNumber(lineEnd);
        int trailer = "\r\n".length() + (index == count - 1 ? END.length() : 0);
        in.position = lineEnd;
        if (!in.has((long) size + trailer)) {
            return false;
        }
        in.markPage(index, lineEnd, lineEnd + size);
        in.position += size + trailer;
        return true;
    }

    @Override
    public long[] decode(ReceiveBuffer in) {
        ByteReader page = in.page();
        return LongStream.generate(page::i64)
                .limit((in.pageEnd - in.pageStart) / Long.BYTES)
                .toArray();
    }
}
