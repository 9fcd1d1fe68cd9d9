package dev.tao.sql;

import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An open transaction that holds its shards' row locks, and so sees their rows as nobody else can change them. */
public interface Transaction {
    /** Fields longer than this are left out of {@link #liveRows}, so that a large batch cannot exhaust memory. */
    int INLINE_DATA_BYTES = 2048;

    /** A live row, whose fields are empty unless {@code whole}. */
    record Found(Row row, boolean whole) {}

    /** The database's clock when the locks were taken. */
    long clockMicros();

    /** The locked rows, by shard. A shard that this database does not serve is missing. */
    Map<Integer, ShardRow> shards();

    /** The objects and edges that exist among these. */
    Map<Key, Found> liveRows(Collection<Key> keys);

    /** All the fields of an object or edge that exists. */
    Blob data(Key key);

    /** The tombstones among these. One stays when its key is written again; the live row then outranks it. */
    Map<Key, Row> tombstones(Collection<Key> keys);

    /** The stored counts of these lists. A list that is missing has none, which means 0. */
    Map<ListKey, Long> counts(Collection<ListKey> lists);

    /**
     * Those of these objects, edges and lists whose row, tombstone or count another session has locked. It does not wait,
     * and takes the locks of the rest.
     */
    Set<GraphKey> lockedByOthers(Collection<GraphKey> keys);

    /** Counts a list's rows one by one; for repairs. */
    long countRows(ListKey list);

    /** Which of these ids an object of any type has. */
    Set<Long> usedIds(Collection<Long> ids);

    /** Which of these request ids have a receipt. */
    Set<IdempotencyRecord.Id> storedRequestIds(Collection<IdempotencyRecord.Id> ids);

    /** A receipt that {@link #storedRequestIds} reported, unless it has expired and been trimmed since. */
    Optional<IdempotencyRecord> idempotencyRecord(IdempotencyRecord.Id id);

    void write(Mutations mutations);

    /** Makes this the database's schema, unless the one that it has is as new. */
    void storeSchemaIfNewer(Schema schema);
}
