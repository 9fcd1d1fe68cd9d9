package dev.tao.node.commit;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.read.Edge;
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
import java.util.Collection;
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
    /** A list's newest stored edges, and how many were asked for. */
    private record Newest(List<Edge> edges, int limit) {
        boolean covers(int wanted) {
            return wanted <= limit || edges.size() < limit;
        }
    }

    private final Transaction transaction;
    private final CachedRows cached;
    private final boolean trustsCounts;
    private final List<OutboxEntry.Id> delivered;
    private final Set<Key> loaded;
    private final Map<Key, Transaction.Found> stored = new HashMap<>();

    /** The stored rows that came from the cache, and so lack their rank. */
    private final Set<Key> unranked = new HashSet<>();

    private final Map<Key, Optional<Row>> tombstones = new HashMap<>();
    private final Map<ListKey, Long> storedCounts = new HashMap<>();
    private final Map<ListKey, Long> countsRead = new HashMap<>();
    private final Map<ListKey, Newest> newest = new HashMap<>();
    private final Map<Key, Row> rows = new HashMap<>();
    private final Map<ListKey, Long> counts = new HashMap<>();
    private long bytes;

    /**
     * Reads all that the batch will need and the cache does not know, in a few statements.
     *
     * @param keys the rows that may be read or written, as far as that is known; the batch takes the set over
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
        this.transaction = transaction;
        this.loaded = keys;
        this.cached = cached;
        this.trustsCounts = trustsCounts;
        this.delivered = delivered;
        read(keys, ranked);
        loadTombstones(ranked);
    }

    /** Reads the tombstones of those of some rows that have been read and do not exist. */
    void loadTombstones(Collection<Key> keys) {
        List<Key> absent = keys.stream().filter(key -> !stored.containsKey(key)).toList();
        Map<Key, Row> found = transaction.tombstones(absent);
        absent.forEach(key -> tombstones.put(key, Optional.ofNullable(found.get(key))));
    }

    /** Reads more rows, with their lists' counts. A row must have been read before it is used, unless its key is sure to be new. */
    void load(Collection<? extends Key> keys) {
        List<Key> more = new ArrayList<>();
        for (Key key : keys) {
            if (loaded.add(key)) {
                more.add(key);
            }
        }
        read(more, Set.of());
    }

    /** Takes a stored row that was read in another way. */
    void know(Key key, Row row) {
        stored.put(key, new Transaction.Found(row, true));
    }

    /** Reads more counts. A list's count must have been read before an edge of it is written. */
    void loadCounts(Collection<ListKey> lists) {
        Set<ListKey> unknown = new HashSet<>();
        for (ListKey list : lists) {
            Long count = cached.counts().get(list);
            if (count != null) {
                storedCounts.put(list, count);
            } else if (storedCounts.putIfAbsent(list, 0L) == null) {
                unknown.add(list);
            }
        }
        Map<ListKey, Long> found = transaction.counts(unknown);
        unknown.forEach(list -> countsRead.put(list, found.getOrDefault(list, 0L)));
        storedCounts.putAll(found);
    }

    private void read(Collection<Key> keys, Set<Key> ranked) {
        List<ListKey> lists = new ArrayList<>(keys.size());
        for (Key key : keys) {
            if (key instanceof EdgeKey edge) {
                lists.add(edge.list());
            }
        }
        loadCounts(lists);

        List<Key> unknown = new ArrayList<>();
        for (Key key : keys) {
            Optional<Row> row = cached.rows().get(key);
            if (row == null && key instanceof EdgeKey edge && trustsCounts && countBefore(edge.list()) == 0) {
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
        Row written = rows.get(key);
        if (written != null) {
            return written.isAbsent() ? null : written;
        }
        return tombstones
                .computeIfAbsent(
                        key,
                        unread -> Optional.ofNullable(
                                transaction.tombstones(List.of(key)).get(key)))
                .orElse(null);
    }

    /** Returns the fields of a row that exists. */
    Blob data(Key key) {
        return requireNonNull(now(key)).data();
    }

    /** As {@link #data}, for a row that is about to be replaced and that no index reads. A large one is not kept in memory. */
    Blob dataOnce(Key key) {
        if (rows.containsKey(key) || requireNonNull(stored.get(key)).whole()) {
            return data(key);
        }
        Blob data = transaction.data(key);
        bytes += data.size();
        return data;
    }

    /** Returns the live row with its fields, or null if there is none. */
    @Nullable
    Row now(Key key) {
        return rows.containsKey(key) ? live(key) : before(key);
    }

    /** The same, as it was before this commit. */
    @Nullable
    Row before(Key key) {
        Transaction.Found found = stored.get(key);
        if (found == null) {
            return null;
        }
        if (found.whole()) {
            return found.row();
        }
        Row whole = found.row().withData(transaction.data(key));
        stored.put(key, new Transaction.Found(whole, true));
        bytes += whole.data().size();
        return whole;
    }

    long count(ListKey list) {
        return counts.getOrDefault(list, countBefore(list));
    }

    long countBefore(ListKey list) {
        return storedCounts.getOrDefault(list, 0L);
    }

    /** Returns at least {@code limit} of a list's newest edges, or all, as they were before this commit and without their fields. */
    List<Edge> newestBefore(ListKey list, int limit) {
        if (!knowsNewest(list, limit)) {
            loadNewest(Map.of(list, limit));
        }
        return requireNonNull(newest.get(list)).edges();
    }

    /** Reads the newest edges of many lists together, each up to its limit. */
    void loadNewest(Map<ListKey, Integer> limits) {
        Map<ListKey, Integer> unknown = new HashMap<>();
        limits.forEach((list, limit) -> {
            if (!knowsNewest(list, limit)) {
                unknown.put(list, limit);
            }
        });
        if (unknown.isEmpty()) {
            return;
        }
        transaction
                .newestEdges(unknown)
                .forEach((list, edges) -> newest.put(list, new Newest(edges, requireNonNull(unknown.get(list)))));
    }

    private boolean knowsNewest(ListKey list, int limit) {
        Newest known = newest.get(list);
        return known != null && known.covers(limit);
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
        if (shard.addsToOutboxAt(stamp)) {
            return true;
        }
        // The rows of a transaction across shards are written at a later stamp than their version, so any later entry
        // may be theirs.
        return shard.gates().hasIntents()
                ? !transaction.outboxAfter(shard.shard(), stamp - 1, 1).isEmpty()
                : transaction
                        .outboxEntryAt(shard.shard(), stamp)
                        .filter(entry -> !delivered.contains(entry))
                        .isPresent();
    }

    /** Writes a row at its shard's current stamp. */
    void put(LockedShard shard, Key key, Row row) {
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
    }

    void recount(LockedShard shard, ListKey list) {
        loadCounts(List.of(list));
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

    private void record(LockedShard shard, Change change) {
        shard.record(change);
        bytes += change.bytes();
    }
}
