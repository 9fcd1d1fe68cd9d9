package dev.tao.node.inspect;

import dev.tao.node.commit.Intent;
import dev.tao.node.placement.Databases;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.Schema;
import dev.tao.schema.UniqueIndex;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Store;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Finds a database's unresolved intents for the status, and names those that have waited long. Confined to the loop. */
final class IntentReport {
    private static final int EXAMINED_MAX = 10_000;
    private static final int NAMED_INTENTS_MAX = 10;
    private static final int NAMED_ROWS_MAX = 5;

    record Intents(long count, long oldestMs, List<ClusterStatus.OverdueIntent> overdue) {
        static final Intents NONE = new Intents(0, 0, List.of());
    }

    private final Databases databases;
    private final Loop loop;
    private final WaitTimer timer;

    IntentReport(Databases databases, Loop loop) {
        this.databases = databases;
        this.loop = loop;
        this.timer = new WaitTimer(loop);
    }

    void read(Store store, DatabaseState state, Callback<Intents> done) {
        List<ListKey> lists = state.shards().stream()
                .filter(row -> row.gates().hasIntents())
                .map(row -> Intent.listOf(row.shard()))
                .toList();
        if (lists.isEmpty()) {
            done.succeed(Intents.NONE);
            return;
        }
        loop.when(store.inspector().pendingIntents(), done.after(pending -> {
            long oldestMs = pending.count() == 0 ? 0 : timer.ageMs(store, pending.oldestStamp(), state);
            var unnamed = new Intents(pending.count(), oldestMs, List.of());
            if (oldestMs <= ClusterStatus.OVERDUE_MS) {
                done.succeed(unnamed);
                return;
            }
            // A shard that has just moved away fails these reads, and that is no outage.
            findOverdue(
                    store,
                    lists,
                    row -> oldestMs - (row.time() - pending.oldestStamp()) / 1000,
                    Callback.of(
                            overdue -> done.succeed(new Intents(pending.count(), oldestMs, overdue)),
                            failure -> done.succeed(unnamed)));
        }));
    }

    private void findOverdue(
            Store store,
            List<ListKey> lists,
            ToLongFunction<Row> ageMs,
            Callback<List<ClusterStatus.OverdueIntent>> done) {
        loop.when(store.inspector().edgesOf(lists, -1, EXAMINED_MAX), done.after(all -> {
            List<Key> oldest = all.stream()
                    .filter(intent -> ageMs.applyAsLong(intent.row()) > ClusterStatus.OVERDUE_MS)
                    .sorted(Comparator.comparingLong(intent -> intent.row().time()))
                    .limit(NAMED_INTENTS_MAX)
                    .map(KeyedRow::key)
                    .toList();
            loop.when(
                    store.inspector().rows(oldest, Long.MAX_VALUE),
                    AuditReader.decoding(
                            done,
                            rows -> done.succeed(oldest.stream()
                                    .flatMap(key -> Stream.ofNullable(rows.get(key))
                                            .map(row -> describe(key, row, ageMs.applyAsLong(row))))
                                    .toList())));
        }));
    }

    private ClusterStatus.OverdueIntent describe(Key key, Row row, long ageMs) {
        Intent intent = Intent.decode(row.data());
        return new ClusterStatus.OverdueIntent(
                databases.cluster().shardOf(key.id()),
                intent.coordinator(),
                databases.storeOf(intent.coordinator()).name(),
                ageMs,
                intent.held().stream().limit(NAMED_ROWS_MAX).map(this::describe).toList(),
                intent.held().size());
    }

    /** A claim's key is a hash of its value, and so is not shown. */
    private String describe(Key row) {
        Schema schema = databases.cluster().schema();
        if (schema.indexes().get(row.type()) instanceof UniqueIndex index) {
            return "a value of " + index.name();
        }
        return schema.predates(row.type()) || schema.isRemoved(row.type())
                ? "a row of type " + row.type()
                : row.describe(schema);
    }
}
