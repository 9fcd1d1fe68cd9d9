package dev.tao.node.leader;

import dev.tao.node.cache.GraphCache;
import dev.tao.node.commit.CommitResult;
import dev.tao.node.commit.GroupCommit;
import dev.tao.node.commit.LockedRows;
import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.leader.WriteQueue.Queued;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.DatabaseHealth;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.OutboxEntry;
import dev.tao.sql.StatementFailure;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Group commit for one database. One transaction is in flight at a time, and whatever was queued meanwhile goes in the
 * next, so a batch grows with the load. Left at that, writers would split into two groups that take turns. So the next commit
 * waits until it has as many writes as were outstanding at the end of the last, for up to half the time that one took.
 * A lone writer never waits.
 *
 * <p>A commit's outcome can be unknown. Say that the connection breaks just after {@code COMMIT} was sent. The writers
 * are told so, and the cache stays at position P. The next commit waits for the same row locks, so the first has ended
 * by then. If the shard is still at P, the first was lost and this one proceeds. If it is past P, this one writes
 * nothing there, the cache replays the log, and the batch is tried again.
 */
final class Committer {
    private final Store store;
    private final Databases databases;
    private final ClusterHolder cluster;
    private final Loop loop;
    private final Timings timings;
    private final LedShards ledShards;
    private final GraphCache cache;
    private final CommitPlanner planner;
    private final CommitPublisher publisher;
    private final DatabaseHealth health;
    private final CommitHealth commits;
    private final WriteQueue queue;
    private final FailedBatchHandler failed;
    private final ParkedWrites parked;
    private final List<OutboxEntry.Id> delivered = new ArrayList<>();
    private IntConsumer onCommit = writes -> {};
    private long lastCommitNanos;
    private boolean committing;

    /** How many writes the next commit waits for, and the number of the wait, so that an old timer ends no later one. */
    private int awaitedWrites;

    private long waits;

    Committer(
            Store store,
            Databases databases,
            Loop loop,
            Timings timings,
            LedShards ledShards,
            GraphCache cache,
            CommitPlanner planner,
            CommitPublisher publisher,
            DatabaseHealth health) {
        this.store = store;
        this.databases = databases;
        this.loop = loop;
        this.timings = timings;
        this.ledShards = ledShards;
        this.cache = cache;
        this.planner = planner;
        this.publisher = publisher;
        this.health = health;
        this.cluster = databases.cluster();
        this.queue = new WriteQueue(timings, loop.nanoTime());
        this.parked = new ParkedWrites(queue::addFirst);
        this.commits = new CommitHealth(store.name(), health, loop, timings);
        this.failed = new FailedBatchHandler(store.name(), cluster, loop, timings);
    }

    void submit(ParsedWrite write, Callback<WriteResult> callback) {
        QueuePolicy policy = QueuePolicy.of(write.change());
        TaoException outage = health.failure();
        if (outage != null && policy.failsDuringOutage()) {
            callback.fail(outage);
            return;
        }
        long now = loop.nanoTime();
        if (!queue.hasRoomFor(policy, now)) {
            callback.fail(new TaoException(
                    ErrorCode.OVERLOADED, queue.size() + " writes are already waiting for " + store.name()));
            return;
        }
        queue.add(new Queued(write, policy, ledShards.epochOf(write.shard()), now, callback));
        scheduleCommit();
    }

    /**
     * Called a few times a second. After a failure it submits empty writes, so that a recovery is noticed without
     * traffic.
     */
    void tick() {
        commits.check();
        parked.wakeIf(write ->
                !Objects.equals(write.epoch(), ledShards.epochOf(write.parsed().shard())));
        parked.failIf(write -> loop.nanoTime() - write.sinceNanos() > timings.nanos(Timing.WRITE_QUEUE_WAIT));
        if ((commits.needsProbe() || !failed.locks().isEmpty())
                && isIdle()
                && loop.nanoTime() - lastCommitNanos > timings.nanos(Timing.COMMIT_PROBE)) {
            databases
                    .shardsOf(store)
                    .filter(ledShards::leads)
                    .findFirst()
                    .ifPresentOrElse(
                            shard -> submit(
                                    new ParsedWrite(
                                            new WriteRequest(null, new Write.Gate(shard, Gates.NONE)),
                                            cluster.current()),
                                    Callback.ignoring()),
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
        return !committing && !hasWrites();
    }

    DatabaseHealth health() {
        return health;
    }

    /**
     * Removes an outbox row with the next commit. If its shard is no longer led here, there may never be one, so the row
     * is left to the shard's leader, which delivers it again.
     */
    void onDelivered(OutboxEntry.Id outboxEntry) {
        if (ledShards.leadsIn(store, outboxEntry.shard())) {
            delivered.add(outboxEntry);
        } else {
            publisher.onRemovalEnded(List.of(outboxEntry));
        }
    }

    /** Commits the removals that wait. A stand-in gets no {@link #tick} in a database where it is not needed. */
    void flushRemovals() {
        scheduleCommit();
    }

    /** Starts a commit if there is work. It runs after the tasks already on the loop, so that their writes join it. */
    private void scheduleCommit() {
        if (!committing && queue.size() >= awaitedWrites && (hasWrites() || !delivered.isEmpty())) {
            committing = true;
            loop.execute(this::commit);
        }
    }

    private boolean hasWrites() {
        return !queue.isEmpty() || !failed.isEmpty();
    }

    private void awaitWriters(int writes) {
        long wait = ++waits;
        awaitedWrites = writes > 1 ? Math.min(writes, WriteQueue.BATCH_WRITES_MAX) : 0;
        if (awaitedWrites > queue.size()) {
            long halfCommitMs = TimeUnit.NANOSECONDS.toMillis(loop.nanoTime() - lastCommitNanos) / 2;
            loop.schedule(Math.max(1, Math.min(halfCommitMs, timings.ms(Timing.COMMIT_DELAY_MAX))), () -> {
                if (wait == waits && awaitedWrites > 0) {
                    awaitedWrites = 0;
                    scheduleCommit();
                }
            });
        }
    }

    private void commit() {
        awaitedWrites = 0;
        boolean cautious = !failed.isEmpty() || !failed.locks().isEmpty();
        // One schema for the whole batch, whatever the process adopts meanwhile.
        Cluster snapshot = cluster.current();
        List<Queued> batch = takeBatch(snapshot);
        List<OutboxEntry.Id> removals = List.copyOf(delivered);
        delivered.clear();
        if (batch.isEmpty() && removals.isEmpty()) {
            resume();
            return;
        }
        GroupCommit plan = planner.plan(snapshot, batch, removals, cautious ? failed.locks() : null);
        lastCommitNanos = loop.nanoTime();
        commits.onBegun();
        loop.when(
                cautious
                        ? store.transact(plan.expected().keySet(), true, plan)
                        : store.transactOptimistically(plan.expected().keySet(), plan),
                result -> {
                    onEnded(removals);
                    onCommitted(batch, plan, result);
                },
                failure -> {
                    onEnded(removals);
                    onFailed(batch, cautious, failure);
                });
    }

    private List<Queued> takeBatch(Cluster snapshot) {
        List<Queued> batch = withoutExpired(
                failed.isEmpty() ? failed.withoutSuspects(queue.takeBatch(loop.nanoTime())) : failed.take());
        List<Queued> fitting = new ArrayList<>(batch.size());
        batch.forEach(write -> addIfItFits(write, snapshot, fitting));
        parked.holdBack(fitting);
        return fitting;
    }

    /**
     * Fails the writes whose shard has changed epoch or database since they arrived, and those that have waited too
     * long.
     */
    private List<Queued> withoutExpired(List<Queued> taken) {
        List<Queued> batch = new ArrayList<>(taken.size());
        long now = loop.nanoTime();
        for (Queued write : taken) {
            int shard = write.parsed().shard();
            if (write.epoch() == null
                    || !write.epoch().equals(ledShards.epochOf(shard))
                    || !ledShards.leadsIn(store, shard)) {
                write.callback().fail(TaoException.unavailable("shard " + shard + " is between leaders"));
            } else if (now - write.sinceNanos() > timings.nanos(Timing.WRITE_QUEUE_WAIT)) {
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
    private static void addIfItFits(Queued write, Cluster cluster, List<Queued> batch) {
        try {
            Queued current = write.under(cluster);
            if (!cluster.schema().isFullyKnown()) {
                current.parsed().writeSet().types().forEach(cluster.schema()::requireSupported);
            }
            batch.add(current);
        } catch (TaoException refusal) {
            write.callback().fail(refusal);
        }
    }

    private void onEnded(List<OutboxEntry.Id> removals) {
        commits.onEnded();
        publisher.onRemovalEnded(removals);
    }

    private void onCommitted(List<Queued> batch, GroupCommit plan, CommitResult result) {
        publisher.apply(result, plan.expected());
        failed.onCommitted(result.locks());
        failed.clearSuspects(batch, result);
        if (!result.log().isEmpty()) {
            commits.onWritten();
        }
        parked.onCommitted(batch, result);
        int decided = publisher.reply(batch, result, queue::addFirst, onCommit);
        if (!result.diverged().isEmpty()) {
            Callbacks.all(result.diverged(), cache::catchUp, Callback.always(this::resume));
        } else if (result.schemaIsOld()) {
            readSchemaThenResume();
        } else if (decided == 0 && batch.size() > result.parked().size()) {
            // Only allocations that wait for the clock are left.
            loop.schedule(1, this::resume);
        } else {
            awaitWriters(failed.isEmpty() ? decided + queue.size() : 0);
            resume();
        }
    }

    private void onFailed(List<Queued> batch, boolean cautious, TaoException failure) {
        // A commit in doubt may have ended any intent.
        parked.wakeIf(write -> true);
        // A lock wait has delayed every write, so it is reported even if the next attempt avoids the lock.
        if (failed.onFailure(batch, cautious, failure)
                || StatementFailure.kindOf(failure) == StatementFailure.Kind.LOCK_WAIT) {
            commits.onFailed(failure);
        }
        resume();
    }

    /** Each database has a copy of the schema, so its writes do not depend on the catalog. */
    private void readSchemaThenResume() {
        loop.when(
                store.schemaUnlessAt(cluster.schema().version()),
                newer -> {
                    newer.ifPresent(cluster::adopt);
                    loop.schedule(1, this::resume);
                },
                failure -> loop.schedule(timings.ms(Timing.SCHEMA_RETRY), this::resume));
    }

    private void resume() {
        committing = false;
        if (hasWrites()) {
            scheduleCommit();
        }
    }
}
