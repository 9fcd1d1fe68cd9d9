package dev.tao.loadtest.compare.hits;

import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.workload.Aggregator;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Checks every page against what was written, at the same small cost for every protocol: a page is decoded and compared the
 * first time, and after that only if its checksum differs from that of the last correct one.
 */
final class PageCheck {
    private static final long UNSEEN = -1;

    private final Comparison comparison;
    private final long[] rightChecksums;
    private final CRC32C checksum = new CRC32C();

    /** Decodes the marked page, and throws unless it is the one of this number. */
    private interface Comparison {
        void check(int page, ReceiveBuffer in) throws IOException;
    }

    /** Of the newest edges of each list. */
    PageCheck(HitCodec codec, SyntheticGraph graph, int limit) {
        this(graph.nodes(), (list, in) -> FlatPages.check(graph, list, 0, limit, codec.decode(in)));
    }

    /** Of each user's front page. */
    PageCheck(Aggregator site) {
        this(
                site.users().size(),
                (user, in) -> WrongReply.check(
                        "the front page of " + site.users().get(user),
                        site.frontPage(user),
                        FrontPageCodec.decode(in.pageText())));
    }

    private PageCheck(int pages, Comparison comparison) {
        this.comparison = comparison;
        rightChecksums = new long[pages];
        Arrays.fill(rightChecksums, UNSEEN);
    }

    void check(int page, ReceiveBuffer in) throws IOException {
        checksum.reset();
        checksum.update(in.bytes, in.pageStart, in.pageEnd - in.pageStart);
        if (checksum.getValue() != rightChecksums[page]) {
            comparison.check(page, in);
            rightChecksums[page] = checksum.getValue();
        }
    }
}
