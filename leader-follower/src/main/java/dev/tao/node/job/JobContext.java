package dev.tao.node.job;

import dev.tao.node.inspect.UncachedReads;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.sql.DatabaseState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What jobs do to the cluster. Every future completes on the leader's loop. */
public record JobContext(Databases databases, Loop loop, SchemaManager schemas, WriteRouter leaders) {
    /** Few enough that other writers hardly notice a step. */
    static final int STEP_ROWS = 200;

    private static final int STEP_SHARDS = 32;
    private static final int STEP_WRITTEN_SHARDS = 256;

    /** The rows that one step of a walk found, and where the next begins. */
    private static final class Walk {
        final List<KeyedRow> rows = new ArrayList<>();
        int shard;
        ScanCursor after;

        Walk(JobState job) {
            shard = job.shard();
            after = job.after();
        }
    }

    ClusterHolder cluster() {
        return databases.cluster();
    }

    Schema schema() {
        return cluster().schema();
    }

    <T> CompletableFuture<T> onLoop(CompletableFuture<T> future) {
        var result = new CompletableFuture<T>();
        loop.when(future, Callback.completing(result));
        return result;
    }

    /** Writes through the shard's leader, at a stamp past {@code after}. */
    CompletableFuture<WriteResult> write(Write write, long after) {
        var reply = new CompletableFuture<WriteResult>();
        leaders.route(new WriteRequest(null, false, after, write), Callback.completing(reply));
        return reply;
    }

    /** One step in writing to every shard, which moves each one's clock past the job's horizon and cutoff. */
    CompletableFuture<JobState> writeToEveryShard(JobState job, IntFunction<Write> write) {
        int end = Math.min(job.shard() + STEP_WRITTEN_SHARDS, cluster().shardCount());
        return Joins.all(IntStream.range(job.shard(), end)
                        .mapToObj(shard -> write(write.apply(shard), Math.max(job.horizon(), job.cutoff())))
                        .toList())
                .thenApply(done -> end == cluster().shardCount() ? job.nextPhase() : job.at(end, ScanCursor.START, 0));
    }

    /** The phase that raises the gates of every shard. */
    JobPhase raising(Function<JobState, Gates> gates) {
        return job -> writeToEveryShard(job, shard -> new Write.Gate(shard, gates.apply(job)));
    }

    /** It fails while a shard is between two databases. */
    CompletableFuture<List<DatabaseState>> readStates() {
        return onLoop(UncachedReads.readStates(databases));
    }

    /** A stamp that no version written so far exceeds. */
    CompletableFuture<Long> highestStamp() {
        return readStates().thenApply(JobContext::highestStamp);
    }

    static long highestStamp(List<DatabaseState> databaseStates) {
        return databaseStates.stream()
                .flatMap(databaseState -> databaseState.shards().stream())
                .mapToLong(row -> row.position().stamp())
                .max()
                .orElse(0);
    }

    /** The phase that waits until every inverse that was in an outbox when it began has been delivered. */
    CompletableFuture<JobState> drainOutboxes(JobState job) {
        CompletableFuture<Long> awaited =
                job.awaited() == 0 ? highestStamp() : CompletableFuture.completedFuture(job.awaited());
        return awaited.thenCompose(stamp -> onLoop(Joins.all(databases.stores().stream()
                        .map(store -> store.inspector().pendingInverses())
                        .toList()))
                .thenApply(backlogs -> {
                    databases.requireEveryShard(backlogs.stream()
                            .flatMap(backlog -> backlog.shards().stream())
                            .mapToInt(shard -> shard));
                    return backlogs.stream()
                                    .allMatch(backlog -> backlog.inverses() == 0 || backlog.oldestStamp() > stamp)
                            ? job.nextPhase()
                            : job.awaiting(stamp);
                }));
    }

    /**
     * One step of a walk through the shards up to {@code lastShard}, with a write for each row found.
     *
     * @param treat gives nothing for a row to be left alone
     */
    CompletableFuture<JobState> walk(
            JobState job, int lastShard, ScanFilter filter, Function<KeyedRow, Optional<Write>> treat) {
        return walkInSteps(
                job,
                lastShard,
                filter,
                rows -> CompletableFuture.completedFuture(
                        rows.stream().flatMap(row -> treat.apply(row).stream()).toList()));
    }

    /** The same, deciding all the rows of a step together. */
    CompletableFuture<JobState> walkInSteps(
            JobState job,
            int lastShard,
            ScanFilter filter,
            Function<List<KeyedRow>, CompletableFuture<List<Write>>> treat) {
        if (filter.types().isEmpty()) {
            return CompletableFuture.completedFuture(job.nextPhase());
        }
        var walk = new Walk(job);
        return Joins.repeat(() -> onLoop(
                                databases.storeOf(walk.shard).inspector().scan(walk.shard, filter, walk.after))
                        .thenApply(found -> {
                            ScanCursor next = found.next();
                            walk.rows.addAll(found.rows());
                            walk.shard += next == null ? 1 : 0;
                            walk.after = next == null ? ScanCursor.START : next;
                            return next == null
                                    && walk.shard <= lastShard
                                    && walk.shard - job.shard() < STEP_SHARDS
                                    && walk.rows.size() < filter.limit();
                        }))
                .thenCompose(read -> treat.apply(walk.rows))
                .thenCompose(writes ->
                        Joins.all(writes.stream().map(write -> write(write, 0)).toList()))
                .thenApply(results -> {
                    JobState next = job.at(
                            walk.shard,
                            walk.after,
                            results.stream()
                                    .filter(result -> result.outcome() != Outcome.CONDITION_FAILED)
                                    .count());
                    return walk.shard > lastShard ? next.nextPhase() : next;
                });
    }
}
