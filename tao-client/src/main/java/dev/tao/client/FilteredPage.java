package dev.tao.client;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fills a page with the edges of a list or a feed that are not left out. It reads on in growing strides, and looks for one edge more than the
 * limit, to tell whether there is a next page. A cursor is a position in the unfiltered order, so paging skips nothing.
 */
final class FilteredPage {
    private static final int SPARE_EDGES_MIN = 8;

    /** Consecutive edges. There is at least one if {@code more} follow. */
    record Slice(List<ListedEdge> edges, boolean more) {}

    interface Source {
        /** {@code after} is null for the start of the page. */
        CompletableFuture<Slice> read(@Nullable ListedEdge after, int limit);
    }

    private final QueryReader reader;
    private final Source source;
    private final Exclusions exclusions;
    private final int limit;
    private final List<ListedEdge> kept = new ArrayList<>();
    private long bytes;
    private int stride;

    /** The last edge that the page accounts for, or null before the first slice and at the end of the source. */
    private @Nullable ListedEdge reached;

    private FilteredPage(QueryReader reader, Source source, Exclusions exclusions, int limit) {
        this.reader = reader;
        this.source = source;
        this.exclusions = exclusions;
        this.limit = limit;
        this.stride = exclusions.isEmpty() ? limit : limit + Math.max(SPARE_EDGES_MIN, limit / 2);
    }

    /** {@code limit} must be within that of the edges' type. */
    static CompletableFuture<Page<Assoc>> read(
            QueryReader reader, Source source, Exclusions exclusions, int limit, Function<Assoc, String> cursorAfter) {
        var page = new FilteredPage(reader, source, exclusions, limit);
        return Joins.repeat(page::nextSlice).thenCompose(done -> reader.decode(() -> page.toPage(cursorAfter)));
    }

    private CompletableFuture<Boolean> nextSlice() {
        return source.read(reached, stride)
                .thenCompose(slice -> exclusions.filter(slice.edges()).thenApply(passed -> take(slice, passed)));
    }

    /** Returns whether to read on. */
    private boolean take(Slice slice, List<ListedEdge> passed) {
        for (ListedEdge each : passed) {
            bytes += each.edge().pageBytes();
            if (kept.size() == limit || bytes > Limits.PAGE_BYTES) {
                reached = kept.get(kept.size() - 1);
                return false;
            }
            kept.add(each);
        }
        reached = slice.more() ? slice.edges().get(slice.edges().size() - 1) : null;
        stride = Math.max(stride, Math.min(2 * stride, Limits.ASSOC_GET_IDS));
        return slice.more() && !exclusions.isEmpty() && !reader.isHalfwayToDeadline();
    }

    private Page<Assoc> toPage(Function<Assoc, String> cursorAfter) {
        Schema schema = reader.schema();
        List<Assoc> edges = new ArrayList<>(kept.size());
        kept.forEach(each -> edges.add(each.decode(schema)));
        return new Page<>(
                Collections.unmodifiableList(edges),
                reached == null ? null : cursorAfter.apply(reached.withoutFields()));
    }
}
