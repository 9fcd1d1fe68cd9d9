package dev.tao.loadtest.history;

import dev.tao.client.Page;
import dev.tao.client.Result;
import dev.tao.loadtest.history.QueryEvent.Found;
import dev.tao.loadtest.history.QueryEvent.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One random query that spans shards, read in small pages. */
final class QueryRun {
    /** Every page of a feed asks all of its lists. Once those have grown, paging to the end would be nearly all the load. */
    private static final int FEED_PAGES_MAX = 4;

    private final TrafficState traffic;
    private final ClientState caller;
    private final CheckedClient.Query query;
    private final Map<Integer, RequiredStamp> requiredStamps;
    private final long startNanos;
    private final List<Found> rows = new ArrayList<>();
    private long staleMs;
    private int pages;

    private QueryRun(TrafficState traffic) {
        this.traffic = traffic;
        this.caller = traffic.anyCaller();
        RowKey list = traffic.anyEdge().list();
        RowKey other = traffic.oneIn(4)
                ? traffic.anyEdge().list()
                : RowKey.of(traffic.neighbourOf(list.id()), traffic.anyOf(TrafficState.ATYPES));
        this.query = new CheckedClient.Query(
                traffic.anyOf(List.of(Kind.values())),
                list,
                other,
                1 + traffic.random.nextInt(traffic.longLists.contains(list) ? 100 : 8),
                traffic.oneIn(4));
        this.requiredStamps = caller.requiredStamps();
        this.startNanos = traffic.loop.nanoTime();
    }

    static void start(TrafficState traffic) {
        traffic.begin("queries");
        new QueryRun(traffic).page(null);
    }

    private void page(@Nullable String after) {
        long sentNanos = traffic.loop.nanoTime();
        traffic.loop.when(caller.client.query(query, after), this::onPage, failure -> {
            traffic.end("queries");
            traffic.readFailed(caller + ": " + query, failure, sentNanos, traffic.allShards);
        });
    }

    private void onPage(Result<Page<Found>> result) {
        Page<Found> page = result.value();
        rows.addAll(page.items());
        staleMs = Math.max(staleMs, result.staleMs());
        if (!hasRightLength(page)) {
            traffic.checker.violated(Violation.Rule.PAGE, "a page of " + query + " is too long or cut short: " + page);
        }
        if (page.next() != null && (query.kind() != Kind.FEED || ++pages < FEED_PAGES_MAX)) {
            page(page.next());
            return;
        }
        traffic.end("queries");
        traffic.checker.record(new QueryEvent(
                caller.toString(),
                query.kind(),
                query.list(),
                query.other(),
                query.latest(),
                requiredStamps,
                startNanos,
                traffic.loop.nanoTime(),
                staleMs,
                rows,
                page.next() == null));
    }

    /** A page that leaves edges out may end early, when it has run out of time. */
    private boolean hasRightLength(Page<Found> page) {
        RowKey paged = query.kind() == Kind.FEED ? query.other() : query.list();
        int size = page.items().size();
        int full = Math.min(
                query.limit(), traffic.cluster.schema().assocType(paged.type()).limit());
        return switch (query.kind()) {
            case INTERSECT -> size <= query.limit();
            case EXCEPT -> size <= full;
            case EXPAND, FEED -> page.next() == null ? size <= full : size == full;
        };
    }
}
