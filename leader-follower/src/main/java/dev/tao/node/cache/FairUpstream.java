package dev.tao.node.cache;

import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.protocol.wire.SubscribeResponse;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.Store;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Caps the reads in flight for each database and for each shard, and lets the shards take turns. So a cold cache
 * cannot flood a database, a hot shard cannot starve its neighbours, and a slow database holds up no other.
 */
public final class FairUpstream implements Upstream {

    /** Two full statements for each database. */
    private static final int IN_FLIGHT_MAX = 2 * Store.READS_TOGETHER_MAX;

    private static final int WAITING_MAX = 16_384;
    /** A shard may have this fraction of its database's reads in flight. */
    private static final int SHARD_SHARE_DIVISOR = 2;

    private record Waiting(Read read, long minStamp, long sinceNanos, Callback<Snapshot> callback) {}

    private static final class DatabaseQueue {
        final Deque<ShardQueue> turns = new ArrayDeque<>();
        int waiting;
        int inFlight;
        boolean draining;
    }

    private static final class ShardQueue {
        final Deque<Waiting> reads = new ArrayDeque<>(0);
        int inFlight;
        boolean awaitsTurn;
    }

    private final Upstream inner;
    private final Databases databases;
    private final Loop loop;
    private final Timings timings;
    private final int inFlightMax;
    private final Map<Store, DatabaseQueue> byDatabase = new HashMap<>();
    private final List<ShardQueue> shards;

    public FairUpstream(Upstream inner, Databases databases, Loop loop, Timings timings) {
        this(inner, databases, loop, timings, IN_FLIGHT_MAX);
    }

    FairUpstream(Upstream inner, Databases databases, Loop loop, Timings timings, int inFlightMax) {
        this.inner = inner;
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        this.inFlightMax = inFlightMax;
        this.shards = Stream.generate(ShardQueue::new)
                .limit(databases.cluster().shardCount())
                .toList();
    }

    @Override
    public void read(Read read, long minStamp, Callback<Snapshot> callback) {
        int shard = databases.cluster().shardOf(read.key().id());
        Store store = databases.storeOf(shard);
        DatabaseQueue database = byDatabase.computeIfAbsent(store, first -> new DatabaseQueue());
        ShardQueue queue = shards.get(shard);
        if (database.waiting >= WAITING_MAX || queue.reads.size() >= WAITING_MAX / SHARD_SHARE_DIVISOR) {
            callback.fail(new TaoException(
                    ErrorCode.OVERLOADED, database.waiting + " misses are already waiting for " + store.name()));
            return;
        }
        database.waiting++;
        queue.reads.add(new Waiting(read, minStamp, loop.nanoTime(), callback));
        advance(database, queue);
    }

    @Override
    public void subscribe(int shard, long afterStamp, Callback<SubscribeResponse> callback) {
        inner.subscribe(shard, afterStamp, callback);
    }

    private void advance(DatabaseQueue database, ShardQueue changed) {
        giveTurn(database, changed);
        // A read can complete synchronously and re-enter this method.
        if (database.draining) {
            return;
        }
        database.draining = true;
        while (database.inFlight < inFlightMax && !database.turns.isEmpty()) {
            ShardQueue queue = database.turns.remove();
            queue.awaitsTurn = false;
            database.waiting--;
            send(database, queue, queue.reads.remove());
            giveTurn(database, queue);
        }
        database.draining = false;
    }

    private void giveTurn(DatabaseQueue database, ShardQueue queue) {
        if (!queue.awaitsTurn && !queue.reads.isEmpty() && queue.inFlight < inFlightMax / SHARD_SHARE_DIVISOR) {
            queue.awaitsTurn = true;
            database.turns.add(queue);
        }
    }

    private void send(DatabaseQueue database, ShardQueue queue, Waiting next) {
        if (loop.nanoTime() - next.sinceNanos() > timings.nanos(Timing.FILL_QUEUE_WAIT)) {
            int shard = databases.cluster().shardOf(next.read().key().id());
            next.callback()
                    .fail(new TaoException(
                            ErrorCode.OVERLOADED,
                            "the read waited too long for "
                                    + databases.storeOf(shard).name()));
            return;
        }
        database.inFlight++;
        queue.inFlight++;
        Runnable finish = () -> {
            database.inFlight--;
            queue.inFlight--;
            advance(database, queue);
        };
        inner.read(
                next.read(),
                next.minStamp(),
                Callback.of(
                        snapshot -> {
                            finish.run();
                            next.callback().succeed(snapshot);
                        },
                        failure -> {
                            finish.run();
                            next.callback().fail(failure);
                        }));
    }
}
