package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.EdgeCursor;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The lists of an id's neighbours, merged by time, then {@code id2}, then {@code id1}, all descending. Each list is asked
 * once, for one page, and many at a time without waiting, so a page takes a round trip to each follower and shows each
 * list at one stamp.
 */
final class FeedQuery {
    /** About how many edges may be asked for at once. Later waves ask only for edges newer than the cutoff. */
    private static final int WAVE_EDGES = 128_000;

    private static final int WAVE_LISTS_MAX = 1000;

    private record Item(long id1, Edge edge) {}

    private static final Comparator<Item> ORDER =
            Comparator.comparing(Item::edge, Edge.NEWEST_FIRST).thenComparing(Item::id1, Comparator.reverseOrder());

    /** Which feed: the {@code atype} lists of the {@code via} neighbours of {@code id}. */
    record Spec(long id, String via, String atype) {
        String cursorAfter(Assoc edge) {
            return Cursor.encode(scope(), edge.time(), edge.id2(), edge.id1());
        }

        /** Returns the time, {@code id2} and {@code id1} of the last edge before a cursor. */
        long[] positionOf(String cursor) {
            return Cursor.find(scope(), cursor, 3).orElseThrow(() -> Cursor.foreign(cursor, "feed"));
        }

        Blob scope() {
            return ByteWriter.encode(
                    out -> out.string("feed").varint(id).string(via).string(atype));
        }
    }

    private final QueryReader reader;
    private final Spec spec;
    private final int type;
    private final Window window;
    private final long afterId1;
    private final TreeSet<Item> page = new TreeSet<>(ORDER);
    private long bytes;

    /** Edges after this item were dropped or not fetched, so the page must end at it. */
    private @Nullable Item cutoff;

    private boolean cutoffIncluded;

    private FeedQuery(QueryReader reader, Spec spec, Range range) {
        AssocType merged = reader.schema().assocType(spec.atype());
        reader.schema().assocType(spec.via()).requireLeadsTo(merged);
        Window bounds = range.windowWithoutCursor();
        if (bounds.ascending() || bounds.pos() != 0) {
            throw TaoException.invalid("a feed runs newest first and takes no pos; page it with after");
        }
        String cursor = range.cursor();
        long[] position = cursor == null ? null : spec.positionOf(cursor);
        this.reader = reader;
        this.spec = spec;
        this.type = merged.number();
        this.window = new Window(
                bounds.high(),
                bounds.low(),
                false,
                position == null ? null : new EdgeCursor(position[0], position[1]),
                0,
                Math.min(bounds.limit(), merged.limit()));
        this.afterId1 = position == null ? 0 : position[2];
    }

    static CompletableFuture<Page<Assoc>> read(QueryReader reader, Spec spec, Range range) {
        var feed = new FeedQuery(reader, spec, range);
        return feed.neighbours()
                .thenCompose(ids -> Joins.repeat(() -> feed.nextWave(ids)))
                .thenCompose(done -> reader.decode(feed::toPage));
    }

    private CompletableFuture<Iterator<Long>> neighbours() {
        var list = new ListKey(
                Ids.check("id", spec.id()),
                reader.schema().assocType(spec.via()).number());
        Set<Long> ids = new LinkedHashSet<>();
        return reader.pages(part -> new Read.Range(list, part), null, () -> Limits.FEED_NEIGHBOURS, part -> {
                    if (part.count() > Limits.FEED_NEIGHBOURS) {
                        throw new TaoException(
                                ErrorCode.TOO_LARGE,
                                "a feed merges at most %d lists, and %s has %d edges"
                                        .formatted(
                                                Limits.FEED_NEIGHBOURS, list.describe(reader.schema()), part.count()));
                    }
                    part.edges().forEach(edge -> ids.add(edge.id2()));
                    return CompletableFuture.completedFuture(true);
                })
                .thenApply(done -> ids.iterator());
    }

    private CompletableFuture<Boolean> nextWave(Iterator<Long> ids) {
        List<CompletableFuture<Boolean>> wave = new ArrayList<>();
        long low = lowestUsefulTime();
        while (ids.hasNext() && wave.size() < Math.min(WAVE_LISTS_MAX, 1 + WAVE_EDGES / window.limit())) {
            long id1 = ids.next();
            wave.add(reader.ask(
                    new Read.Range(new ListKey(id1, type), windowOf(id1, low)),
                    answer -> merge(id1, (Answer.Edges) answer)));
        }
        return Joins.all(wave).thenApply(done -> ids.hasNext());
    }

    /** In a list that sorts after the cursor's own, an edge with the cursor's time and {@code id2} is still to come. */
    private Window windowOf(long id1, long low) {
        EdgeCursor after = window.after();
        if (after == null || id1 >= afterId1) {
            return new Window(window.high(), low, false, after, 0, window.limit());
        }
        return new Window(
                Math.min(window.high(), after.time()),
                low,
                false,
                after.id2() == Long.MAX_VALUE ? null : new EdgeCursor(after.time(), after.id2() + 1),
                0,
                window.limit());
    }

    private synchronized long lowestUsefulTime() {
        return cutoff == null ? window.low() : cutoff.edge().time();
    }

    private synchronized boolean merge(long id1, Answer.Edges list) {
        if (list.more()) {
            moveCutoff(new Item(id1, list.edges().get(list.edges().size() - 1)), true);
        }
        for (Edge edge : list.edges()) {
            var item = new Item(id1, edge);
            if (!isWithinCutoff(item)) {
                break;
            }
            page.add(item);
            bytes += edge.pageBytes();
            if (page.size() > window.limit() || bytes > Limits.PAGE_BYTES) {
                moveCutoff(page.last(), false);
            }
        }
        return true;
    }

    private void moveCutoff(Item item, boolean included) {
        if (isWithinCutoff(item)) {
            cutoff = item;
            cutoffIncluded = included;
        }
        while (!page.isEmpty() && (!isWithinCutoff(page.last()) || bytes > Limits.PAGE_BYTES)) {
            Item dropped = requireNonNull(page.pollLast());
            bytes -= dropped.edge().pageBytes();
            if (isWithinCutoff(dropped)) {
                cutoff = dropped;
                cutoffIncluded = false;
            }
        }
    }

    private boolean isWithinCutoff(Item item) {
        return cutoff == null || ORDER.compare(item, cutoff) < (cutoffIncluded ? 1 : 0);
    }

    private synchronized Page<Assoc> toPage() {
        AssocType merged = reader.schema().assocType(type);
        List<Assoc> edges = page.stream()
                .map(item -> ReplyDecoder.toAssoc(merged, item.id1(), item.edge()))
                .toList();
        return new Page<>(edges, cutoff == null ? null : spec.cursorAfter(edges.get(edges.size() - 1)));
    }
}
