package dev.tao.sql.jdbc;

import dev.tao.protocol.Ids;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.LogPage;
import dev.tao.schema.Schema;
import dev.tao.sql.Beacons;
import dev.tao.sql.Freight;
import dev.tao.sql.Inspector;
import dev.tao.sql.Node;
import dev.tao.sql.Parcel;
import dev.tao.sql.PoolLoad;
import dev.tao.sql.Store;
import dev.tao.sql.Survey;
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

/** One database. It only picks the lane for each call; the statements are in the classes that it names. */
final class JdbcStore implements Store {
    private static final int READERS = 8;
    private static final long REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final String name;
    private final int shardCount;
    private final boolean mayBeDemoted;

    private final Lane readers;
    private final Lane writer;
    private final Lane monitor;
    private final Lane upkeep;
    private final List<Lane> lanes;
    private final Trim trim = new Trim();
    private final boolean embedded;
    /** A node leaves by the lane of its heartbeats, so that none still queued brings it back. */
    private final Map<Long, Lane> laneByNode = new ConcurrentHashMap<>();

    private volatile long renewedNanos = System.nanoTime() - REDIAL_NANOS;

    JdbcStore(Members members, int number, int shardCount, boolean replica) {
        // Only a server can be down at the start.
        this.embedded =
                members.known(number).flatMap(known -> known.url().file()).isPresent();
        this.mayBeDemoted = !replica && !embedded;
        this.name = (replica ? "the replica of " : "") + Identity.name(number);
        this.shardCount = shardCount;
        Supplier<Members.Member> member = () -> members.require(number);
        this.readers = new Lane(name, member, Session.READER, READERS, this::renewConnections);
        this.writer = new Lane(name, member, Session.WRITER, 1, this::renewConnections);
        this.monitor = new Lane(name, member, Session.MONITOR, 1, this::renewConnections);
        this.upkeep = new Lane(name, member, Session.UPKEEP, 1, this::renewConnections);
        this.lanes = List.of(readers, writer, monitor, upkeep);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public CompletableFuture<Snapshot> read(Read read) {
        return readers.run(sql -> Reads.answer(sql, Ids.shardOf(read.key().id(), shardCount), read));
    }

    @Override
    public CompletableFuture<LogPage> readLog(int shard, long afterStamp, int entriesMax) {
        return onPrimary(
                readers,
                sql -> trusts(() -> ServerSettings.isWritable(sql))
                        ? Optional.of(Scans.log(sql, shard, afterStamp, entriesMax))
                        : Optional.empty(),
                sql -> Scans.log(sql, shard, afterStamp, entriesMax));
    }

    @Override
    public <T> CompletableFuture<T> transact(Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body) {
        Set<Integer> toLock = Set.copyOf(shards);
        return writer.run(sql -> JdbcTransaction.run(sql, shardCount, toLock, skipLocked, body));
    }

    @Override
    public CompletableFuture<List<Node>> nodes() {
        return monitor.run(NodeRows::alive);
    }

    @Override
    public CompletableFuture<Survey> survey() {
        return onPrimary(
                monitor,
                sql -> Optional.of(new Surveying(sql))
                        .filter(look -> trusts(look::isWritable))
                        .map(Surveying::survey),
                sql -> new Surveying(sql).survey());
    }

    @Override
    public CompletableFuture<Void> heartbeat(Node node) {
        Lane lane = node.role().commits() ? writer : forWrites(monitor);
        laneByNode.put(node.id(), lane);
        return change(lane, sql -> NodeRows.beat(sql, node));
    }

    @Override
    public CompletableFuture<Void> leave(long nodeId) {
        Lane lane = laneByNode.remove(nodeId);
        return change(lane == null ? writer : lane, sql -> NodeRows.remove(sql, nodeId));
    }

    @Override
    public CompletableFuture<Void> evict(long nodeId, Duration silence) {
        return change(forWrites(monitor), sql -> NodeRows.removeIfSilent(sql, nodeId, silence));
    }

    @Override
    public CompletableFuture<List<String>> badSettings() {
        return monitor.run(sql -> ServerSettings.problems(sql).stream()
                .map(problem -> name + " " + problem)
                .toList());
    }

    @Override
    public void suspend(@Nullable String reason) {
        lanes.forEach(lane -> lane.suspend(reason));
    }

    @Override
    public Beacons beacons() {
        return new JdbcBeacons(monitor, forWrites(monitor));
    }

    @Override
    public CompletableFuture<List<Parcel>> readOutbox(Parcel.Id after, int limit) {
        return upkeep.run(sql -> Scans.outbox(sql, after, limit));
    }

    @Override
    public CompletableFuture<Boolean> trim(Duration logKeptFor, TimeRange now) {
        return forWrites(upkeep).run(sql -> trim.step(sql, logKeptFor, now));
    }

    @Override
    public CompletableFuture<Purged> purge(int shard, Key after, long upToVersion) {
        return forWrites(upkeep).run(sql -> Sifting.purge(sql, shard, after, upToVersion));
    }

    @Override
    public CompletableFuture<Optional<Schema>> schemaUnlessAt(int version) {
        return monitor.run(sql -> Catalog.schemaUnlessAt(sql, version));
    }

    @Override
    public CompletableFuture<Boolean> replaceSchema(int version, Schema next) {
        return forWrites(upkeep).run(sql -> Catalog.replaceSchema(sql, version, next));
    }

    @Override
    public List<PoolLoad> pools() {
        return lanes.stream().map(Lane::load).toList();
    }

    @Override
    public Inspector inspector() {
        return new JdbcInspector(upkeep, readers, forWrites(upkeep), shardCount);
    }

    @Override
    public Freight freight() {
        return new JdbcFreight(readers, writer, shardCount);
    }

    @Override
    public void close() {
        lanes.forEach(Lane::stop);
        lanes.forEach(Lane::close);
    }

    /** On SQLite all writes take turns on the writer's lane; waiting for the file's lock instead could starve them. */
    private Lane forWrites(Lane usual) {
        return embedded ? writer : usual;
    }

    /** For the reads that say how fresh a cache is. If the server is not trusted, the work is done on a new connection. */
    private static <T> CompletableFuture<T> onPrimary(
            Lane lane, Function<Sql, Optional<T>> ifTrusted, Function<Sql, T> anew) {
        return lane.run(ifTrusted)
                .thenCompose(
                        result -> result.map(CompletableFuture::completedFuture).orElseGet(() -> lane.run(anew)));
    }

    /**
     * A node that writes nothing here would never learn that its connections lead to a demoted primary, so a read-only
     * server is believed only just after the address was dialled anew.
     */
    private boolean trusts(BooleanSupplier isWritable) {
        if (!mayBeDemoted || System.nanoTime() - renewedNanos < REDIAL_NANOS || isWritable.getAsBoolean()) {
            return true;
        }
        renewConnections();
        return false;
    }

    private static CompletableFuture<Void> change(Lane lane, Consumer<Sql> statement) {
        return lane.perform(sql -> {
            statement.accept(sql);
            sql.commitUnlessAutomatic();
        });
    }

    /** Readers cannot tell that their server was demoted, so they follow whichever lane finds out. */
    private void renewConnections() {
        lanes.forEach(Lane::renewConnections);
        renewedNanos = System.nanoTime();
    }
}
