package dev.tao.node.sim;

import dev.tao.node.harness.Network;
import dev.tao.node.harness.Scheduler;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Beacon;
import dev.tao.sql.BeaconStore;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Inspector;
import dev.tao.sql.MoveState;
import dev.tao.sql.Node;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardMovedException;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.TimeRange;
import dev.tao.sql.Transaction;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * One process's connections to a {@link SimDatabase}. As in the real store, reads run side by side, and transactions,
 * state reads and upkeep each have a queue where one call follows another.
 */
final class SimStore implements Store {
    private static final long TIMEOUT_MS = 5000;

    private static final class SerialQueue {
        private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

        <T> CompletableFuture<T> run(Supplier<CompletableFuture<T>> call) {
            CompletableFuture<T> result = last.handle((value, failure) -> true).thenCompose(turn -> call.get());
            last = result;
            return result;
        }
    }

    /** One call's session. Whatever ends it first decides the outcome. */
    private final class Exchange<T> {
        final CompletableFuture<T> outcome = new CompletableFuture<>();
        private final int incarnation = database.incarnation();
        private final long deadline = scheduler.now() + TIMEOUT_MS * Scheduler.MS;
        private ErrorCode ifLost = ErrorCode.UNAVAILABLE;

        /** A timer for every call would be most of the simulation's work, so only a delayed call gets one. */
        void timeOutUnlessBy(long nanos) {
            if (nanos > deadline) {
                scheduler.at(deadline, () -> loop.run(this::lose));
            }
        }

        private long arrivalBy(Network.Path path) {
            long arrival = path.arrival();
            timeOutUnlessBy(arrival);
            return arrival;
        }

        void toServer(Runnable step) {
            scheduler.at(arrivalBy(up), () -> {
                if (isBroken()) {
                    toClient(this::lose);
                } else {
                    step.run();
                }
            });
        }

        void toClient(Runnable step) {
            toClient(step, () -> {});
        }

        void toClient(Runnable step, Runnable ifKilled) {
            scheduler.at(arrivalBy(down), () -> {
                if (loop.isDead()) {
                    ifKilled.run();
                } else {
                    loop.run(isBroken() ? this::lose : step);
                }
            });
        }

        void lose() {
            if (!outcome.isDone()) {
                outcome.completeExceptionally(new TaoException(ifLost, "lost the connection to " + database.name));
            }
        }

        private boolean isBroken() {
            return !database.isUp() || database.incarnation() != incarnation || up.isCut();
        }
    }

    private final SimDatabase database;
    private final Scheduler scheduler;
    private final Scheduler.NodeLoop loop;
    private final RandomGenerator random;
    private final Network.Path up;
    private final Network.Path down;
    private final SerialQueue writer = new SerialQueue();
    private final SerialQueue monitor = new SerialQueue();
    private final SerialQueue upkeep = new SerialQueue();
    private final Map<Long, SerialQueue> executorByNode = new HashMap<>();
    private final Map<Integer, ShardRow> known = new HashMap<>();
    private int knownIncarnation;
    private String suspension;

    SimStore(
            SimDatabase database,
            Scheduler scheduler,
            Network network,
            RandomGenerator random,
            String host,
            Scheduler.NodeLoop loop) {
        this.database = database;
        this.scheduler = scheduler;
        this.loop = loop;
        this.random = random;
        this.up = network.path(host, database.name);
        this.down = network.path(database.name, host);
    }

    @Override
    public String name() {
        return database.name;
    }

    @Override
    public CompletableFuture<Snapshot> read(Read read) {
        return query(tables -> tables.answer(read));
    }

    /** Declines lists of over a few edges, so that the simulation takes both paths. */
    @Override
    public CompletableFuture<List<Optional<Snapshot>>> readTogether(List<Read> reads) {
        return query(tables -> reads.stream()
                .map(read -> tables.serves(tables.shardOf(read.key()))
                        ? Optional.of(tables.answer(read))
                        : Optional.<Snapshot>empty())
                .map(answer -> answer.filter(
                        found -> !(found.answer() instanceof Answer.Edges page) || page.count() <= windowRows()))
                .toList());
    }

    @Override
    public CompletableFuture<LogPage> readLog(int shard, long afterStamp, int entriesMax) {
        return query(tables -> tables.readLog(shard, afterStamp, entriesMax));
    }

    @Override
    public <T> CompletableFuture<T> transact(Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
        if (suspension != null) {
            return CompletableFuture.failedFuture(TaoException.unavailable(suspension));
        }
        Set<Integer> toLock = new TreeSet<>(shards);
        return writer.run(() -> locking(toLock, skipLocked, body));
    }

    @Override
    public <T> CompletableFuture<T> transactOptimistically(Set<Integer> shards, Function<Transaction, T> body) {
        if (suspension != null) {
            return CompletableFuture.failedFuture(TaoException.unavailable(suspension));
        }
        Set<Integer> toLock = new TreeSet<>(shards);
        return writer.run(() -> known.keySet().containsAll(toLock) && knownIncarnation == database.incarnation()
                ? optimistically(toLock, body)
                : locking(toLock, false, body));
    }

    @Override
    public CompletableFuture<List<Node>> nodes() {
        return monitor.run(() -> query(tables -> tables.alive(database.clockMicros())));
    }

    @Override
    public CompletableFuture<DatabaseState> readState() {
        return monitor.run(() -> query(tables -> tables.readState(database.clockMicros())));
    }

    @Override
    public CompletableFuture<Void> heartbeat(Node node) {
        executorByNode.put(node.id(), node.role().commits() ? writer : monitor);
        return change(executorByNode.get(node.id()), tables -> tables.writeHeartbeat(node, database.clockMicros()));
    }

    @Override
    public CompletableFuture<Void> leave(long nodeId) {
        return change(executorByNode.getOrDefault(nodeId, writer), tables -> tables.forget(nodeId));
    }

    @Override
    public CompletableFuture<Void> evict(long nodeId, Duration silence) {
        return change(monitor, tables -> tables.forgetIfSilent(nodeId, silence, database.clockMicros()));
    }

    @Override
    public CompletableFuture<List<String>> badSettings() {
        return monitor.run(() -> query(tables -> List.<String>of()));
    }

    @Override
    public void suspend(String reason) {
        suspension = reason;
    }

    @Override
    public BeaconStore beacons() {
        return new BeaconStore() {
            @Override
            public CompletableFuture<Listing> list() {
                return monitor.run(() ->
                        send(tables -> new Listing(database.clockMicros(), List.copyOf(tables.beacons.values()))));
            }

            @Override
            public CompletableFuture<Void> put(Beacon beacon) {
                return monitor.run(() -> send(
                                tables -> tables.beacons.put(beacon.id(), new Stored(beacon, database.clockMicros()))))
                        .thenAccept(old -> {});
            }

            @Override
            public CompletableFuture<Void> remove(long id) {
                return monitor.run(() -> send(tables -> tables.beacons.remove(id)))
                        .thenAccept(old -> {});
            }
        };
    }

    @Override
    public CompletableFuture<List<OutboxEntry>> readOutbox(OutboxEntry.Id after, int limit) {
        return scan(tables -> tables.readOutbox(after, limit));
    }

    @Override
    public CompletableFuture<Boolean> trim(Duration logKeptFor, TimeRange now) {
        return scan(tables -> {
            long earliest = now.including(database.clockMicros()).earliestMicros();
            return tables.trim(earliest, earliest - TimeUnit.MICROSECONDS.convert(logKeptFor));
        });
    }

    @Override
    public CompletableFuture<Purged> purge(int shard, ScanCursor after, long upToVersion) {
        return purge(shard, after, upToVersion, false);
    }

    CompletableFuture<Purged> purge(int shard, ScanCursor after, long upToVersion, boolean markers) {
        return scan(tables -> {
            if (tables.rowOf(shard).moveState().state() != MoveState.State.SERVING) {
                throw ShardMovedException.notServed(name(), shard);
            }

            List<KeyedRow> window = tables.walk(ScanFilter.Source.TOMBSTONES, shard, after)
                    .limit(windowRows())
                    .toList();
            List<KeyedRow> old = window.stream()
                    .filter(tombstone -> tombstone.row().version() <= upToVersion)
                    .filter(tombstone -> (tombstone.key().type() == SystemTypes.ERASED) == markers)
                    .toList();
            old.forEach(tombstone -> tables.tombstones.remove(tombstone.key()));
            return new Purged(
                    old.size(),
                    window.size() < windowRows()
                            ? null
                            : ScanCursor.after(window.get(window.size() - 1).key()));
        });
    }

    @Override
    public CompletableFuture<Optional<Schema>> schemaUnlessAt(int version) {
        return monitor.run(() ->
                query(tables -> Optional.of(tables.schema).filter(schema -> schema.version() != version)));
    }

    @Override
    public CompletableFuture<Boolean> replaceSchema(int version, Schema next) {
        return scan(tables -> {
            tables.schema = tables.schema.version() == version ? next : tables.schema;
            return ByteWriter.encode(tables.schema::write).equals(ByteWriter.encode(next::write));
        });
    }

    @Override
    public Inspector inspector() {
        return new SimInspector(this);
    }

    @Override
    public ShardCopier copier() {
        return new SimShardCopier(this);
    }

    @Override
    public void close() {}

    SimDatabase database() {
        return database;
    }

    /** Far fewer than a real store scans, so that small tables take several steps too. */
    int windowRows() {
        return 24;
    }

    <T> CompletableFuture<T> scan(Function<SimTables, T> work) {
        return upkeep.run(() -> query(work));
    }

    private <T> CompletableFuture<T> locking(Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
        known.keySet().removeAll(shards);
        var exchange = new Exchange<T>();
        exchange.timeOutUnlessBy(Long.MAX_VALUE);
        exchange.toServer(() -> database.lock(shards, skipLocked, locks -> {
            SimTransaction transaction = locks.open();
            scheduler.after(SimDatabase.SILENCE_MS_MAX, locks::expire);
            // The sockets of a process that was killed are closed, which rolls it back.
            exchange.toClient(() -> decide(exchange, locks, transaction, body), locks::release);
        }));
        return exchange.outcome;
    }

    /** The body reads the tables as they are now. Its writes hold no lock on their way, so later commits may overtake them. */
    private <T> CompletableFuture<T> optimistically(Set<Integer> shards, Function<Transaction, T> body) {
        var transaction = new SimTransaction(
                database.tables(),
                database.clockMicros(),
                shards.stream().map(known::remove).toList());
        T result;
        try {
            result = body.apply(transaction);
        } catch (TaoException failure) {
            return failure.code().retryable() ? CompletableFuture.failedFuture(failure) : locking(shards, false, body);
        } catch (RuntimeException inconsistent) {
            return locking(shards, false, body);
        }
        var exchange = new Exchange<Optional<T>>();
        exchange.ifLost = ErrorCode.OUTCOME_UNKNOWN;
        exchange.timeOutUnlessBy(Long.MAX_VALUE);
        long closesAt = scheduler.now() + SimDatabase.SILENCE_MS_MAX * Scheduler.MS;
        Runnable send = () -> exchange.toServer(() -> {
            if (scheduler.now() < closesAt) {
                database.lock(shards, false, locks -> compareAndCommit(exchange, locks, transaction, result));
            } else {
                exchange.toClient(exchange::lose);
            }
        });
        if (database.doubtOneIn() > 0 && random.nextInt(database.doubtOneIn()) == 0) {
            exchange.lose();
            if (random.nextInt(4) > 0) {
                scheduler.at(scheduler.now() + random.nextLong(Scheduler.MS << random.nextInt(11)), send);
            }
        } else {
            send.run();
        }
        return exchange.outcome.thenCompose(committed ->
                committed.map(CompletableFuture::completedFuture).orElseGet(() -> locking(shards, false, body)));
    }

    private <T> void compareAndCommit(
            Exchange<Optional<T>> exchange, SimDatabase.Locks locks, SimTransaction transaction, T result) {
        if (!locks.open().shards().equals(transaction.shards())) {
            locks.release();
            exchange.toClient(() -> exchange.outcome.complete(Optional.empty()));
            return;
        }
        try {
            transaction.written.forEach(database.tables()::checkKeys);
            database.checkAccepted(transaction);
        } catch (TaoException refusal) {
            locks.release();
            exchange.toClient(() -> exchange.outcome.completeExceptionally(refusal));
            return;
        }
        database.lateCommits += exchange.outcome.isDone() ? 1 : 0;
        locks.commitInTurn(
                transaction, () -> exchange.toClient(() -> onCommitted(exchange, transaction, Optional.of(result))));
    }

    private <T> void onCommitted(Exchange<T> exchange, SimTransaction transaction, T result) {
        if (exchange.outcome.isDone()) {
            return;
        }
        if (knownIncarnation != exchange.incarnation) {
            known.clear();
            knownIncarnation = exchange.incarnation;
        }
        // A move's steps change the rows by edits, and need no shortcut.
        if (transaction.edits.isEmpty()) {
            Map<Integer, ShardRow> after = new HashMap<>(transaction.shards());
            transaction.written.forEach(mutations -> mutations
                    .shards()
                    .forEach(row ->
                            after.computeIfPresent(row.shard(), (shard, before) -> row.with(before.moveState()))));
            after.values().removeIf(row -> row.moveState().state() != MoveState.State.SERVING);
            known.putAll(after);
        }
        exchange.outcome.complete(result);
    }

    private <T> void decide(
            Exchange<T> exchange, SimDatabase.Locks locks, SimTransaction transaction, Function<Transaction, T> body) {
        boolean statementFails = database.doubtOneIn() > 0 && random.nextInt(2 * database.doubtOneIn()) == 0;
        if (!locks.areHeld() || exchange.outcome.isDone() || statementFails) {
            exchange.lose();
            locks.release();
            return;
        }
        T result;
        try {
            result = body.apply(transaction);
            database.checkAccepted(transaction);
        } catch (RuntimeException e) {
            if (!(e instanceof TaoException)) {
                database.bugs.add(e);
            }
            locks.release();
            exchange.outcome.completeExceptionally(e);
            return;
        }
        exchange.ifLost = ErrorCode.OUTCOME_UNKNOWN;
        if (database.doubtOneIn() > 0 && random.nextInt(database.doubtOneIn()) == 0) {
            exchange.lose();
            boolean lands = random.nextInt(4) > 0;
            scheduler.at(scheduler.now() + random.nextLong(Scheduler.MS << random.nextInt(11)), () -> {
                if (lands && locks.areHeld()) {
                    database.lateCommits++;
                    locks.commit(transaction);
                }
                locks.release();
            });
            return;
        }
        exchange.toServer(() -> {
            if (locks.areHeld()) {
                locks.commitInTurn(
                        transaction, () -> exchange.toClient(() -> onCommitted(exchange, transaction, result)));
            } else {
                exchange.toClient(exchange::lose);
            }
        });
    }

    private CompletableFuture<Void> change(SerialQueue executor, Consumer<SimTables> statement) {
        return executor.run(() -> query(tables -> {
            statement.accept(tables);
            return null;
        }));
    }

    <T> CompletableFuture<T> query(Function<SimTables, T> work) {
        return suspension == null ? send(work) : CompletableFuture.failedFuture(TaoException.unavailable(suspension));
    }

    private <T> CompletableFuture<T> send(Function<SimTables, T> work) {
        database.queries++;
        var exchange = new Exchange<T>();
        exchange.toServer(() -> {
            try {
                T result = work.apply(database.tables());
                exchange.toClient(() -> exchange.outcome.complete(result));
            } catch (TaoException refusal) {
                exchange.toClient(() -> exchange.outcome.completeExceptionally(refusal));
            }
        });
        return exchange.outcome;
    }
}
