package dev.tao.loadtest.history;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query that spans shards, read page by page. It reports no stamp, so each row is checked against every state that
 * the query's freshness allows.
 *
 * @param requiredStamps by shard, the client's own latest writes when it began
 * @param reachedEnd false for a feed that was abandoned after some pages
 */
public record QueryEvent(
        String client,
        Kind kind,
        RowKey list,
        RowKey other,
        boolean latest,
        Map<Integer, RequiredStamp> requiredStamps,
        long startNanos,
        long endNanos,
        long staleMs,
        List<Found> rows,
        boolean reachedEnd)
        implements Event {
    /** The kind decides what {@code other} is: unused, the list to leave out, the second list, or the type of the neighbours' lists. */
    public enum Kind {
        EXPAND,
        EXCEPT,
        INTERSECT,
        FEED
    }

    /**
     * An edge in the reply.
     *
     * @param value null for an intersection, which gives only ids
     * @param object for an expansion, the object at {@code id2} if there is one
     */
    public record Found(RowKey rowKey, @Nullable RowValue value, CheckedClient.@Nullable Row object) {
        public static Found of(CheckedClient.Row edge, CheckedClient.@Nullable Row object) {
            return new Found(edge.rowKey(), edge.value(), object);
        }
    }

    @Override
    public String toString() {
        return client + ": " + kind.name().toLowerCase(Locale.ROOT) + " " + list
                + (kind == Kind.EXPAND ? "" : ", " + other) + (latest ? " latest" : "") + " -> " + rows
                + (staleMs == 0 ? "" : ", " + staleMs + " ms stale");
    }
}
