package dev.tao.loadtest.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read that was answered. */
public record ReadEvent(
        String client,
        RowKey list,
        ReadRequest request,
        Demand demand,
        long startNanos,
        long endNanos,
        long stamp,
        long staleMs,
        Reply reply)
        implements Event {
    /**
     * How fresh the answer has to be.
     *
     * @param ticket the latest write to this shard that the client made itself or holds a ticket for
     * @param settled whether the cluster was quiet, so that every inverse must have arrived
     */
    public record Demand(@Nullable RequiredStamp ticket, boolean latest, long staleMsMax, boolean settled) {
        public static final Demand NONE = new Demand(null, false, Long.MAX_VALUE, false);
    }

    /** An object or an edge in a reply. */
    public record Shown(long id2, RowValue value) {
        @Override
        public String toString() {
            return "(" + (id2 == RowKey.NO_ID2 ? "" : "to " + id2 + ", ") + value + ")";
        }
    }

    /** The rows and whether there are more; for a count, the number alone. */
    public record Reply(List<Shown> rows, boolean more, long count) {}

    @Override
    public String toString() {
        return client + ": " + list + " " + request + (demand.latest() ? " latest" : "")
                + (demand.staleMsMax() == Long.MAX_VALUE ? "" : " max_staleness=" + demand.staleMsMax()) + " -> "
                + (request instanceof ReadRequest.Count
                        ? reply.count()
                        : reply.rows() + (reply.more() ? " and more" : ""))
                + " at stamp " + stamp + (staleMs == 0 ? "" : ", " + staleMs + " ms stale");
    }
}
