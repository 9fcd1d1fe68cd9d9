package dev.tao.loadtest.compare.check;

import dev.tao.client.Assoc;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.protocol.read.Edge;
import java.util.Arrays;
import java.util.List;

/** The common form that every server's pages are converted to: id2, time, id2, time and so on. */
public final class FlatPages {
    private FlatPages() {}

    public static long[] of(SyntheticGraph graph, int node, int firstEdge, int limit) {
        long[] page = new long[2 * Math.min(limit, graph.degree(node) - firstEdge)];
        for (int i = 0; i < page.length; i += 2) {
            page[i] = graph.id2(node, firstEdge + i / 2);
            page[i + 1] = graph.time(node, firstEdge + i / 2);
        }
        return page;
    }

    public static long[] of(List<Assoc> edges) {
        long[] page = new long[2 * edges.size()];
        for (int i = 0; i < page.length; i += 2) {
            page[i] = edges.get(i / 2).id2();
            page[i + 1] = edges.get(i / 2).time();
        }
        return page;
    }

    public static long[] ofEdges(List<Edge> edges) {
        long[] page = new long[2 * edges.size()];
        for (int i = 0; i < page.length; i += 2) {
            page[i] = edges.get(i / 2).id2();
            page[i + 1] = edges.get(i / 2).time();
        }
        return page;
    }

    /** Fails unless a page is those edges of the graph. */
    public static void check(SyntheticGraph graph, int node, int firstEdge, int limit, long[] page) {
        long[] expected = of(graph, node, firstEdge, limit);
        int differs = Arrays.mismatch(page, expected);
        if (differs >= 0) {
            throw new WrongReply("a page of list %d has %d edges where %d were loaded, and differs at edge %d"
                    .formatted(graph.id(node), page.length / 2, expected.length / 2, differs / 2));
        }
    }
}
