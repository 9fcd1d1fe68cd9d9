package dev.tao.sql;

import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The queries behind checks, exports, jobs and the hiding of erased fields. None locks a shard. */
public interface Inspector {
    /** A list's stored count beside the number of its rows. */
    record ListCount(ListKey list, long stored, long actual) {}

    /**
     * A page of a shard's lists with their counts.
     *
     * @param next what to pass as {@code after} for the next page, or null at the shard's end
     */
    record ListCountPage(List<ListCount> lists, @Nullable ScanCursor next) {}

    /**
     * Counts the rows of about {@code limit} lists past {@code after}, in one snapshot. A list that has only rows, or
     * only a stored count, is included.
     */
    CompletableFuture<ListCountPage> compareCounts(int shard, ScanCursor after, int limit);

    /**
     * Returns each key's live row, or else its tombstone if it has one, all from one snapshot. It fails with {@code
     * too_large} once the rows' fields pass {@code bytesMax}.
     */
    CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys, long bytesMax);

    static void refusePast(long bytesMax, long bytes) {
        if (bytes > bytesMax) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE, "these rows take more than " + bytesMax + " bytes; ask for fewer at once");
        }
    }

    /** Returns the live rows of these keys, without their fields. It does not queue behind scans. */
    CompletableFuture<Map<Key, Row>> rowsWithoutFields(Collection<Key> keys);

    /** Returns the markers of erasures that are stored under these keys. It does not queue behind scans. */
    CompletableFuture<Map<Key, Row>> markers(Collection<Key> keys);

    /**
     * The extent of the log and the idempotency records that are not yet trimmed, in one snapshot.
     *
     * @param shards the shards that this database serves
     * @param oldestStamp of those shards' log entries; {@code Long.MAX_VALUE} if there is none
     * @param firstExpiry of the idempotency records; {@code Long.MAX_VALUE} if there is none
     * @param lastExpiry of the idempotency records; 0 if there is none
     */
    record Retention(List<Integer> shards, long oldestStamp, long firstExpiry, long lastExpiry) {}

    CompletableFuture<Retention> retention();

    /** Like {@link Store#purge}, but deletes only the markers of erasures, which a purge keeps. */
    CompletableFuture<Store.Purged> dropMarkers(int shard, ScanCursor after, long upToVersion);

    /** Reads the next page of a scan of one shard's table, in one snapshot. */
    CompletableFuture<ScanPage> scan(int shard, ScanFilter filter, ScanCursor after);

    /**
     * Returns the first edges of some lists, without their fields, from one snapshot: list after list, and each in order
     * of id2. Of the first list it takes only those past {@code afterId2}.
     */
    CompletableFuture<List<KeyedRow>> edgesOf(List<ListKey> lists, long afterId2, int limit);

    /** Returns the stored counts of these lists. An empty list is left out. */
    CompletableFuture<Map<ListKey, Long>> counts(Collection<ListKey> lists);

    /**
     * How many things wait in a database, and the stamp of the oldest if there is any.
     *
     * @param shards the shards that were counted, which are those that this database serves
     */
    record Backlog(long count, long oldestStamp, List<Integer> shards) {}

    /** Counts the messages of any kind in the outbox. */
    CompletableFuture<Backlog> pendingMessages();

    /** Counts the unresolved intents. An intent's stamp is that at which it was prepared. */
    CompletableFuture<Backlog> pendingIntents();
}
