package dev.tao.node.inspect;

import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Inspector;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads that span the databases and bypass the caches. One that meets the cut-over of a move is retried. Confined to the loop. */
public final class ClusterReader {
    private final Databases databases;
    private final Loop loop;
    private final ShardLocator locator;

    public ClusterReader(Databases databases, Loop loop) {
        this.databases = databases;
        this.loop = loop;
        this.locator = new ShardLocator(databases, loop);
    }

    /** Reads the live row, or else the tombstone, of each key that has one. */
    public void rows(Collection<Key> keys, long bytesMax, Callback<Map<Key, Row>> done) {
        byKey(keys, (inspector, own) -> inspector.rows(own, bytesMax), done);
    }

    /** Asks each database about those of the keys that it holds. */
    public void byKey(
            Collection<Key> keys,
            BiFunction<Inspector, List<Key>, CompletableFuture<Map<Key, Row>>> query,
            Callback<Map<Key, Row>> done) {
        locator.<List<Map<Key, Row>>>ask(
                attempt -> Callbacks.all(
                        byStore(keys).entrySet(),
                        (part, read) -> loop.when(query.apply(part.getKey().inspector(), part.getValue()), read),
                        attempt),
                done.mapping(parts -> {
                    Map<Key, Row> all = new HashMap<>();
                    parts.forEach(all::putAll);
                    return all;
                }));
    }

    /** Asks every database. It fails unless their answers, each covering {@code shardsOf} it, together cover every shard. */
    public <T> void fromEveryShard(
            Function<Store, CompletableFuture<T>> query, Function<T, List<Integer>> shardsOf, Callback<List<T>> done) {
        locator.ask(
                attempt -> Callbacks.<Store, T>all(
                        databases.stores(),
                        (store, read) -> loop.when(query.apply(store), read),
                        attempt.mapping(answers -> {
                            databases.requireEveryShard(answers.stream()
                                    .flatMap(answer -> shardsOf.apply(answer).stream())
                                    .mapToInt(Integer::intValue));
                            return answers;
                        })),
                done);
    }

    public void states(Callback<List<DatabaseState>> done) {
        fromEveryShard(
                databases::readState,
                state -> state.shards().stream().map(ShardRow::shard).toList(),
                done);
    }

    /** Reads every shard's row. A shard that moves meanwhile may be listed twice. */
    public void shardRows(Callback<List<ShardRow>> done) {
        states(done.mapping(states ->
                states.stream().flatMap(state -> state.shards().stream()).toList()));
    }

    /** Reads a stamp that no version written so far exceeds. */
    public void highestStamp(Callback<Long> done) {
        states(done.mapping(ClusterReader::highestStampOf));
    }

    /** Yields the lowest stamp in any outbox, or the greatest number if all are empty. */
    public void oldestMessage(Callback<Long> done) {
        fromEveryShard(
                store -> store.inspector().pendingMessages(),
                Inspector.Backlog::shards,
                done.mapping(backlogs -> backlogs.stream()
                        .filter(backlog -> backlog.count() > 0)
                        .mapToLong(Inspector.Backlog::oldestStamp)
                        .min()
                        .orElse(Long.MAX_VALUE)));
    }

    public static long highestStampOf(List<DatabaseState> states) {
        return states.stream()
                .flatMap(state -> state.shards().stream())
                .mapToLong(row -> row.position().stamp())
                .max()
                .orElse(0);
    }

    private Map<Store, List<Key>> byStore(Collection<Key> keys) {
        return keys.stream()
                .collect(Collectors.groupingBy(
                        key -> databases.storeOf(databases.cluster().shardOf(key.id())),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }
}
