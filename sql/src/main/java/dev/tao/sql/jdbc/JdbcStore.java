package dev.tao.sql.jdbc;

import dev.tao.protocol.Ids;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.Schema;
import dev.tao.sql.BeaconStore;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Inspector;
import dev.tao.sql.Node;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.PoolLoad;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.Store;
import dev.tao.sql.TimeRange;
import dev.tao.sql.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One database. This class picks the executor for each call; the statements are in the classes that it calls. */
final class JdbcStore implements Store {
    private static final int READERS = 8;
    private static final long REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final String name;
    private final int shardCount;
    private final boolean mayBeDemoted;

    private final DatabaseExecutor readers;
    private final DatabaseExecutor writer;
    private final DatabaseExecutor monitor;
    private final DatabaseExecutor upkeep;
    private final List<DatabaseExecutor> executors;
    private final Trimmer trimmer = new Trimmer();
    private final ServerClock clock = new ServerClock();
    private final TransactionRunner transactions;
    private final boolean embedded;
    /**
     * A node's row is removed on the executor that writes its heartbeats, so that a queued heartbeat cannot bring it
     * back.
     */
    private final Map<Long, DatabaseExecutor> executorByNode = new ConcurrentHashMap<>();

    private volatile long renewedNanos = System.nanoTime() - REDIAL_NANOS;

    JdbcStore(MemberUrls members, int number, int shardCount, boolean replica) {
        // A SQLite file is never down at the start, so a database that has not answered is MySQL.
        this.embedded =
                members.known(number).flatMap(known -> known.url().file()).isPresent();
        this.mayBeDemoted = !replica && !embedded;
        this.name = (replica ? "the replica of " : "") + DatabaseIdentity.name(number);
        this.shardCount = shardCount;
        this.transactions = new TransactionRunner(shardCount, clock);
        Supplier<MemberUrls.Member> member = () -> members.require(number);
        this.readers = new DatabaseExecutor(name, member, ConnectionPurpose.READER, READERS, this::renewConnections);
        this.writer = new DatabaseExecutor(name, member, ConnectionPurpose.WRITER, 1, this::renewConnections);
        this.monitor = new DatabaseExecutor(name, member, ConnectionPurpose.MONITOR, 1, this::renewConnections);
        this.upkeep = new DatabaseExecutor(name, member, ConnectionPurpose.UPKEEP, 1, this::renewConnections);
        this.executors = List.of(readers, writer, monitor, upkeep);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public CompletableFuture<Snapshot> read(Read read) {
        return readers.run(sql -> ReadQuery.answer(sql, Ids.shardOf(read.key().id(), shardCount), read));
    }

    @Override
    public CompletableFuture<List<Optional<Snapshot>>> readTogether(List<Read> reads) {
        return readers.run(sql -> BatchQuery.answer(sql, shardCount, reads));
    }

    @Override
    public CompletableFuture<LogPage> readLog(int shard, long afterStamp, int entriesMax) {
        return onPrimary(
                readers,
                sql -> Optional.of(ShardRows.head(sql, shard))
                        .filter(head -> trusts(head::isWritable))
                        .map(head -> LogQuery.page(sql, shard, head.position(), afterStamp, entriesMax)),
                sql -> LogQuery.page(sql, shard, ShardRows.head(sql, shard).position(), afterStamp, entriesMax));
    }

    @Override
    public <T> CompletableFuture<T> transact(Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
        Set<Integer> toLock = Set.copyOf(shards);
        return writer.run(sql -> transactions.locking(sql, toLock, skipLocked, body));
    }

    @Override
    public <T> CompletableFuture<T> transactOptimistically(Set<Integer> shards, Function<Transaction, T> body) {
        Set<Integer> toCheck = Set.copyOf(shards);
        return writer.run(sql -> transactions.optimistically(sql, toCheck, body));
    }

    @Override
    public CompletableFuture<List<Node>> nodes() {
        return monitor.run(NodeRows::alive);
    }

    @Override
    public CompletableFuture<DatabaseState> readState() {
        return onPrimary(
                monitor,
                sql -> Optional.of(queryState(sql))
                        .filter(query -> trusts(query::isWritable))
                        .map(DatabaseStateQuery::readState),
                sql -> queryState(sql).readState());
    }

    @Override
    public CompletableFuture<Void> heartbeat(Node node) {
        DatabaseExecutor executor = node.role().commits() ? writer : forWrites(monitor);
        executorByNode.put(node.id(), executor);
        return change(executor, sql -> NodeRows.writeHeartbeat(sql, node));
    }

    @Override
    public CompletableFuture<Void> leave(long nodeId) {
        DatabaseExecutor executor = executorByNode.remove(nodeId);
        return change(executor == null ? writer : executor, sql -> NodeRows.remove(sql, nodeId));
    }

    @Override
    public CompletableFuture<Void> evict(long nodeId, Duration silence) {
        return change(forWrites(monitor), sql -> NodeRows.removeIfSilent(sql, nodeId, silence));
    }

    @Override
    public CompletableFuture<List<String>> badSettings() {
        return monitor.run(sql -> MysqlSettings.problems(sql).stream()
                .map(problem -> name + " " + problem)
                .toList());
    }

    @Override
    public void suspend(@Nullable String reason) {
        executors.forEach(executor -> executor.suspend(reason));
    }

    @Override
    public BeaconStore beacons() {
        return new JdbcBeaconStore(monitor, forWrites(monitor));
    }

    @Override
    public CompletableFuture<List<OutboxEntry>> readOutbox(OutboxEntry.Id after, int limit) {
        return upkeep.run(sql -> OutboxRows.page(sql, after, limit));
    }

    @Override
    public CompletableFuture<Boolean> trim(Duration logKeptFor, TimeRange now) {
        return forWrites(upkeep).run(sql -> trimmer.step(sql, logKeptFor, now));
    }

    @Override
    public CompletableFuture<Purged> purge(int shard, ScanCursor after, long upToVersion) {
        return forWrites(upkeep).run(sql -> TableScan.purge(sql, shard, after, upToVersion));
    }

    @Override
    public CompletableFuture<Optional<Schema>> schemaUnlessAt(int version) {
        return monitor.run(sql -> StoredSchema.readUnlessAt(sql, version));
    }

    @Override
    public CompletableFuture<Boolean> replaceSchema(int version, Schema next) {
        return forWrites(upkeep).run(sql -> StoredSchema.replace(sql, version, next));
    }

    @Override
    public List<PoolLoad> pools() {
        return executors.stream().map(DatabaseExecutor::load).toList();
    }

    @Override
    public Inspector inspector() {
        return new JdbcInspector(upkeep, readers, forWrites(upkeep), shardCount);
    }

    @Override
    public ShardCopier copier() {
        return new JdbcShardCopier(readers, writer, shardCount);
    }

    @Override
    public void close() {
        executors.forEach(DatabaseExecutor::stop);
        executors.forEach(DatabaseExecutor::close);
    }

    private DatabaseStateQuery queryState(SqlRunner sql) {
        long askedNanos = System.nanoTime();
        var query = new DatabaseStateQuery(sql);
        clock.onReading(query.clockMicros(), askedNanos);
        return query;
    }

    /**
     * On SQLite every write uses the writer's executor, because waiting for the file's lock instead could starve it.
     */
    private DatabaseExecutor forWrites(DatabaseExecutor usual) {
        return embedded ? writer : usual;
    }

    /**
     * Runs a read on which a cache's freshness depends. If the server may have been demoted, it runs again on a new
     * connection.
     */
    private static <T> CompletableFuture<T> onPrimary(
            DatabaseExecutor executor,
            Function<SqlRunner, Optional<T>> ifTrusted,
            Function<SqlRunner, T> onNewConnection) {
        return executor.run(ifTrusted)
                .thenCompose(result ->
                        result.map(CompletableFuture::completedFuture).orElseGet(() -> executor.run(onNewConnection)));
    }

    /**
     * A node that writes nothing here would never learn that its connections lead to a demoted primary. So a read-only
     * server is trusted only just after the connections were renewed.
     */
    private boolean trusts(BooleanSupplier isWritable) {
        if (!mayBeDemoted || System.nanoTime() - renewedNanos < REDIAL_NANOS || isWritable.getAsBoolean()) {
            return true;
        }
        renewConnections();
        return false;
    }

    private static CompletableFuture<Void> change(DatabaseExecutor executor, Consumer<SqlRunner> statement) {
        return executor.perform(sql -> {
            statement.accept(sql);
            sql.commitUnlessAutomatic();
        });
    }

    /** Readers cannot tell that their server was demoted, so all executors renew when any of them finds out. */
    private void renewConnections() {
        executors.forEach(DatabaseExecutor::renewConnections);
        renewedNanos = System.nanoTime();
    }
}
