package dev.tao.loadtest.history;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.TaoObject;
import dev.tao.loadtest.history.QueryEvent.Found;
import dev.tao.loadtest.history.QueryEvent.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One random query that spans shards, read in small pages. */
final class Queries {
    /** Every page of a feed asks all of its lists. Once those have grown, paging to the end would be nearly all the load. */
    private static final int FEED_PAGES_MAX = 4;

    private final Scene scene;
    private final Caller caller;
    private final Kind kind;
    private final Slot list;
    private final Slot other;
    private final int limit;
    private final boolean latest;
    private final Map<Integer, Promise> owed;
    private final long startNanos;
    private final List<Found> rows = new ArrayList<>();
    private long staleMs;
    private int pages;

    private Queries(Scene scene) {
        this.scene = scene;
        this.caller = scene.anyOf(scene.callers);
        this.kind = scene.anyOf(List.of(Kind.values()));
        this.list = scene.anyEdge().list();
        this.other = Slot.of(scene.neighbourOf(list.id()), scene.anyOf(Scene.ATYPES));
        this.limit = 1 + scene.random.nextInt(8);
        this.latest = scene.oneIn(4);
        this.owed = caller.allOwed();
        this.startNanos = scene.loop.nanoTime();
    }

    static void start(Scene scene) {
        scene.begin("queries");
        new Queries(scene).page(null);
    }

    private void page(@Nullable String after) {
        Range range = Range.newest(limit).after(after);
        switch (kind) {
            case EXPAND ->
                send(
                        Op.expand(Op.assocRange(list.id(), list.type(), range)),
                        each -> found(each.assoc(), each.object()));
            case INTERSECT ->
                send(
                        Op.intersect(list.id(), list.type(), other.id(), other.type(), limit, after),
                        id -> new Found(list.to(id), null, null));
            case FEED -> send(Op.feed(list.id(), list.type(), other.type(), range), edge -> found(edge, null));
        }
    }

    private <T> void send(ReadOp<Page<T>> op, Function<T, Found> toRow) {
        scene.loop.when(
                caller.tao.submit(latest ? op.latest() : op),
                result -> {
                    result.value().forEach(item -> rows.add(toRow.apply(item)));
                    staleMs = Math.max(staleMs, result.staleMs());
                    if (result.value().next() != null && (kind != Kind.FEED || ++pages < FEED_PAGES_MAX)) {
                        page(result.value().next());
                        return;
                    }
                    scene.end("queries");
                    scene.checker.record(new QueryEvent(
                            caller.number,
                            kind,
                            list,
                            other,
                            latest,
                            owed,
                            startNanos,
                            scene.loop.nanoTime(),
                            staleMs,
                            rows,
                            result.value().next() == null));
                },
                failure -> {
                    scene.end("queries");
                    scene.readFailed(kind + " " + list, failure);
                });
    }

    private static Found found(Assoc edge, @Nullable TaoObject object) {
        return new Found(
                new Slot(edge.id1(), edge.atype(), edge.id2()),
                Scene.valueOf(edge),
                object == null ? null : Scene.valueOf(object));
    }
}
