package dev.tao.node.story;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogPage;
import dev.tao.schema.Schema;
import dev.tao.sql.BeaconStore;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Inspector;
import dev.tao.sql.Node;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.Store;
import dev.tao.sql.TimeRange;
import dev.tao.sql.Transaction;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A real store whose calls are over when they return, so that the story alone decides what happens first. */
class InlineStore implements Store {
    private final Store real;

    InlineStore(Store real) {
        this.real = real;
    }

    static Databases wrap(Databases databases, UnaryOperator<Store> wrapper) {
        return wrap(databases, databases.cluster(), wrapper);
    }

    static Databases wrap(Databases databases, ClusterHolder cluster, UnaryOperator<Store> wrapper) {
        return new Databases(
                "secret",
                cluster,
                databases.stores().stream().map(wrapper).toList(),
                databases.stores().stream()
                        .map(store -> Optional.of(store.readState().join()))
                        .toList(),
                null);
    }

    @Override
    public String name() {
        return real.name();
    }

    @Override
    public CompletableFuture<Snapshot> read(Read read) {
        return done(real.read(read));
    }

    @Override
    public CompletableFuture<LogPage> readLog(int shard, long afterStamp, int entriesMax) {
        return done(real.readLog(shard, afterStamp, entriesMax));
    }

    @Override
    public <T> CompletableFuture<T> transact(Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
        return done(real.transact(shards, skipLocked, body));
    }

    @Override
    public CompletableFuture<List<Node>> nodes() {
        return done(real.nodes());
    }

    @Override
    public CompletableFuture<DatabaseState> readState() {
        return done(real.readState());
    }

    @Override
    public CompletableFuture<Void> heartbeat(Node node) {
        return done(real.heartbeat(node));
    }

    @Override
    public CompletableFuture<Void> leave(long nodeId) {
        return done(real.leave(nodeId));
    }

    @Override
    public CompletableFuture<List<OutboxEntry>> readOutbox(OutboxEntry.Id after, int limit) {
        return done(real.readOutbox(after, limit));
    }

    @Override
    public CompletableFuture<Boolean> trim(Duration logKeptFor, TimeRange now) {
        return done(real.trim(logKeptFor, now));
    }

    @Override
    public CompletableFuture<Purged> purge(int shard, Key after, long upToVersion) {
        return done(real.purge(shard, after, upToVersion));
    }

    @Override
    public CompletableFuture<Optional<Schema>> schemaUnlessAt(int version) {
        return done(real.schemaUnlessAt(version));
    }

    @Override
    public CompletableFuture<Boolean> replaceSchema(int version, Schema next) {
        return done(real.replaceSchema(version, next));
    }

    @Override
    public CompletableFuture<Void> evict(long nodeId, Duration silence) {
        return done(real.evict(nodeId, silence));
    }

    @Override
    public CompletableFuture<List<String>> badSettings() {
        return done(real.badSettings());
    }

    @Override
    public void suspend(String reason) {
        real.suspend(reason);
    }

    @Override
    public BeaconStore beacons() {
        return inline(BeaconStore.class, real.beacons());
    }

    @Override
    public Inspector inspector() {
        return inline(Inspector.class, real.inspector());
    }

    @Override
    public ShardCopier copier() {
        return inline(ShardCopier.class, real.copier());
    }

    @Override
    public void close() {
        real.close();
    }

    private static <T> CompletableFuture<T> done(CompletableFuture<T> future) {
        try {
            return CompletableFuture.completedFuture(future.join());
        } catch (CompletionException e) {
            return CompletableFuture.failedFuture(e.getCause());
        }
    }

    private static <T> T inline(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> done((CompletableFuture<?>) method.invoke(real, arguments))));
    }
}
