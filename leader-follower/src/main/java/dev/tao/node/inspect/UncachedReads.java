package dev.tao.node.inspect;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.ShardLocator;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.CoalescedRead;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanPage;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Inspector;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Answers the calls of exports, verifications and the change feed straight from the databases, so that no cache is churned. */
public final class UncachedReads {
    private final Databases databases;
    private final CoalescedRead<List<Position>> heads;

    public UncachedReads(Databases databases, ShardLocator locator, Loop loop) {
        this.databases = databases;
        this.heads = new CoalescedRead<>(loop, done -> locator.ask(located -> loop.when(readHeads(), located), done));
    }

    public void heads(Callback<List<Position>> callback) {
        heads.get(callback);
    }

    public CompletableFuture<LogPage> log(ClientCall.ReadLog call) {
        return databases
                .storeOf(call.shard())
                .readLog(call.shard(), call.afterStamp(), Math.min(call.entriesMax(), LogPage.ENTRIES_MAX));
    }

    public CompletableFuture<ScanPage> scan(ClientCall.ScanShard call) {
        Schema schema = databases.cluster().schema();
        schema.requireFilled(call.type());
        ScanFilter.Source source =
                schema.type(call.type()) instanceof AssocType ? ScanFilter.Source.EDGES : ScanFilter.Source.OBJECTS;
        return databases
                .storeOf(call.shard())
                .inspector()
                .scan(call.shard(), ScanFilter.all(source, call.type(), ScanFilter.WINDOW_ROWS), call.after());
    }

    public CompletableFuture<List<KeyedRow>> rows(ClientCall.ReadRows call) {
        if (call.keys().size() > Limits.BATCH_OPS) {
            throw new TaoException(
                    ErrorCode.TOO_LARGE, "at most " + Limits.BATCH_OPS + " rows can be asked for at once");
        }
        call.keys().forEach(key -> databases.cluster().schema().requireFilled(key.type()));
        return rows(databases, call.keys(), Limits.PAGE_BYTES)
                .thenApply(found -> call.keys().stream()
                        .distinct()
                        .filter(found::containsKey)
                        .map(key -> new KeyedRow(key, requireNonNull(found.get(key))))
                        .toList())
                .thenApply(rows -> {
                    Inspector.refusePast(
                            Limits.PAGE_BYTES,
                            rows.stream()
                                    .mapToLong(half -> half.row().data().size())
                                    .sum());
                    return rows;
                });
    }

    /** The live row or else the tombstone of each key that has one, from whichever databases hold them. */
    public static CompletableFuture<Map<Key, Row>> rows(Databases databases, Collection<Key> keys, long bytesMax) {
        return fromEach(databases, keys, (inspector, own) -> inspector.rows(own, bytesMax));
    }

    /** Asks each database about those of the keys that it holds. */
    static CompletableFuture<Map<Key, Row>> fromEach(
            Databases databases,
            Collection<Key> keys,
            BiFunction<Inspector, List<Key>, CompletableFuture<Map<Key, Row>>> ask) {
        Map<Store, List<Key>> byStore = keys.stream()
                .collect(Collectors.groupingBy(
                        key -> databases.storeOf(databases.cluster().shardOf(key.id())),
                        LinkedHashMap::new,
                        Collectors.toList()));
        CompletableFuture<Map<Key, Row>> all = CompletableFuture.completedFuture(new HashMap<>());
        for (Map.Entry<Store, List<Key>> part : byStore.entrySet()) {
            all = all.thenCombine(ask.apply(part.getKey().inspector(), part.getValue()), (rows, more) -> {
                rows.putAll(more);
                return rows;
            });
        }
        return all;
    }

    /** A survey of each database, if together they show every shard as served. */
    public static CompletableFuture<List<DatabaseState>> readStates(Databases databases) {
        return Joins.all(databases.stores().stream().map(databases::readState).toList())
                .thenApply(databaseStates -> {
                    databases.requireEveryShard(databaseStates.stream()
                            .flatMap(databaseState -> databaseState.shards().stream())
                            .mapToInt(ShardRow::shard));
                    return databaseStates;
                });
    }

    private CompletableFuture<List<Position>> readHeads() {
        return readStates(databases).thenApply(databaseStates -> {
            var heads = new Position[databases.cluster().shardCount()];
            // One that moved between two of the surveys is in both.
            databaseStates.stream()
                    .flatMap(databaseState -> databaseState.shards().stream())
                    .sorted(Comparator.comparingInt(row -> row.moveState().generation()))
                    .forEachOrdered(row -> heads[row.shard()] = row.position());
            return List.of(heads);
        });
    }
}
