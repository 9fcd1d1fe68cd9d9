package dev.tao.node.sim;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.MoveState;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntBiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The steps of a move on simulated tables. A table's ranges are buckets of its keys' hashes, so even a small one has several. */
record SimShardCopier(SimStore store) implements ShardCopier {
    private static final int BUCKETS = 2;
    private static final int ENTRIES_MAX = 8;

    /** One kind of row. A {@code trimmed} one may be missing on either side. */
    private record Table<K, V>(
            Function<SimTables, Map<K, V>> rows, ToIntBiFunction<SimTables, K> shardOf, boolean trimmed) {}

    /** Some of a shard's rows in one table. */
    private record Range<K, V>(Table<K, V> table, int shard, int bucket) {
        Map<K, V> in(SimTables tables) {
            Map<K, V> found = new HashMap<>(table.rows().apply(tables));
            found.keySet().removeIf(key -> table.shardOf().applyAsInt(tables, key) != shard || bucketOf(key) != bucket);
            return found;
        }

        Page<K, V> read(SimTables tables) {
            return new Page<>(this, in(tables));
        }
    }

    private record Page<K, V>(Range<K, V> range, Map<K, V> rows) {
        int differencesIn(SimTables tables) {
            Map<K, V> there = range.in(tables);
            return range.table().trimmed()
                    ? 0
                    : (int) Stream.concat(there.keySet().stream(), rows.keySet().stream())
                            .distinct()
                            .filter(key -> !Objects.equals(there.get(key), rows.get(key)))
                            .count();
        }

        void store(SimTables tables) {
            if (!range.table().trimmed()) {
                remove(range, tables);
            }
            range.table().rows().apply(tables).putAll(rows);
        }
    }

    private record SimChunk(
            ShardRow source,
            LogPage log,
            Map<IdempotencyRecord.Id, SimTables.Kept> idempotencyRecords,
            Map<SimTables.Logged, List<IdempotencyRecord>> loggedRecords,
            Schema schema,
            Optional<Page<?, ?>> page,
            Blob next)
            implements Chunk {
        @Override
        public int pageRows() {
            return page.map(found -> found.rows().size()).orElse(0);
        }
    }

    private static final Table<Key, Row> TOMBSTONES =
            new Table<>(tables -> tables.tombstones, SimTables::shardOf, false);

    private static final List<Table<?, ?>> ALL = List.of(
            new Table<Key, Row>(tables -> tables.objects, SimTables::shardOf, false),
            new Table<Key, Row>(tables -> tables.edges, SimTables::shardOf, false),
            new Table<ListKey, Long>(tables -> tables.counts, SimTables::shardOf, false),
            TOMBSTONES,
            new Table<IdempotencyRecord.Id, SimTables.Kept>(
                    tables -> tables.idempotencyRecords, (tables, id) -> id.shard(), true),
            new Table<SimTables.Logged, LogEntry>(tables -> tables.log, (tables, at) -> at.shard(), true),
            new Table<SimTables.Logged, List<IdempotencyRecord>>(
                    tables -> tables.loggedRecords, (tables, at) -> at.shard(), true),
            new Table<OutboxEntry.Id, OutboxEntry>(tables -> tables.outbox, (tables, id) -> id.shard(), false));

    @Override
    public CompletableFuture<Chunk> readChunk(int shard, long afterStamp, Part part, Blob cursor) {
        return store.query(tables -> {
            ShardRow source = tables.rowOf(shard);
            List<LogEntry> entries = tables.entries(shard, afterStamp, ENTRIES_MAX);
            Map<IdempotencyRecord.Id, SimTables.Kept> idempotencyRecords = new HashMap<>();
            entries.stream()
                    .flatMap(entry -> tables
                            .loggedRequests
                            .getOrDefault(
                                    new SimTables.Logged(shard, entry.position().stamp()), List.of())
                            .stream())
                    .forEach(id -> idempotencyRecords.computeIfAbsent(id, tables.idempotencyRecords::get));
            Map<SimTables.Logged, List<IdempotencyRecord>> loggedRecords = new HashMap<>();
            entries.forEach(entry -> loggedRecords.computeIfAbsent(
                    new SimTables.Logged(shard, entry.position().stamp()), tables.loggedRecords::get));
            var log = new LogPage(source.position(), entries);
            if (!entries.isEmpty()
                    && !entries.get(entries.size() - 1).position().equals(source.position())) {
                return new SimChunk(
                        source, log, idempotencyRecords, loggedRecords, tables.schema, Optional.empty(), cursor);
            }
            List<Table<?, ?>> pass =
                    part == Part.ROWS ? ALL.subList(0, ALL.size() - 1) : ALL.subList(ALL.size() - 1, ALL.size());
            return new SimChunk(
                    source,
                    log,
                    idempotencyRecords,
                    loggedRecords,
                    tables.schema,
                    Optional.of(rangeAt(pass, shard, cursor).read(tables)),
                    part == Part.ROWS ? next(pass, cursor) : null);
        });
    }

    @Override
    public CompletableFuture<ShardRow> writeChunk(ShardRow copy, Chunk chunk, IntFunction<MoveState> next) {
        var simChunk = (SimChunk) chunk;
        List<LogEntry> entries = chunk.log().entries();
        Consumer<SimTables> catchUp = tables -> {
            ShardCopier.replay(entries, tables::write);
            entries.forEach(tables::append);
            tables.idempotencyRecords.putAll(simChunk.idempotencyRecords());
            tables.loggedRecords.putAll(simChunk.loggedRecords());
            tables.keep(simChunk.schema());
        };
        return locking(copy, (transaction, locked) -> {
            SimTables tables = transaction.tables;
            SimTables trial = entries.isEmpty() ? tables : tables.copy("");
            if (!entries.isEmpty()) {
                catchUp.accept(trial);
            }
            int differences =
                    simChunk.page().map(page -> page.differencesIn(trial)).orElse(0);
            // A copy that was kept has missed the purges since, which are not in the log.
            boolean mayBePurged = store.database()
                            .movesIntoKeptCopies
                            .contains(locked.moveState().move().id())
                    && simChunk.page()
                            .filter(page -> page.range().table().equals(TOMBSTONES))
                            .isPresent();
            if (differences > 0 && locked.moveState().state() == MoveState.State.VERIFYING && !mayBePurged) {
                store.database().pagesRepairedInVerifying++;
            }
            transaction.edits.add(() -> {
                catchUp.accept(tables);
                simChunk.page().ifPresent(page -> page.store(tables));
            });
            return chunk.advance(locked, next.apply(differences));
        });
    }

    @Override
    public CompletableFuture<ShardRow> clear(ShardRow copy) {
        return locking(copy, (transaction, locked) -> {
            MoveState moveState = locked.moveState();
            Blob next = next(ALL, moveState.progress().cursor());
            transaction.edits.add(() ->
                    remove(rangeAt(ALL, locked.shard(), moveState.progress().cursor()), transaction.tables));
            return locked.with(
                    next == null
                            ? moveState.in(MoveState.State.GONE)
                            : moveState.at(new MoveState.Progress(next, 0, 0)));
        });
    }

    @Override
    public CompletableFuture<ShardRow> change(ShardRow seen, UnaryOperator<ShardRow> edit) {
        return locking(seen, (transaction, locked) -> {
            ShardRow next = edit.apply(locked);
            if (locked.moveState().state() == MoveState.State.SEALED
                    && next.moveState().isArriving()) {
                store.database().movesIntoKeptCopies.add(next.moveState().move().id());
            }
            ShardCopier.entryFor(locked, next)
                    .ifPresent(entry -> transaction.edits.add(() -> transaction.tables.append(entry)));
            return next;
        });
    }

    private CompletableFuture<ShardRow> locking(ShardRow seen, BiFunction<SimTransaction, ShardRow, ShardRow> step) {
        return store.transact(Set.of(seen.shard()), false, open -> {
            var transaction = (SimTransaction) open;
            ShardRow locked = transaction.tables.rowOf(seen.shard());
            ShardCopier.requireUnchanged(seen, locked);
            ShardRow next = step.apply(transaction, locked);
            transaction.edits.add(() -> transaction.tables.shards.put(next.shard(), next));
            return next;
        });
    }

    private static <K, V> void remove(Range<K, V> range, SimTables tables) {
        range.in(tables).keySet().forEach(range.table().rows().apply(tables)::remove);
    }

    private static Range<?, ?> rangeAt(List<Table<?, ?>> pass, int shard, Blob cursor) {
        return new Range<>(pass.get(stepOf(cursor) / BUCKETS), shard, stepOf(cursor) % BUCKETS);
    }

    private static Blob next(List<Table<?, ?>> pass, Blob cursor) {
        int step = stepOf(cursor) + 1;
        return step == pass.size() * BUCKETS ? null : ByteWriter.encode(out -> out.varint(step));
    }

    /** The outbox goes in one step, as a short one does in a real store. */
    private static int bucketOf(Object key) {
        return key instanceof OutboxEntry.Id ? 0 : Math.floorMod(key.hashCode(), BUCKETS);
    }

    private static int stepOf(Blob cursor) {
        return cursor.size() == 0 ? 0 : new ByteReader(cursor).small();
    }
}
