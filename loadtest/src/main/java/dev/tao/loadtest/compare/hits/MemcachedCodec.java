package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.stores.PackedPage;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;

/**
 * memcached, with each list's first page as one {@link PackedPage}.
 *
 * @param multiGet whether a batch is one {@code get} of many keys, or a pipeline
 */
public record MemcachedCodec(boolean multiGet) implements HitCodec {
    private static final int LISTS_PER_ROUND = 1_000;
    private static final String END = "end\r\n";

    /** Stores each list's first page. */
    public static void load(int port, SyntheticGraph graph) throws IOException {
        try (var memcached = new LineConnection(port)) {
            for (int first = 0; first < graph.nodes(); first += LISTS_PER_ROUND) {
                int end = Math.min(graph.nodes(), first + LISTS_PER_ROUND);
                for (int list = first; list < end; list++) {
                    byte[] page =
                            PackedPage.of(graph, list, Workload.PAGE_EDGES).toBytes();
                    ByteWriter out = memcached.out();
                    out.raw(("set " + graph.id(list) + " 0 0 " + page.length + "\r\n").getBytes(UTF_8));
                    out.raw(page).u8('\r').u8('\n');
                }
                memcached.expect(end - first, "STORED");
            }
        }
    }

    @Override
    public void request(long[] id1s, int count, int limit, ByteWriter out) {
        var command = new StringBuilder("get");
        for (int i = 0; i < count; i++) {
            command.append(multiGet || i == 0 ? " " : "\r\nget ").append(id1s[i]);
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
        int trailer = "\r\n".length() + (!multiGet || index == count - 1 ? END.length() : 0);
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
        return FlatPages.ofEdges(PackedPage.read(in.page()).edges());
    }
}
