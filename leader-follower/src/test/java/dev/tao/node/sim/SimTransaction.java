package dev.tao.node.sim;

import dev.tao.protocol.read.Edge;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.RequestId;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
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
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A transaction's view of the tables, and what it will write if it commits. */
final class SimTransaction implements Transaction {
    final List<Mutations> written = new ArrayList<>();
    final List<Schema> kept = new ArrayList<>();

    /** What a step of a move does to the tables. */
    final List<Runnable> edits = new ArrayList<>();

    final SimTables tables;
    private final long clockMicros;
    private final Map<Integer, ShardRow> shards = new TreeMap<>();

    SimTransaction(SimTables tables, long clockMicros, Collection<ShardRow> rows) {
        this.tables = tables;
        this.clockMicros = clockMicros;
        rows.forEach(row -> shards.put(row.shard(), row));
    }

    @Override
    public long clockMicros() {
        return clockMicros;
    }

    @Override
    public Map<Integer, ShardRow> shards() {
        return shards;
    }

    @Override
    public Map<Key, Found> liveRows(Collection<Key> keys) {
        return among(keys, key -> {
            Row row = tables.live(key);
            return row == null
                    ? null
                    : row.data().size() <= INLINE_DATA_BYTES
                            ? new Found(row, true)
                            : new Found(row.withData(Blob.EMPTY), false);
        });
    }

    @Override
    public Blob data(Key key) {
        return tables.live(key).data();
    }

    @Override
    public Map<Key, Row> tombstones(Collection<Key> keys) {
        return among(keys, tables.tombstones::get);
    }

    @Override
    public Map<ListKey, Long> counts(Collection<ListKey> lists) {
        return among(lists, tables.counts::get);
    }

    @Override
    public Set<GraphKey> lockedByOthers(Collection<GraphKey> keys) {
        return Set.of();
    }

    @Override
    public Map<ListKey, List<Edge>> newestEdges(Map<ListKey, Integer> limits) {
        Map<ListKey, List<Edge>> found = new HashMap<>();
        limits.forEach((list, limit) -> found.put(list, newestEdges(list, limit)));
        return found;
    }

    private List<Edge> newestEdges(ListKey list, int limit) {
        return edgesOf(list)
                .map(edge -> new Edge(edge.id2(), edge.time(), edge.version(), Blob.EMPTY))
                .sorted(Edge.NEWEST_FIRST)
                .limit(limit)
                .toList();
    }

    @Override
    public List<Edge> edgesAfter(ListKey list, long id2, int limit) {
        return edgesOf(list).filter(edge -> edge.id2() > id2).limit(limit).toList();
    }

    private Stream<Edge> edgesOf(ListKey list) {
        return tables.edgesOf(list).entrySet().stream()
                .map(edge -> Edge.of(((EdgeKey) edge.getKey()).id2(), edge.getValue()));
    }

    @Override
    public List<OutboxEntry> outboxAfter(int shard, long stamp, int limit) {
        return tables.readOutbox(OutboxEntry.Id.after(shard, stamp), limit).stream()
                .filter(entry -> entry.id().shard() == shard)
                .toList();
    }

    @Override
    public long countRows(ListKey list) {
        return tables.edgesOf(list).size();
    }

    @Override
    public Set<Long> usedIds(Collection<Long> ids) {
        return ids.stream().filter(id -> !tables.objectsOf(id).isEmpty()).collect(Collectors.toSet());
    }

    @Override
    public Set<IdempotencyRecord.Id> storedRequestIds(Collection<IdempotencyRecord.Id> ids) {
        return ids.stream().filter(id -> idempotencyRecord(id).isPresent()).collect(Collectors.toSet());
    }

    @Override
    public Optional<IdempotencyRecord> idempotencyRecord(IdempotencyRecord.Id id) {
        return tables.idempotencyRecord(id);
    }

    @Override
    public List<IdempotencyRecord> loggedRecords(int shard, long afterStamp, long upToStamp, Set<RequestId> ids) {
        return tables
                .loggedRecords
                .subMap(new SimTables.Logged(shard, afterStamp), false, new SimTables.Logged(shard, upToStamp), true)
                .values()
                .stream()
                .flatMap(List::stream)
                .filter(record -> ids.contains(record.id().request()))
                .toList();
    }

    @Override
    public Optional<OutboxEntry.Id> outboxEntryAt(int shard, long stamp) {
        return tables.outboxEntryAt(shard, stamp);
    }

    @Override
    public void write(Mutations mutations) {
        Stream.of(
                        mutations.rows().keySet().stream().map(tables::shardOf),
                        mutations.counts().keySet().stream().map(tables::shardOf),
                        mutations.shards().stream().map(ShardRow::shard),
                        mutations.log().stream().map(LogEntry::shard),
                        mutations.outboxEntries().stream()
                                .map(outboxEntry -> outboxEntry.id().shard()),
                        mutations.idempotencyRecords().stream()
                                .map(idempotencyRecord -> idempotencyRecord.id().shard()))
                .flatMap(each -> each)
                .filter(shard -> !shards.containsKey(shard))
                .findAny()
                .ifPresent(shard -> {
                    throw new IllegalStateException(
                            "a write to shard " + shard + ", which this transaction does not hold");
                });
        tables.checkKeys(mutations);
        written.add(mutations);
    }

    @Override
    public void storeSchemaIfNewer(Schema schema) {
        kept.add(schema);
    }

    static <K, V> Map<K, V> among(Collection<K> keys, Function<K, V> find) {
        Map<K, V> found = new HashMap<>();
        keys.forEach(key -> found.computeIfAbsent(key, find));
        return found;
    }
}
