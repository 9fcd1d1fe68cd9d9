package dev.tao.sql;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An open transaction that holds its shards' row locks, so no other leader can change what it reads. */
public interface Transaction {
    /** Fields longer than this are left out of {@link #liveRows}, so that a large batch cannot exhaust memory. */
    int INLINE_DATA_BYTES = 2048;

    /** A live row, whose fields are empty unless {@code whole}. */
    record Found(Row row, boolean whole) {}

    /** The database's clock when the locks were taken. */
    long clockMicros();

    /** The locked rows, by shard. A shard that this database does not serve is missing. */
    Map<Integer, ShardRow> shards();

    /** Returns the live rows of these keys. */
    Map<Key, Found> liveRows(Collection<Key> keys);

    /** All the fields of an object or edge that exists. */
    Blob data(Key key);

    /**
     * Returns the tombstones of these keys. A tombstone stays when its key is written again; the live row then outranks
     * it.
     */
    Map<Key, Row> tombstones(Collection<Key> keys);

    /** Returns the stored counts of these lists. An empty list is left out. */
    Map<ListKey, Long> counts(Collection<ListKey> lists);

    /**
     * Returns the keys whose row, tombstone or count another session has locked. It does not wait, and it locks the
     * others.
     */
    Set<GraphKey> lockedByOthers(Collection<GraphKey> keys);

    /** Returns the newest edges of each list, up to its limit and without their fields. */
    Map<ListKey, List<Edge>> newestEdges(Map<ListKey, Integer> limits);

    /** Returns a list's edges past an id2, in order of id2: up to {@code limit} and about 2 MiB, but at least one if there is any. */
    List<Edge> edgesAfter(ListKey list, long id2, int limit);

    /** Returns a shard's outbox entries past a stamp, oldest first: up to {@code limit} and about 2 MiB, but at least one if there is any. */
    List<OutboxEntry> outboxAfter(int shard, long stamp, int limit);

    /** Counts a list's rows one by one; for repairs. */
    long countRows(ListKey list);

    /** Returns those of these ids that an object of any type has. */
    Set<Long> usedIds(Collection<Long> ids);

    /** Returns those of these request ids that have a stored record. */
    Set<IdempotencyRecord.Id> storedRequestIds(Collection<IdempotencyRecord.Id> ids);

    /** Returns a record that {@link #storedRequestIds} reported, unless it has been trimmed since. */
    Optional<IdempotencyRecord> idempotencyRecord(IdempotencyRecord.Id id);

    /** Returns the records of these request ids that are stored with a shard's log entries between two stamps. */
    List<IdempotencyRecord> loggedRecords(int shard, long afterStamp, long upToStamp, Set<RequestId> ids);

    /** Returns the outbox entry that covers a locked shard's write at this stamp, if it is still there. */
    Optional<OutboxEntry.Id> outboxEntryAt(int shard, long stamp);

    /** The writes take effect with the commit, so the transaction's own reads do not show them. */
    void write(Mutations mutations);

    void storeSchemaIfNewer(Schema schema);
}
