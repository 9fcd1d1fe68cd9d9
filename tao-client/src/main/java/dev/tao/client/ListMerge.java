package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The next edges of many lists, merged by time, then {@code id2}, then {@code id1}, then the type's name, all descending. Each list is asked once, for one
 * page, and many at a time without waiting, so it takes a round trip to each follower and shows each list at one stamp.
 */
final class ListMerge {
    /** About how many edges may be asked for at once. Later waves ask only for edges newer than the cutoff. */
    private static final int WAVE_EDGES = 128_000;

    private static final int WAVE_LISTS_MAX = 1000;

    private static final Comparator<ListedEdge> ORDER = Comparator.comparing(ListedEdge::edge, Edge.NEWEST_FIRST)
            .thenComparing(ListedEdge::id1, Comparator.reverseOrder())
            .thenComparing(each -> each.type().name(), Comparator.reverseOrder());

    private final QueryReader reader;
    private final Iterator<Long> owners;
    private final List<AssocType> types;
    private final Window bounds;
    private final @Nullable Assoc after;
    private final TreeSet<ListedEdge> page = new TreeSet<>(ORDER);
    private long bytes;

    /** Edges after this one were dropped or not fetched, so the page must end at it. */
    private @Nullable ListedEdge cutoff;

    private boolean cutoffIncluded;

    /** Each owner has a list of each type. */
    ListMerge(QueryReader reader, Set<Long> owners, List<AssocType> types, Window bounds, @Nullable Assoc after) {
        this.reader = reader;
        this.owners = owners.iterator();
        this.types = types;
        this.bounds = bounds;
        this.after = after;
    }

    CompletableFuture<FilteredPage.Slice> read() {
        return Joins.repeat(this::nextWave).thenApply(done -> toSlice());
    }

    private CompletableFuture<Boolean> nextWave() {
        List<CompletableFuture<Boolean>> wave = new ArrayList<>();
        long low = lowestUsefulTime();
        while (owners.hasNext() && wave.size() < Math.min(WAVE_LISTS_MAX, 1 + WAVE_EDGES / bounds.limit())) {
            long id1 = owners.next();
            for (AssocType type : types) {
                wave.add(reader.ask(
                        new Read.Range(new ListKey(id1, type.number()), windowOf(id1, type, low)),
                        answer -> merge(id1, type, (Answer.Edges) answer)));
            }
        }
        return Joins.all(wave).thenApply(done -> owners.hasNext());
    }

    /** In a list that sorts after the cursor's own, an edge with the cursor's time and {@code id2} is still to come. */
    private Window windowOf(long id1, AssocType type, long low) {
        if (after == null) {
            return new Window(bounds.high(), low, false, null, 0, bounds.limit());
        }
        if (id1 > after.id1() || (id1 == after.id1() && type.name().compareTo(after.atype()) >= 0)) {
            return new Window(bounds.high(), low, false, new EdgeCursor(after.time(), after.id2()), 0, bounds.limit());
        }
        return new Window(
                Math.min(bounds.high(), after.time()),
                low,
                false,
                after.id2() == Long.MAX_VALUE ? null : new EdgeCursor(after.time(), after.id2() + 1),
                0,
                bounds.limit());
    }

    private synchronized long lowestUsefulTime() {
        return cutoff == null ? bounds.low() : cutoff.edge().time();
    }

    private synchronized boolean merge(long id1, AssocType type, Answer.Edges list) {
        if (list.more()) {
            moveCutoff(new ListedEdge(id1, type, list.last()), true);
        }
        for (Edge edge : list.edges()) {
            var item = new ListedEdge(id1, type, edge);
            if (!isWithinCutoff(item)) {
                break;
            }
            page.add(item);
            bytes += edge.pageBytes();
            if (page.size() > bounds.limit() || bytes > Limits.PAGE_BYTES) {
                moveCutoff(page.last(), false);
            }
        }
        return true;
    }

    private void moveCutoff(ListedEdge item, boolean included) {
        if (isWithinCutoff(item)) {
            cutoff = item;
            cutoffIncluded = included;
        }
        while (!page.isEmpty() && (!isWithinCutoff(page.last()) || bytes > Limits.PAGE_BYTES)) {
            ListedEdge dropped = requireNonNull(page.pollLast());
            bytes -= dropped.edge().pageBytes();
            if (isWithinCutoff(dropped)) {
                cutoff = dropped;
                cutoffIncluded = false;
            }
        }
    }

    private boolean isWithinCutoff(ListedEdge item) {
        return cutoff == null || ORDER.compare(item, cutoff) < (cutoffIncluded ? 1 : 0);
    }

    private synchronized FilteredPage.Slice toSlice() {
        return new FilteredPage.Slice(List.copyOf(page), cutoff != null);
    }
}
