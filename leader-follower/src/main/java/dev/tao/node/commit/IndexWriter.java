package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Indexes;
import dev.tao.schema.ListIndex;
import dev.tao.schema.SumIndex;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * Keeps the indexes in step with a commit. It notes the rows as they are written, and derives from their net changes when the commit ends,
 * so that a row which many of its writes change costs one derivation. Claims are not kept here, since they can refuse a write.
 */
final class IndexWriter {
    /** About what an entry takes in the outbox or the log. */
    private static final int ENTRY_BYTES = 64;

    private final Cluster cluster;
    private final Indexes indexes;
    private final WriteBatch batch;
    private final SumWriter sums;
    private final DueTimeWriter dueTimes;
    private final EntryWriter entries;
    private final TombstoneReclaimer tombstones;

    /** The objects whose entries the write that is being decided may have moved, with the shards that it concerns. */
    private List<EntryWriter.Source> moved = new ArrayList<>(0);

    private final Set<Integer> movedOn = new TreeSet<>();

    IndexWriter(Cluster cluster, Transaction transaction, Map<Integer, LockedShard> shards, WriteBatch batch) {
        this.cluster = cluster;
        this.indexes = cluster.schema().indexes();
        this.batch = batch;
        this.sums = new SumWriter(cluster, transaction, shards, batch);
        this.dueTimes = new DueTimeWriter(cluster, shards, batch);
        this.tombstones = new TombstoneReclaimer(cluster, batch);
        this.entries = new EntryWriter(cluster, shards, batch, tombstones);
    }

    /** Writes a row at its shard's current stamp. */
    void put(LockedShard shard, Key key, Row row) {
        // A job's write that was planned before its type was removed must not add to what has been cleared.
        if (cluster.schema().isRemoved(key.type())) {
            return;
        }
        batch.put(shard, key, row);
        if (row.deleted()) {
            tombstones.onDeleted(shard, key, row);
        }
        if (indexes.dependOn(key.type())) {
            sums.onWritten(key);
            dueTimes.onWritten(key);
        }
        if (canMoveEntries(key) || indexes.dependOn(key.type())) {
            sourcesOf(key).forEach(source -> entries.onWritten(source, key));
        }
    }

    /** Whether a row or its inverse feeds a list that applications read. */
    boolean canMoveEntries(Key key) {
        return feedsVisibleList(key.type())
                || (key instanceof EdgeKey edge
                        && feedsVisibleList(edge.typeIn(cluster.schema()).inverse()));
    }

    /** Sends again every entry that a row feeds, or an entry itself, or their tombstones. Its source's shard must have taken a new stamp. */
    void resend(Key key) {
        if (indexes.get(key.type()) instanceof ListIndex list) {
            EdgeKey entry = (EdgeKey) key;
            entries.resend(note(list, entry.id2()), entry.id());
        } else if (canMoveEntries(key)) {
            sourcesOf(key).forEach(source -> entries.resendAll(source, key));
        }
    }

    /** Sends an object's entries in a list. Its shard must have taken a new stamp. */
    void fill(ListIndex list, long id) {
        entries.fill(note(list, id));
    }

    /** Deletes an edge of {@link SystemTypes#RECLAIMABLE}, with the tombstones that it lists. */
    void reclaim(LockedShard shard, EdgeKey list) {
        tombstones.reclaim(shard, list);
    }

    void repairDueTime(Key key) {
        dueTimes.repair(key);
    }

    /** Returns whether the total now covers its whole list. */
    boolean repairSum(SumIndex sum, long id1, boolean restarts) {
        indexes.listsFedBy(sum.source().number()).forEach(list -> note(list, id1));
        return sums.extend(sum, id1, restarts);
    }

    /** Called when a list's count was set with no change to its edges. */
    void onRecounted(ListKey list) {
        sums.onRecounted(list);
        indexes.listsFedBy(list.type()).forEach(fed -> note(fed, list.id()));
    }

    /** Called after each write. Returns what adds its entries to its decision, once the commit has {@linkplain #finish ended}. */
    UnaryOperator<WriteDecision> endWrite() {
        if (movedOn.isEmpty()) {
            return UnaryOperator.identity();
        }
        List<EntryWriter.Source> sources = moved;
        List<Integer> shards = List.copyOf(movedOn);
        moved = new ArrayList<>(0);
        movedOn.clear();
        return decision -> entries.addTo(decision, shards, sources);
    }

    /** Adds the indexes' rows to the batch. Lists come after sums, which they may be ordered by. */
    void finish() {
        sums.finish();
        dueTimes.finish();
        entries.finish();
        tombstones.finish();
    }

    private List<EntryWriter.Source> sourcesOf(Key key) {
        if (canMoveEntries(key)) {
            movedOn.add(cluster.shardOf(key.id()));
        }
        return indexes.listsFedBy(key.type()).stream()
                .map(list -> note(list, key.id()))
                .toList();
    }

    private EntryWriter.Source note(ListIndex list, long id) {
        var source = new EntryWriter.Source(list.number(), id);
        if (entries.add(source)) {
            batch.charge(ENTRY_BYTES * (list.perList() == null ? 2 : ListIndex.OWNERS_MAX));
        }
        if (!list.isHidden()) {
            moved.add(source);
            movedOn.add(cluster.shardOf(id));
        }
        return source;
    }

    private boolean feedsVisibleList(int type) {
        return indexes.dependOn(type) && indexes.listsFedBy(type).stream().anyMatch(list -> !list.isHidden());
    }
}
