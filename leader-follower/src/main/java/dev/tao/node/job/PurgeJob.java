package dev.tao.node.job;

import static java.util.Objects.requireNonNull;

import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Joins;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.ScanCursor;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;

/**
 * Deletes the tombstones that there were when it began. While only one half's tombstone is gone, an import could revive
 * that half alone, so every shard refuses imports from before the first is deleted until after the last. The markers of
 * erasures are left to {@link MarkerExpiry}.
 */
record PurgeJob(JobContext bench) {
    private static final int STEP_SHARDS = 32;

    List<JobPhase> phases() {
        return List.of(
                this::awaitImports,
                bench.raising(job -> Gates.purge(job.horizon(), 0, 0)),
                bench::drainOutboxes,
                bench::drainOutboxes,
                // Until now an old half could be sent anew, by a retry or an import, and a copy of it may still arrive.
                job -> bench.highestStamp()
                        .thenApply(stamp -> job.cuttingOff(stamp).nextPhase()),
                // Once every clock is past the cutoff and the outboxes are drained, whatever is stamped before it is a
                // copy.
                bench.raising(job -> Gates.NONE),
                bench::drainOutboxes,
                bench.raising(job -> Gates.purge(0, job.cutoff(), 0)),
                job -> sweep(job, (store, at) -> store.purge(at.shard(), at.after(), job.horizon())),
                this::leaveMarkersToExpire,
                bench.raising(job -> Gates.purge(0, 0, job.horizon())));
    }

    /** The job that deletes the markers that a purge left. */
    List<JobPhase> phasesForMarkers() {
        return List.of(job ->
                sweep(job, (store, at) -> store.inspector().dropMarkers(at.shard(), at.after(), job.horizon())));
    }

    private CompletableFuture<JobState> leaveMarkersToExpire(JobState job) {
        return bench.readStates()
                .thenCompose(databaseStates -> databaseStates.stream()
                                .flatMap(databaseState -> databaseState.shards().stream())
                                .anyMatch(row -> row.gates().hasErasures())
                        ? bench.write(MarkerExpiry.recordOf(job), 0).thenApply(stored -> job.nextPhase())
                        : CompletableFuture.completedFuture(job.nextPhase()));
    }

    private CompletableFuture<JobState> awaitImports(JobState job) {
        return bench.readStates()
                .thenApply(databaseStates -> databaseStates.stream()
                                .anyMatch(databaseState -> databaseState.shards().stream()
                                        .anyMatch(row -> isBeingImportedTo(row, databaseState.clockMicros())))
                        ? job
                        : job.upTo(JobContext.highestStamp(databaseStates)).nextPhase());
    }

    /** A time far ahead was left by a wrong clock. An import that is not waited for fails, and loses nothing. */
    private static boolean isBeingImportedTo(ShardRow row, long clockMicros) {
        long leftMicros = row.gates().importingUntil() - clockMicros;
        return leftMicros > 0 && leftMicros < Limits.CLOCK_SKEW_MICROS;
    }

    private CompletableFuture<JobState> sweep(
            JobState job, BiFunction<Store, JobState, CompletableFuture<Store.Purged>> step) {
        var state = new AtomicReference<>(job);
        int shardCount = bench.cluster().shardCount();
        return Joins.repeat(() -> {
                    JobState at = requireNonNull(state.get());
                    return bench.onLoop(step.apply(bench.databases().storeOf(at.shard()), at))
                            .thenApply(purged -> {
                                ScanCursor next = purged.next();
                                JobState moved = next == null
                                        ? at.at(at.shard() + 1, ScanCursor.START, purged.rows())
                                        : at.at(at.shard(), next, purged.rows());
                                state.set(moved.shard() == shardCount ? moved.nextPhase() : moved);
                                return next == null
                                        && moved.shard() < shardCount
                                        && moved.shard() - job.shard() < STEP_SHARDS
                                        && moved.rows() - job.rows() < ScanFilter.WINDOW_ROWS;
                            });
                })
                .thenApply(done -> requireNonNull(state.get()));
    }
}
