package dev.tao.sql.testing;

import dev.tao.protocol.Ids;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.Change;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes rows to a store as a leader would: with a log entry and a new position for each locked shard. */
public final class TestCommit {
    public static final long OWNER = -42;
    private static final long EPOCH = Long.MIN_VALUE + 1;

    private final Map<Key, Row> rows = new HashMap<>();
    private final Map<ListKey, Long> counts = new HashMap<>();
    private final List<OutboxEntry> outboxEntries = new ArrayList<>();
    private final List<OutboxEntry.Id> delivered = new ArrayList<>();
    private final List<IdempotencyRecord> idempotencyRecords = new ArrayList<>();
    private final Map<Integer, List<IdempotencyRecord>> loggedRecords = new HashMap<>();
    private final Set<Integer> shards = new HashSet<>();

    public TestCommit put(Key key, Row row) {
        shards.add(shardOf(key));
        rows.put(key, row);
        return this;
    }

    public TestCommit putAll(List<Key> keys, Row row) {
        keys.forEach(key -> put(key, row));
        return this;
    }

    public Edge edge(ListKey list, long id2, Row row) {
        put(new EdgeKey(list.id(), list.type(), id2), row);
        return Edge.of(id2, row);
    }

    public TestCommit count(ListKey list, long count) {
        shards.add(shardOf(list));
        counts.put(list, count);
        return this;
    }

    public TestCommit outboxEntry(OutboxEntry outboxEntry) {
        shards.add(outboxEntry.id().shard());
        outboxEntries.add(outboxEntry);
        return this;
    }

    public TestCommit delivered(OutboxEntry.Id id) {
        delivered.add(id);
        return this;
    }

    public TestCommit idempotencyRecord(IdempotencyRecord idempotencyRecord) {
        shards.add(idempotencyRecord.id().shard());
        idempotencyRecords.add(idempotencyRecord);
        return this;
    }

    public TestCommit loggedRecord(IdempotencyRecord record) {
        shards.add(record.id().shard());
        loggedRecords
                .computeIfAbsent(record.id().shard(), first -> new ArrayList<>())
                .add(record);
        return this;
    }

    /** Returns where one shard stands afterwards. */
    public Position commit(Store store, int shard) {
        shards.add(shard);
        return store.transact(shards, false, this::writeTo).join().get(shard);
    }

    public Map<Integer, Position> writeTo(Transaction transaction) {
        Map<Integer, List<Key>> keys = rows.keySet().stream().collect(Collectors.groupingBy(TestCommit::shardOf));
        List<LogEntry> log = new ArrayList<>();
        List<ShardRow> moved = new ArrayList<>();
        for (ShardRow shard : transaction.shards().values()) {
            var next = new Position(EPOCH, Math.max(shard.position().stamp() + 1, transaction.clockMicros()));
            List<Change> changes = keys.getOrDefault(shard.shard(), List.of()).stream()
                    .<Change>map(key -> new Change.OfRow(
                            next.stamp(),
                            key,
                            rows.get(key),
                            OptionalLong.empty(),
                            key instanceof EdgeKey edge ? counts.getOrDefault(edge.list(), 0L) : 0))
                    .toList();
            log.add(new LogEntry(shard.shard(), shard.position(), next, changes));
            moved.add(new ShardRow(shard.shard(), OWNER, next, shard.idTick() + 1));
        }
        transaction.write(new Mutations(
                rows, counts, outboxEntries, delivered, idempotencyRecords, loggedRecords, log, moved, 0));
        return moved.stream().collect(Collectors.toMap(ShardRow::shard, ShardRow::position));
    }

    private static int shardOf(GraphKey key) {
        return Ids.shardOf(key.id(), StoreContract.SHARDS);
    }
}
