package dev.tao.node.leader;

import static java.util.Objects.requireNonNull;

import dev.tao.node.cache.CachedList;
import dev.tao.node.commit.CommitResult;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.LockedRows;
import dev.tao.node.commit.WriteDecision;
import dev.tao.node.commit.WriteSet;
import dev.tao.node.leader.WriteQueue.Queued;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.Position;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.StatementFailure;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Group commit for one database. One transaction is in flight at a time, and whatever queued meanwhile goes in the
 * next, so there is no timer and a batch grows with the load.
 */
final class Committer {
    private static final long QUEUE_WAIT_NANOS_MAX = TimeUnit.SECONDS.toNanos(5);
    private static final long PROBE_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long SCHEMA_RETRY_MS = 20;

    private final Store store;
    private final LeaderParts parts;
    private final OutboxRelay inverses;
    private final DatabaseHealth health;
    private final CommitHealth commits;
    private final WriteQueue queue;
    private final FailedBatchHandler failed;
    private final List<OutboxEntry.Id> delivered = new ArrayList<>();
    private IntConsumer onCommit = writes -> {};
    private long lastCommitNanos;
    private boolean busy;

    Committer(Store store, LeaderParts parts, OutboxRelay inverses, DatabaseHealth health) {
        this.health = health;
        this.store = store;
        this.parts = parts;
        this.inverses = inverses;
        this.queue = new WriteQueue(parts.loop().nanoTime());
        this.commits = new CommitHealth(store.name(), health, parts.loop());
        this.failed = new FailedBatchHandler(store.name(), parts.cluster(), parts.loop());
    }

    void submit(WriteRequest call, Callback<WriteResult> callback) {
        Write write = call.change();
        TaoException outage = health.failure();
        // The outbox keeps an inverse, and a new object may go to another database, so neither waits for this one.
        if (outage != null && (write instanceof Write.Deliver || write instanceof Write.Allocate)) {
            callback.fail(outage);
            return;
        }
        long now = parts.loop().nanoTime();
        if (!queue.hasRoomFor(write, now)) {
            callback.fail(new TaoException(
                    ErrorCode.OVERLOADED, queue.size() + " writes are already waiting for " + store.name()));
            return;
        }
        queue.add(
                new Queued(call, parts.leadership().epochOf(parts.cluster().shardOf(write.routedBy())), now, callback));
        scheduleCommit();
    }

    /**
     * Called a few times a second. After a failure it submits empty writes, so that a recovery is noticed without
     * traffic.
     */
    void tick() {
        commits.check();
        if ((commits.needsProbe() || !failed.locks().isEmpty())
                && isIdle()
                && parts.loop().nanoTime() - lastCommitNanos > PROBE_PAUSE_NANOS) {
            parts.databases()
                    .shardsOf(store)
                    .filter(parts.leadership()::leads)
                    .findFirst()
                    .ifPresentOrElse(
                            shard -> submit(
                                    new WriteRequest(null, new Write.Gate(shard, Gates.NONE)),
                                    Callback.of(result -> {}, failure -> {})),
                            this::clearFailures);
        }
        scheduleCommit();
    }

    /** Clears the failure state once no shard of this database is led here, since another leader then reports on it. */
    private void clearFailures() {
        commits.onWritten();
        failed.onCommitted(LockedRows.NONE);
    }

    void onRefusedTakeover(TaoException failure) {
        commits.onFailed(failure);
    }

    Stream<NodeProblem> problems() {
        return Stream.concat(commits.problem().stream(), failed.problem().stream());
    }

    void reportTo(IntConsumer listener) {
        onCommit = listener;
    }

    boolean isIdle() {
        return !busy && !hasWrites();
    }

    DatabaseHealth health() {
        return health;
    }

    /** Removes an outbox row with the next commit. */
    void onDelivered(OutboxEntry.Id outboxEntry) {
        delivered.add(outboxEntry);
    }

    /** Starts a commit if there is work. It runs after the tasks already on the loop, so that their writes join it. */
    private void scheduleCommit() {
        if (!busy && (hasWrites() || !delivered.isEmpty())) {
            busy = true;
            parts.loop().execute(this::commit);
        }
    }

    private boolean hasWrites() {
        return !queue.isEmpty() || !failed.isEmpty();
    }

    private void commit() {
        boolean cautious = !failed.isEmpty() || !failed.locks().isEmpty();
        // One schema for the whole batch, whatever the process adopts meanwhile.
        Cluster cluster = parts.cluster().current();
        List<Queued> batch = withoutExpired(
                failed.isEmpty()
                        ? failed.withoutSuspects(queue.takeBatch(parts.loop().nanoTime()))
                        : failed.take());
        if (!cluster.schema().isFullyKnown()) {
            batch.removeIf(write -> refuseIfUnsupported(write, cluster));
        }
        List<OutboxEntry.Id> removals = List.copyOf(delivered);
        delivered.clear();
        if (batch.isEmpty() && removals.isEmpty()) {
            resume();
            return;
        }
        Map<Integer, Position> expected = new HashMap<>();
        Map<ListKey, CachedList> held = new HashMap<>();
        for (Queued write : batch) {
            expect(cluster.shardOf(write.call().change().routedBy()), expected);
            WriteSet set = WriteSet.of(write.call().change(), cluster);
            set.rows().forEach(row -> expect(row, expected, held));
            set.inverses().forEach(inverse -> expect(inverse, expected, held));
        }
        failed.locks().shards().forEach(shard -> expect(shard, expected));
        var body = new GroupCommit(
                cluster,
                parts.self().id(),
                expected,
                held,
                batch.stream().map(Queued::call).toList(),
                removals,
                parts.random().nextLong(),
                parts.clockOf(store).forCommit(),
                cautious ? failed.locks() : null);
        lastCommitNanos = parts.loop().nanoTime();
        commits.onBegun();
        // After an unknown outcome nothing special is needed: the next commit waits for the same locks, and its
        // fence then shows whether this one landed.
        parts.loop()
                .when(
                        store.transact(expected.keySet(), cautious, body),
                        committed -> {
                            commits.onEnded();
                            removals.forEach(inverses::forget);
                            committed
                                    .countsRead()
                                    .forEach((list, count) -> parts.cache()
                                            .learnCount(
                                                    list,
                                                    count,
                                                    requireNonNull(expected.get(
                                                            parts.cluster().shardOf(list.id())))));
                            onCommitted(batch, committed);
                        },
                        failure -> {
                            removals.forEach(inverses::forget);
                            commits.onEnded();
                            // A lock wait has delayed every write, so it is reported even if the next attempt avoids
                            // the lock.
                            if (failed.onFailure(batch, cautious, failure)
                                    || StatementFailure.kindOf(failure) == StatementFailure.Kind.LOCK_WAIT) {
                                commits.onFailed(failure);
                            }
                            resume();
                        });
    }

    /**
     * Fails the writes whose shard has changed epoch or database since they arrived, and those that have waited too
     * long.
     */
    private List<Queued> withoutExpired(List<Queued> taken) {
        List<Queued> batch = new ArrayList<>(taken.size());
        long now = parts.loop().nanoTime();
        for (Queued write : taken) {
            int shard = parts.cluster().shardOf(write.call().change().routedBy());
            if (write.epoch() == null
                    || !write.epoch().equals(parts.leadership().epochOf(shard))
                    || !parts.databases().storeOf(shard).equals(store)) {
                write.callback().fail(TaoException.unavailable("shard " + shard + " is between leaders"));
            } else if (now - write.sinceNanos() > QUEUE_WAIT_NANOS_MAX) {
                write.callback()
                        .fail(TaoException.unavailable(
                                "the write waited too long for shard " + shard + " on " + store.name()));
            } else {
                batch.add(write);
            }
        }
        return batch;
    }

    /** This is checked for each commit, because a write may have been validated under an older schema. */
    private static boolean refuseIfUnsupported(Queued write, Cluster cluster) {
        try {
            WriteSet.of(write.call().change(), cluster).types().forEach(cluster.schema()::requireSupported);
            return false;
        } catch (TaoException refusal) {
            write.callback().fail(refusal);
            return true;
        }
    }

    /** Adds a row's shard to the transaction, with what the cache has of the row's list. */
    private void expect(Key key, Map<Integer, Position> expected, Map<ListKey, CachedList> held) {
        if (expect(parts.cluster().shardOf(key.id()), expected) && key instanceof EdgeKey edge) {
            held.computeIfAbsent(edge.list(), parts.cache()::list);
        }
    }

    /** Adds a shard to the transaction if it is led here and is in this database, and returns whether it is. */
    private boolean expect(int shard, Map<Integer, Position> expected) {
        boolean here = parts.leadership().leads(shard)
                && parts.databases().storeOf(shard).equals(store);
        if (here) {
            expected.put(shard, requireNonNull(parts.cache().position(shard)));
        }
        return here;
    }

    private void onCommitted(List<Queued> batch, CommitResult committed) {
        // Log entries are pushed before replies, so a follower has applied a write by the time it gets the reply.
        committed.log().forEach(parts.cache()::offer);
        committed.lost().forEach(parts.leadership()::resign);
        failed.onCommitted(committed.locks());
        if (!committed.log().isEmpty()) {
            commits.onWritten();
        }
        List<OutboxRelay.Reply> replies = new ArrayList<>();
        for (int i = batch.size() - 1; i >= 0; i--) {
            Queued write = batch.get(i);
            Optional<WriteDecision> decision = committed.decisions().get(i);
            int shard = parts.cluster().shardOf(write.call().change().routedBy());
            if (decision.isPresent() && decision.get().result().outcome() == Outcome.PURGING) {
                write.callback()
                        .fail(
                                TaoException.unavailable(
                                        "imports are refused while tombstones are being purged; import again when tao purge-tombstones has ended"));
            } else if (decision.isPresent()) {
                replies.add(new OutboxRelay.Reply(write.call().change(), decision.get(), write.callback()));
            } else if (committed.unsupported().contains(shard)) {
                write.callback()
                        .fail(TaoException.unavailable(
                                "shard " + shard + " uses features of a newer tao than its leader; upgrade tao"));
            } else {
                committed
                        .locks()
                        .blocking(write.call().change(), parts.cluster().current())
                        .ifPresentOrElse(
                                locked -> write.callback()
                                        .fail(TaoException.unavailable(
                                                locked + " is locked by another session on " + store.name())),
                                () -> queue.addFirst(write));
            }
        }
        Collections.reverse(replies);
        if (!replies.isEmpty()) {
            onCommit.accept(replies.size());
        }
        parts.counters().increment(Stat.COMMITS);
        parts.counters().add(Stat.WRITES, replies.size());
        parts.counters()
                .add(
                        Stat.FENCED,
                        (long) committed.lost().size() + committed.moved().size());
        inverses.deliverThenReply(committed.outboxEntries(), replies);
        if (!committed.moved().isEmpty()) {
            catchUp(committed.moved());
        } else if (committed.schemaIsOld()) {
            // Each database has a copy of the schema, so its writes do not depend on the catalog.
            parts.loop()
                    .when(
                            store.schemaUnlessAt(parts.cluster().schema().version()),
                            newer -> {
                                newer.ifPresent(parts.cluster()::adopt);
                                parts.loop().schedule(1, this::resume);
                            },
                            failure -> parts.loop().schedule(SCHEMA_RETRY_MS, this::resume));
        } else if (replies.isEmpty() && !batch.isEmpty()) {
            // Only allocations that wait for the clock are left.
            parts.loop().schedule(1, this::resume);
        } else {
            resume();
        }
    }

    private void catchUp(Set<Integer> shards) {
        var all = new Countdown<Position>(shards.size(), succeeded -> resume());
        for (int shard : shards) {
            parts.cache().catchUp(shard, all);
        }
    }

    private void resume() {
        busy = false;
        if (hasWrites()) {
            scheduleCommit();
        }
    }
}
