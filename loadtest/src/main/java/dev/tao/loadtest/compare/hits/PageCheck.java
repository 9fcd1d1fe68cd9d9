package dev.tao.loadtest.compare.hits;

import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Checks every page against the graph, at the same small cost for every protocol: a page is decoded and compared the
 * first time, and after that only if its checksum differs from that of the last correct one.
 */
final class PageCheck {
    private static final long UNSEEN = -1;

    private final HitCodec codec;
    private final SyntheticGraph graph;
    private final int limit;
    private final long[] rightChecksums;
    private final CRC32C checksum = new CRC32C();

    PageCheck(HitCodec codec, SyntheticGraph graph, int limit) {
        this.codec = codec;
        this.graph = graph;
        this.limit = limit;
        rightChecksums = new long[graph.nodes()];
        Arrays.fill(rightChecksums, UNSEEN);
    }

    void check(int list, ReceiveBuffer in) throws IOException {
        checksum.reset();
        checksum.update(in.bytes, in.pageStart, in.pageEnd - in.pageStart);
        if (checksum.getValue() != rightChecksums[list]) {
            FlatPages.check(graph, list, 0, limit, codec.decode(in));
            rightChecksums[list] = checksum.getValue();
        }
    }
}
