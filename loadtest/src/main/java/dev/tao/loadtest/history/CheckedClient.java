package dev.tao.loadtest.history;

import dev.tao.client.Page;
import dev.tao.client.Result;
import dev.tao.client.Ticket;
import dev.tao.client.Totals;
import dev.tao.protocol.write.Outcome;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A client of the cluster, Java or HTTP. It translates requests and replies, and checks nothing. A failure is a {@link
 * TaoException}.
 */
public interface CheckedClient {
    /** An object or an edge, with the key that the reply gives it. */
    record Row(RowKey rowKey, RowValue value) {
        @Override
        public String toString() {
            return rowKey + " (" + value + ")";
        }
    }

    /** {@code staleMsMax} is {@link Long#MAX_VALUE} for the default. */
    record Freshness(boolean latest, long staleMsMax, Ticket ticket) {
        static final Freshness LATEST = new Freshness(true, Long.MAX_VALUE, Ticket.NONE);

        static Freshness of(Ticket ticket) {
            return new Freshness(false, Long.MAX_VALUE, ticket);
        }
    }

    /** One step is sent by itself, and more as a transaction. {@code key} is the request id. */
    record Submission(List<WriteStep> steps, @Nullable String key, Ticket ticket) {}

    /** A requirement is {@code UNCHANGED} if its row exists, and otherwise {@code ABSENT}. */
    record StepReply(Outcome outcome, @Nullable Row row) {
        @Override
        public String toString() {
            return outcome.name().toLowerCase(Locale.ROOT) + (row == null ? "" : " " + row);
        }
    }

    /** A query that spans shards, as in {@link QueryEvent}. */
    record Query(QueryEvent.Kind kind, RowKey list, RowKey other, int limit, boolean latest) {
        public Freshness freshness() {
            return new Freshness(latest, Long.MAX_VALUE, Ticket.NONE);
        }
    }

    /** An entry of the change feed. Its value is null for a delete. */
    record Change(
            int shard,
            long stamp,
            RowKey rowKey,
            long version,
            @Nullable RowValue value) {}

    /** Sends any request but a count. */
    CompletableFuture<Result<Page<Row>>> rows(
            RowKey list, ReadRequest request, @Nullable String cursor, Freshness freshness);

    CompletableFuture<Result<Long>> count(RowKey list, Freshness freshness);

    CompletableFuture<Totals> totals(RowKey list, Freshness freshness);

    /** Finds an object by a unique field. */
    CompletableFuture<Optional<Row>> find(String type, String field, String value, Freshness freshness);

    CompletableFuture<Result<Page<QueryEvent.Found>>> query(Query query, @Nullable String cursor);

    CompletableFuture<Page<Change>> changes(String cursor, int limit);

    CompletableFuture<Result<List<StepReply>>> write(Submission write);
}
