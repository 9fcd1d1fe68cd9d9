package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.node.derive.RowChange;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows and counts of the locked shards as the writes decided so far have left them. */
final class WriteBatch {
    private final Transaction transaction;
    private final List<OutboxEntry.Id> delivered;
    private final Map<Key, Transaction.Found> stored = new HashMap<>();
    /** The stored rows that came from the cache, and so lack their rank. */
    private final Set<Key> unranked = new HashSet<>();

    private final Map<Key, Optional<Row>> tombstones = new HashMap<>();
    private final Map<ListKey, Long> storedCounts = new HashMap<>();
    private final Map<ListKey, Long> countsRead = new HashMap<>();
    private final Map<Key, Row> rows = new HashMap<>();

    private final Map<ListKey, Long> counts = new HashMap<>();
    private long bytes;

    /**
     * Reads all that the batch will need and the cache does not know, in a few statements.
     *
     * @param keys every row that may be read or written
     * @param ranked those of them whose tombstone will matter
     * @param trustsCounts whether a list whose count is 0 is taken to have no edges
     * @param delivered the outbox entries that this commit removes
     */
    WriteBatch(
            Transaction transaction,
            Set<Key> keys,
            Set<Key> ranked,
            CachedRows cached,
            boolean trustsCounts,
            List<OutboxEntry.Id> delivered) {
        this.delivered = delivered;
        this.transaction = transaction;
        for (Key key : keys) {
            if (key instanceof EdgeKey edge) {
                Long count = cached.counts().get(edge.list());
                if (count == null) {
                    countsRead.put(edge.list(), 0L);
                } else {
                    storedCounts.put(edge.list(), count);
                }
            }
        }
        countsRead.putAll(transaction.counts(countsRead.keySet()));
        storedCounts.putAll(countsRead);
        List<Key> unknown = new ArrayList<>();
        for (Key key : keys) {
            Optional<Row> row = cached.rows().get(key);
            if (row == null && key instanceof EdgeKey edge && trustsCounts && count(edge.list()) == 0) {
                continue;
            }
            if (row == null || (row.isPresent() && ranked.contains(key))) {
                unknown.add(key);
            } else if (row.isPresent()) {
                stored.put(key, new Transaction.Found(row.get(), true));
                unranked.add(key);
            }
        }
        stored.putAll(transaction.liveRows(unknown));
        List<Key> absent =
                ranked.stream().filter(key -> !stored.containsKey(key)).toList();
        Map<Key, Row> found = transaction.tombstones(absent);
        absent.forEach(key -> tombstones.put(key, Optional.ofNullable(found.get(key))));
    }

    /** Returns the row if it exists, perhaps without its fields; {@link #data} has them. */
    @Nullable
    Row live(Key key) {
        Row written = rows.get(key);
        if (written != null) {
            return written.deleted() ? null : written;
        }
        Transaction.Found found = stored.get(key);
        return found == null ? null : found.row();
    }

    /** Returns the live row with its fields, or else the tombstone, if there is either. */
    @Nullable
    Row latest(Key key) {
        if (unranked.remove(key) && !rows.containsKey(key)) {
            stored.putAll(transaction.liveRows(List.of(key)));
        }
        Row live = live(key);
        if (live != null) {
            return live.withData(data(key));
        }
        return rows.containsKey(key)
                ? rows.get(key)
                : tombstones
                        .computeIfAbsent(
                                key,
                                unread -> Optional.ofNullable(
                                        transaction.tombstones(List.of(key)).get(key)))
                        .orElse(null);
    }

    Blob data(Key key) {
        Row live = requireNonNull(live(key));
        if (rows.containsKey(key) || requireNonNull(stored.get(key)).whole()) {
            return live.data();
        }
        Blob data = transaction.data(key);
        stored.put(key, new Transaction.Found(live.withData(data), true));
        bytes += data.size();
        return data;
    }

    /** Returns those of the objects that exist. They need not be among the keys that the batch was made with. */
    Stream<ObjectKey> liveAmong(List<ObjectKey> keys) {
        Set<Key> found = transaction.liveRows(List.copyOf(keys)).keySet();
        return keys.stream().filter(key -> rows.containsKey(key) ? live(key) != null : found.contains(key));
    }

    /** Returns those of the lists that have edges. */
    Stream<ListKey> nonEmptyAmong(Set<ListKey> lists) {
        Map<ListKey, Long> found = transaction.counts(lists);
        return lists.stream().filter(list -> counts.getOrDefault(list, found.getOrDefault(list, 0L)) > 0);
    }

    /** Whether the outbox messages of a shard's write at this stamp may still be on their way. */
    boolean isUndelivered(LockedShard shard, long stamp) {
        return shard.addsToOutboxAt(stamp)
                || transaction
                        .outboxEntryAt(shard.shard(), stamp)
                        .filter(entry -> !delivered.contains(entry))
                        .isPresent();
    }

    /** Writes a row at its shard's current stamp, and returns the change for {@link DerivingWriter} to derive from. */
    RowChange put(LockedShard shard, Key key, Row row) {
        Row old = live(key);
        rows.put(key, row);
        long count = 0;
        if (key instanceof EdgeKey edge) {
            int growth = (row.deleted() ? 0 : 1) - (old == null ? 0 : 1);
            // Never below 0, even if someone has edited the tables; tao check finds and repairs that.
            count = Math.max(0, count(edge.list()) + growth);
            if (growth != 0) {
                counts.put(edge.list(), count);
            }
        }
        record(
                shard,
                new Change.OfRow(
                        shard.stamp(),
                        key,
                        row,
                        old == null ? OptionalLong.empty() : OptionalLong.of(old.time()),
                        count));
        return new RowChange(key, old, row);
    }

    void recount(LockedShard shard, ListKey list) {
        long count = transaction.countRows(list);
        for (Map.Entry<Key, Row> written : rows.entrySet()) {
            if (written.getKey() instanceof EdgeKey edge && edge.list().equals(list)) {
                count += (written.getValue().deleted() ? 0 : 1) - (stored.containsKey(written.getKey()) ? 1 : 0);
            }
        }
        counts.put(list, count);
        record(shard, new Change.OfCount(shard.stamp(), list, count));
    }

    /** Adds memory that the commit holds elsewhere to {@link #bytes}. */
    void charge(int more) {
        bytes += more;
    }

    /** Returns about how much the batch has loaded and will write. */
    long bytes() {
        return bytes;
    }

    /** Returns the counts that had to be read, as they were before the batch. */
    Map<ListKey, Long> countsRead() {
        return countsRead;
    }

    Map<Key, Row> rows() {
        return rows;
    }

    Map<ListKey, Long> counts() {
        return counts;
    }

    private long count(ListKey list) {
        return counts.getOrDefault(list, storedCounts.getOrDefault(list, 0L));
    }

    private void record(LockedShard shard, Change change) {
        shard.record(change);
        bytes += change.bytes();
    }
}
