package dev.tao.node.sim;

import dev.tao.protocol.Ids;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Edge;
import dev.tao.protocol.read.PageBuilder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.OutboxMessage;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.BeaconStore;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.Mutations;
import dev.tao.sql.Node;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardMovedException;
import dev.tao.sql.ShardRow;
import dev.tao.sql.StatementFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The rows of one simulated database, and the queries on them. */
public final class SimTables {

    private static final int PAGE_BYTES = 2 << 20;
    private static final int TRIM_STEP = 1000;

    // A TreeMap is copied without sorting only into one with the same comparator, and a replica copies all the time.
    private static final Comparator<Logged> LOG_ORDER =
            Comparator.comparingInt(Logged::shard).thenComparingLong(Logged::stamp);
    private static final Comparator<OutboxEntry.Id> OUTBOX_ORDER = Comparator.comparingInt(OutboxEntry.Id::shard)
            .thenComparingLong(OutboxEntry.Id::stamp)
            .thenComparingLong(OutboxEntry.Id::token);

    record Kept(IdempotencyRecord idempotencyRecord, long expiresMicros) {}

    record Logged(int shard, long stamp) {}

    private final String name;
    private final int shardCount;
    final NavigableMap<Integer, ShardRow> shards = new TreeMap<>();
    final NavigableMap<Key, Row> objects = new TreeMap<>();
    final NavigableMap<Key, Row> edges = new TreeMap<>();
    final NavigableMap<Key, Row> tombstones = new TreeMap<>();
    final NavigableMap<ListKey, Long> counts = new TreeMap<>();
    final NavigableMap<OutboxEntry.Id, OutboxEntry> outbox = new TreeMap<>(OUTBOX_ORDER);
    final NavigableMap<Logged, LogEntry> log = new TreeMap<>(LOG_ORDER);
    final Map<IdempotencyRecord.Id, Kept> idempotencyRecords = new HashMap<>();

    /** The request ids that each log entry of a departing shard carries. */
    final Map<Logged, List<IdempotencyRecord.Id>> loggedRequests = new HashMap<>();

    /** They outlast their entries here, because a fault trims the log after seconds and not after a day. */
    final NavigableMap<Logged, List<IdempotencyRecord>> loggedRecords = new TreeMap<>(LOG_ORDER);

    private final NavigableMap<Long, Heartbeat> nodes = new TreeMap<>();
    final NavigableMap<Long, BeaconStore.Stored> beacons = new TreeMap<>();

    Schema schema;

    SimTables(String name, int shardCount) {
        this.name = name;
        this.shardCount = shardCount;
    }

    SimTables copy(String as) {
        var copy = new SimTables(as, shardCount);
        copy.loggedRequests.putAll(loggedRequests);
        copy.loggedRecords.putAll(loggedRecords);
        copy.schema = schema;
        copy.shards.putAll(shards);
        copy.objects.putAll(objects);
        copy.edges.putAll(edges);
        copy.tombstones.putAll(tombstones);
        copy.counts.putAll(counts);
        copy.outbox.putAll(outbox);
        copy.log.putAll(log);
        copy.idempotencyRecords.putAll(idempotencyRecords);
        copy.beacons.putAll(beacons);
        copy.nodes.putAll(nodes);
        return copy;
    }

    int shardOf(GraphKey key) {
        return Ids.shardOf(key.id(), shardCount);
    }

    public Position position(int shard) {
        if (!serves(shard)) {
            throw ShardMovedException.notServed(name, shard);
        }
        return shards.get(shard).position();
    }

    ShardRow rowOf(int shard) {
        return shards.containsKey(shard) ? shards.get(shard) : ShardRow.absent(shard);
    }

    boolean serves(int shard) {
        return rowOf(shard).moveState().serves();
    }

    DatabaseState readState(long clockMicros) {
        return DatabaseState.of(clockMicros, shards.values(), nodes.values());
    }

    Row live(Key key) {
        return (key instanceof EdgeKey ? edges : objects).get(key);
    }

    /** Returns the live row, or else the tombstone. */
    public Row latest(Key key) {
        return live(key) == null ? tombstones.get(key) : live(key);
    }

    NavigableMap<Key, Row> edgesOf(ListKey list) {
        return edges.subMap(list.edgeTo(0), true, list.edgeTo(Long.MAX_VALUE), true);
    }

    NavigableMap<Key, Row> objectsOf(long id) {
        return objects.subMap(new ObjectKey(id, 0), true, new ObjectKey(id, Integer.MAX_VALUE), true);
    }

    Stream<KeyedRow> walk(ScanFilter.Source source, int shard, ScanCursor after) {
        NavigableMap<Key, Row> table = switch (source) {
            case OBJECTS -> objects;
            case EDGES -> edges;
            case TOMBSTONES -> tombstones;
        };
        return table.tailMap(new EdgeKey(after.id(), after.type(), after.id2()), false).entrySet().stream()
                .filter(row -> shardOf(row.getKey()) == shard)
                .map(row -> new KeyedRow(row.getKey(), row.getValue()));
    }

    Optional<IdempotencyRecord> idempotencyRecord(IdempotencyRecord.Id id) {
        return Optional.ofNullable(idempotencyRecords.get(id)).map(Kept::idempotencyRecord);
    }

    public Snapshot answer(Read read) {
        long id = read.key().id();
        return new Snapshot(
                position(shardOf(read.key())),
                switch (read.kind()) {
                    case GET ->
                        objects(id, type -> type == ((Read.Get) read).key().type());
                    case GET_ANY -> objects(id, Schema::isInDeclaredRange);
                    case COUNT -> new Answer.Length(counts.getOrDefault(((Read.Count) read).key(), 0L));
                    case RANGE -> {
                        var range = (Read.Range) read;
                        yield page(range.key(), range.window(), id2 -> true, counts.getOrDefault(range.key(), 0L));
                    }
                    case MEMBERS -> {
                        var members = (Read.Members) read;
                        yield page(members.key(), members.window(), Set.copyOf(members.id2s())::contains, 0);
                    }
                });
    }

    private Answer objects(long id, Predicate<Integer> types) {
        return new Answer.Objects(objectsOf(id).entrySet().stream()
                .filter(row -> types.test(row.getKey().type()))
                .limit(2)
                .map(row -> new StoredObject(
                        row.getKey().type(),
                        row.getValue().version(),
                        row.getValue().data()))
                .toList());
    }

    private Answer page(ListKey list, Window window, Predicate<Long> id2s, long count) {
        PageBuilder page = window.select(edgesOf(list).entrySet().stream()
                .map(edge -> Edge.of(((EdgeKey) edge.getKey()).id2(), edge.getValue()))
                .filter(edge -> id2s.test(edge.id2()))
                .toList());
        return new Answer.Edges(count, page.edges(), page.more());
    }

    LogPage readLog(int shard, long afterStamp, int entriesMax) {
        return new LogPage(position(shard), entries(shard, afterStamp, entriesMax));
    }

    List<LogEntry> entries(int shard, long afterStamp, int entriesMax) {
        return firstOf(
                log.subMap(new Logged(shard, afterStamp), false, new Logged(shard, Long.MAX_VALUE), true)
                        .values(),
                entriesMax,
                LogEntry::bytes);
    }

    List<OutboxEntry> readOutbox(OutboxEntry.Id after, int limit) {
        return firstOf(
                outbox.tailMap(after, false).values(),
                limit,
                outboxEntry -> outboxEntry.messages().stream()
                        .mapToInt(OutboxMessage::bytes)
                        .sum());
    }

    Optional<OutboxEntry.Id> outboxEntryAt(int shard, long stamp) {
        return Optional.ofNullable(outbox.higherEntry(OutboxEntry.Id.after(shard, stamp - 1)))
                .filter(next ->
                        next.getKey().shard() == shard && next.getValue().firstStamp() <= stamp)
                .map(Map.Entry::getKey);
    }

    List<Node> alive(long clockMicros) {
        return Heartbeat.alive(nodes.values(), clockMicros);
    }

    void writeHeartbeat(Node node, long clockMicros) {
        nodes.put(node.id(), new Heartbeat(node, clockMicros));
    }

    void forgetIfSilent(long nodeId, Duration silence, long clockMicros) {
        nodes.values()
                .removeIf(heartbeat -> heartbeat.node().id() == nodeId && !heartbeat.isWithin(silence, clockMicros));
    }

    void forget(long nodeId) {
        nodes.remove(nodeId);
    }

    /** Fails as an INSERT of a key that is there would. */
    void checkKeys(Mutations mutations) {
        if (mutations.idempotencyRecords().stream()
                        .anyMatch(idempotencyRecord -> idempotencyRecords.containsKey(idempotencyRecord.id()))
                || mutations.outboxEntries().stream().anyMatch(outboxEntry -> outbox.containsKey(outboxEntry.id()))
                || mutations.log().stream()
                        .anyMatch(entry -> log.containsKey(
                                new Logged(entry.shard(), entry.position().stamp())))) {
            throw new TaoException(
                    ErrorCode.UNAVAILABLE,
                    name + " refused a duplicate key",
                    new StatementFailure(StatementFailure.Kind.DUPLICATE_KEY));
        }
    }

    void keep(Schema offered) {
        schema = offered.version() > schema.version() ? offered : schema;
    }

    void write(Map<Key, Row> rows, Map<ListKey, Long> totals) {
        rows.forEach((key, row) -> {
            Map<Key, Row> table = key instanceof EdgeKey ? edges : objects;
            if (row.deleted()) {
                table.remove(key);
                tombstones.compute(key, (same, old) -> row.isAbsent() ? null : row);
            } else {
                table.put(key, row);
            }
        });
        totals.forEach((list, total) -> counts.compute(list, (same, old) -> total == 0 ? null : total));
    }

    void append(LogEntry entry) {
        log.put(new Logged(entry.shard(), entry.position().stamp()), entry);
    }

    void apply(Mutations mutations, long clockMicros) {
        write(mutations.rows(), mutations.counts());
        mutations.outboxEntries().forEach(outboxEntry -> outbox.put(outboxEntry.id(), outboxEntry));
        mutations.delivered().forEach(outbox::remove);
        mutations
                .idempotencyRecords()
                .forEach(idempotencyRecord -> idempotencyRecords.put(
                        idempotencyRecord.id(),
                        new Kept(
                                idempotencyRecord,
                                clockMicros
                                        + TimeUnit.MICROSECONDS.convert(
                                                idempotencyRecord.id().request().keptFor()))));
        for (LogEntry entry : mutations.log()) {
            append(entry);
            Optional.ofNullable(mutations.loggedRecords().get(entry.shard()))
                    .ifPresent(records -> loggedRecords.put(
                            new Logged(entry.shard(), entry.position().stamp()), records));
            if (rowOf(entry.shard()).moveState().isDeparting()) {
                loggedRequests.put(
                        new Logged(entry.shard(), entry.position().stamp()),
                        mutations.idempotencyRecords().stream()
                                .map(IdempotencyRecord::id)
                                .filter(id -> id.shard() == entry.shard())
                                .toList());
            }
        }
        mutations
                .shards()
                .forEach(row ->
                        shards.put(row.shard(), row.with(rowOf(row.shard()).moveState())));
    }

    /** Returns whether there may be more. */
    boolean trim(long clockMicros, long logBeforeStamp) {
        idempotencyRecords.values().removeIf(kept -> kept.expiresMicros() < clockMicros);
        List<Logged> old = log.keySet().stream()
                .filter(entry -> entry.stamp() < logBeforeStamp)
                .limit(TRIM_STEP)
                .toList();
        old.forEach(log::remove);
        return old.size() == TRIM_STEP;
    }

    private static <T> List<T> firstOf(Collection<T> rows, int limit, ToIntFunction<T> size) {
        List<T> page = new ArrayList<>();
        long bytes = 0;
        for (T row : rows) {
            bytes += size.applyAsInt(row);
            if (page.size() == limit || (bytes > PAGE_BYTES && !page.isEmpty())) {
                break;
            }
            page.add(row);
        }
        return page;
    }
}
