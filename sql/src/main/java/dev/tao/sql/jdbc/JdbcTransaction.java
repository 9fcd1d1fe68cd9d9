package dev.tao.sql.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Mutations;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A transaction on the writer's connection. It reads at once, and keeps its writes for the commit. */
final class JdbcTransaction implements Transaction {
    private final SqlRunner sql;
    private final int shardCount;
    private final GraphRows graph;
    private final long clockMicros;
    private final Map<Integer, ShardRow> served = new HashMap<>();
    private final Map<Integer, ShardRow> changed = new HashMap<>();
    private final List<Runnable> updates = new ArrayList<>();

    /** About how many bytes of fields the updates carry. */
    private long bytes;

    JdbcTransaction(SqlRunner sql, int shardCount, ShardRows.Locked shards) {
        this.sql = sql;
        this.shardCount = shardCount;
        this.graph = new GraphRows(sql, shardCount);
        this.clockMicros = shards.clockMicros();
        for (ShardRow row : shards.rows()) {
            if (row.moveState().serves()) {
                served.put(row.shard(), row);
            }
        }
    }

    /** Commits a transaction that holds its shards' locks. */
    void commit() {
        sql.together(bytes, () -> {
            ShardRows.write(sql, List.copyOf(changed.values()));
            updates.forEach(Runnable::run);
        });
        commitWrites();
    }

    /** Commits one that does not, or returns false having written nothing if their rows are not as it presumed. */
    boolean commitIfUnchanged() {
        var script = new SqlScript();
        if (!served.isEmpty()) {
            script.addUpdateOf(served.size(), ShardRows.compareAndSet(sql.dialect, served.values(), changed));
        }
        if (SqlScript.suits(bytes)) {
            sql.collect(script, () -> updates.forEach(Runnable::run));
            return script.runAndCommit(sql);
        }
        if (!script.tryRun(sql)) {
            return false;
        }
        updates.forEach(Runnable::run);
        commitWrites();
        return true;
    }

    /** Returns the rows of its shards as the commit left them. */
    List<ShardRow> shardsAfter() {
        List<ShardRow> rows = new ArrayList<>(served.size());
        served.forEach((shard, before) -> rows.add(changed.getOrDefault(shard, before)));
        return rows;
    }

    private void commitWrites() {
        sql.forbidRepeat();
        boolean mayLand = !updates.isEmpty() && sql.failure() == null;
        try {
            sql.commit();
        } catch (TaoException e) {
            throw mayLand ? SqlRunner.inDoubt(e) : e;
        }
    }

    @Override
    public long clockMicros() {
        return clockMicros;
    }

    @Override
    public Map<Integer, ShardRow> shards() {
        return served;
    }

    @Override
    public Map<Key, Found> liveRows(Collection<Key> keys) {
        return graph.live(keys, INLINE_DATA_BYTES);
    }

    @Override
    public Blob data(Key key) {
        return graph.whole(key).data();
    }

    @Override
    public Map<Key, Row> tombstones(Collection<Key> keys) {
        return graph.tombstones(keys);
    }

    @Override
    public Map<ListKey, Long> counts(Collection<ListKey> lists) {
        return graph.counts(lists);
    }

    @Override
    public Set<GraphKey> lockedByOthers(Collection<GraphKey> keys) {
        return sql.dialect.hasRowLocks() ? graph.lockedByOthers(keys) : Set.of();
    }

    @Override
    public Map<ListKey, List<Edge>> newestEdges(Map<ListKey, Integer> limits) {
        return graph.newestEdges(limits);
    }

    @Override
    public List<Edge> edgesAfter(ListKey list, long id2, int limit) {
        return graph.edgesAfter(list, id2, limit);
    }

    @Override
    public List<OutboxEntry> outboxAfter(int shard, long stamp, int limit) {
        return OutboxRows.ofShard(sql, shard, stamp, limit);
    }

    @Override
    public long countRows(ListKey list) {
        return graph.countRows(list);
    }

    @Override
    public Set<Long> usedIds(Collection<Long> ids) {
        return graph.usedIds(ids);
    }

    @Override
    public Set<IdempotencyRecord.Id> storedRequestIds(Collection<IdempotencyRecord.Id> ids) {
        return RequestRows.storedAmong(sql, ids);
    }

    @Override
    public Optional<OutboxEntry.Id> outboxEntryAt(int shard, long stamp) {
        return OutboxRows.covering(sql, shard, stamp);
    }

    @Override
    public Optional<IdempotencyRecord> idempotencyRecord(IdempotencyRecord.Id id) {
        return RequestRows.find(sql, id)
                .flatMap(stored ->
                        resultIn(stored).map(result -> new IdempotencyRecord(id, stored.fingerprint(), result)));
    }

    @Override
    public List<IdempotencyRecord> loggedRecords(int shard, long afterStamp, long upToStamp, Set<RequestId> ids) {
        List<IdempotencyRecord> found = new ArrayList<>();
        PagedScan.forEachLogRow(sql, shard, afterStamp, upToStamp, row -> {
            for (IdempotencyRecord record : row.records()) {
                if (ids.contains(record.id().request())) {
                    found.add(record);
                }
            }
        });
        return found;
    }

    /** A record of format 1 that has no result is deleted, which frees its request id. */
    private Optional<Blob> resultIn(IdempotencyRecord stored) {
        Optional<Blob> result = RequestRows.resultIn(stored.result(), shardCount);
        if (result.isEmpty()) {
            requireLocked(stored.id().shard());
            updates.add(() -> RequestRows.delete(sql, stored.id()));
        }
        return result;
    }

    @Override
    public void write(Mutations mutations) {
        mutations.rows().keySet().forEach(key -> requireLocked(graph.shardOf(key)));
        mutations.counts().keySet().forEach(list -> requireLocked(graph.shardOf(list)));
        for (ShardRow row : mutations.shards()) {
            ShardRow before = requireNonNull(served.get(requireLocked(row.shard())));
            changed.put(row.shard(), row.with(before.moveState()));
        }
        long recordedMicros = Math.max(clockMicros, mutations.latestMicros());
        List<Object[]> outboxEntries = rowsOf(mutations.outboxEntries(), this::row);
        List<Object[]> records = rowsOf(mutations.idempotencyRecords(), record -> row(record, recordedMicros));
        List<Object[]> entries = rowsOf(mutations.log(), entry -> row(entry, mutations));
        mutations.rows().values().forEach(row -> bytes += row.data().size());
        updates.add(() -> {
            graph.write(mutations.rows(), mutations.counts());
            BulkStatements.insert(sql, Table.OUTBOX, outboxEntries);
            BulkStatements.insert(sql, Table.REQUESTS, records);
            BulkStatements.insert(sql, Table.LOG, entries);
            // Last, because these are the only rows that another leader may also be deleting.
            BulkStatements.delete(
                    sql,
                    Table.OUTBOX,
                    mutations.delivered().stream()
                            .map(id -> BulkStatements.row(id.shard(), id.stamp(), id.token()))
                            .toList());
        });
    }

    /** Makes rows whose last column is their data. */
    private <T> List<Object[]> rowsOf(List<T> items, Function<T, Object[]> columns) {
        List<Object[]> rows = new ArrayList<>(items.size());
        for (T item : items) {
            Object[] row = columns.apply(item);
            bytes += ((Blob) row[row.length - 1]).size();
            rows.add(row);
        }
        return rows;
    }

    @Override
    public void storeSchemaIfNewer(Schema schema) {
        bytes += ByteWriter.encode(schema::write).size();
        updates.add(() -> StoredSchema.writeIfNewer(sql, schema));
    }

    private Object[] row(OutboxEntry entry) {
        requireLocked(entry.id().shard());
        return OutboxRows.columns(entry);
    }

    private Object[] row(IdempotencyRecord record, long nowMicros) {
        requireLocked(record.id().shard());
        return RequestRows.columns(record, nowMicros);
    }

    private Object[] row(LogEntry entry, Mutations mutations) {
        boolean leaving = requireNonNull(served.get(requireLocked(entry.shard())))
                .moveState()
                .isDeparting();
        return new LogRow(
                        entry,
                        leaving
                                ? mutations.idempotencyRecords().stream()
                                        .map(IdempotencyRecord::id)
                                        .filter(id -> id.shard() == entry.shard())
                                        .map(IdempotencyRecord.Id::request)
                                        .toList()
                                : List.of(),
                        mutations.loggedRecords().getOrDefault(entry.shard(), List.of()))
                .columns();
    }

    private int requireLocked(int shard) {
        if (!served.containsKey(shard)) {
            throw new IllegalStateException("a write to shard " + shard + ", which this transaction does not hold");
        }
        return shard;
    }
}
