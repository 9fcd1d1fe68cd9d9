package dev.tao.sql;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.shard.LogPage;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One database and the shards that it serves. No method blocks; futures complete on the store's own threads.
 *
 * <p>A future fails with a {@link TaoException} that names the database: {@code overloaded} when the store's queue is
 * full, {@code outcome_unknown} when a commit may still take effect, and otherwise {@code unavailable}, as when the
 * database does not serve the shard. Reads, transactions and background work have separate queues.
 */
public interface Store extends AutoCloseable {
    /** The server closes a writer's connection after this much silence, so a frozen leader loses its locks. */
    int WRITER_SILENCE_SECONDS = 2;

    /** How long a transaction waits for a lock. */
    int LOCK_WAIT_SECONDS = 2;

    int READS_TOGETHER_MAX = 64;

    /** "db1", "db2" and so on, in the order they joined the cluster. "db1" holds the catalog. */
    String name();

    /** Answers a read, with the shard's position from the same snapshot. */
    CompletableFuture<Snapshot> read(Read read);

    /**
     * Answers up to {@link #READS_TOGETHER_MAX} reads in one statement. Each must pass {@link #canReadTogether}. An answer is
     * empty if it is long, or its shard is not served here; {@link #read} then gives it, or says why not.
     */
    CompletableFuture<List<Optional<Snapshot>>> readTogether(List<Read> reads);

    /** Whether a read asks for one object, a count, or the start of a list. */
    static boolean canReadTogether(Read read) {
        return switch (read.kind()) {
            case GET, COUNT -> true;
            case RANGE -> ((Read.Range) read).window().isNewest();
            case GET_ANY, MEMBERS -> false;
        };
    }

    /**
     * Reads the entries past a stamp, oldest first: up to 1,000 and about 2 MiB, but at least one if there is any.
     * {@code Long.MAX_VALUE} asks for the position alone.
     */
    default CompletableFuture<LogPage> readLog(int shard, long afterStamp) {
        return readLog(shard, afterStamp, LogPage.ENTRIES_MAX);
    }

    CompletableFuture<LogPage> readLog(int shard, long afterStamp, int entriesMax);

    /**
     * Locks the shards' rows, runs {@code body} on the store's thread, and commits what it wrote. If the body throws,
     * nothing is written and the future fails with what it threw. Transactions run one at a time, in order.
     *
     * @param skipLocked whether a shard that another session has locked is left out rather than waited for
     */
    <T> CompletableFuture<T> transact(Set<Integer> shards, boolean skipLocked, Function<Transaction, T> body);

    /**
     * Has the effect of {@link #transact}, in fewer round trips while no other process writes these shards. The body gets
     * the shards' rows as this store last left them, and runs with no lock. Its writes are then sent with the commit,
     * behind a compare-and-set of those rows. If that fails nothing is written, and the body runs again under the locks.
     */
    <T> CompletableFuture<T> transactOptimistically(Set<Integer> shards, Function<Transaction, T> body);

    /** Returns the live nodes, at less cost than {@link #readState}. */
    CompletableFuture<List<Node>> nodes();

    /** Reads the shard rows, the heartbeats and the clock in one snapshot. */
    CompletableFuture<DatabaseState> readState();

    /**
     * Records that a node is alive. A leader's heartbeat uses the connection that takes the locks, which the server
     * closes after two seconds of silence, so a leader must send several a second.
     */
    CompletableFuture<Void> heartbeat(Node node);

    /** Removes a node's heartbeat at once, rather than letting it lapse. */
    CompletableFuture<Void> leave(long nodeId);

    /** Removes another node's heartbeat, unless its time is within {@code silence} of the clock, on either side. */
    CompletableFuture<Void> evict(long nodeId, Duration silence);

    /** Returns a sentence for each of the server's settings that can break a guarantee. */
    CompletableFuture<List<String>> badSettings();

    /**
     * Fails every later call as {@code unavailable} with this reason, except those on {@link #beacons}. Null ends the
     * suspension.
     */
    void suspend(@Nullable String reason);

    BeaconStore beacons();

    /** Outbox rows past an id, in order of shard and stamp: up to {@code limit} and about 2 MiB, but at least one if there is any. */
    CompletableFuture<List<OutboxEntry>> readOutbox(OutboxEntry.Id after, int limit);

    /**
     * Takes one small step in deleting log entries older than {@code logKeptFor}, expired request ids and long-dead
     * nodes. A row goes only if it is old both by {@code now} and by the database's own clock. Returns whether there may
     * be more to delete right now.
     */
    CompletableFuture<Boolean> trim(Duration logKeptFor, TimeRange now);

    /** How many tombstones one step deleted, and the key to go on after; null at the shard's end. */
    record Purged(int rows, @Nullable ScanCursor next) {}

    /**
     * Deletes the next of a shard's tombstones up to a version, except the markers of erasures. Start from {@link
     * ScanCursor#START}. It fails while the shard is moving.
     */
    CompletableFuture<Purged> purge(int shard, ScanCursor after, long upToVersion);

    /**
     * Returns this database's schema, unless it has this version. It is never older than any row here, and db1's is the
     * cluster's.
     */
    CompletableFuture<Optional<Schema>> schemaUnlessAt(int version);

    /** Replaces the schema if the stored one has this version. Returns whether {@code next} is now stored. */
    CompletableFuture<Boolean> replaceSchema(int version, Schema next);

    default List<PoolLoad> pools() {
        return List.of();
    }

    Inspector inspector();

    ShardCopier copier();

    @Override
    void close();
}
