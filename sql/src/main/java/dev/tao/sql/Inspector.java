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

/** The statements behind checks, exports, jobs and the hiding of erased fields. None locks a shard. */
public interface Inspector {
    /** A list's stored count beside the number of its rows. */
    record ListCount(ListKey list, long stored, long actual) {}

    /**
     * Tallies of the next lists of a shard.
     *
     * @param next what to pass as {@code after} to go on, or null at the shard's end
     */
    record ListCountPage(List<ListCount> lists, @Nullable ScanCursor next) {}

    /** Tallies about {@code limit} lists past {@code after} in one snapshot, including those with only rows or only a count. */
    CompletableFuture<ListCountPage> compareCounts(int shard, ScanCursor after, int limit);

    /** A shard's live edges past a key, in key order: up to {@code limit} and about 4 MiB. Empty only at the end. */
    CompletableFuture<List<KeyedRow>> edges(int shard, ScanCursor after, int limit);

    /** For each of these objects or edges its live row, or else its tombstone, if it has either; all in one snapshot. */
    default CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys) {
        return rows(keys, Long.MAX_VALUE);
    }

    /** As above, but it fails with {@code too_large} as soon as their fields pass a size. */
    CompletableFuture<Map<Key, Row>> rows(Collection<Key> keys, long bytesMax);

    static void refusePast(long bytesMax, long bytes) {
        if (bytes > bytesMax) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE, "these rows take more than " + bytesMax + " bytes; ask for fewer at once");
        }
    }

    /** The live rows among these, without their fields. It does not wait behind the scans. */
    CompletableFuture<Map<Key, Row>> rowsWithoutFields(Collection<Key> keys);

    /** The markers of erasures among these. It does not wait behind the scans. */
    CompletableFuture<Map<Key, Row>> markers(Collection<Key> keys);

    /**
     * What has yet to be trimmed, in one snapshot.
     *
     * @param shards those that are served
     * @param oldestStamp of their log entries; {@code Long.MAX_VALUE} if there is none
     * @param firstExpiry of the receipts; {@code Long.MAX_VALUE} if there is none
     * @param lastExpiry 0 if there is none
     */
    record Retention(List<Integer> shards, long oldestStamp, long firstExpiry, long lastExpiry) {}

    CompletableFuture<Retention> retention();

    /** As {@link Store#purge}, for the markers of erasures, which that leaves alone. */
    CompletableFuture<Store.Purged> dropMarkers(int shard, ScanCursor after, long upToVersion);

    /** One step of a walk through a shard's table, in one snapshot. */
    CompletableFuture<ScanPage> scan(int shard, ScanFilter filter, ScanCursor after);

    /** The stored counts of these lists. One that is missing is 0. */
    CompletableFuture<Map<ListKey, Long>> counts(Collection<ListKey> lists);

    /** Whether the outbox still has the parcel that covers a shard's write at this stamp. */
    CompletableFuture<Boolean> isInOutbox(int shard, long stamp);

    /**
     * How many inverses wait in the outbox, and the stamp of the oldest if there is any.
     *
     * @param shards those that were counted, which are the ones served
     */
    record Backlog(long inverses, long oldestStamp, List<Integer> shards) {}

    CompletableFuture<Backlog> pendingInverses();
}
