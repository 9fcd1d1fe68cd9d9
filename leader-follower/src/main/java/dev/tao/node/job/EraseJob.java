package dev.tao.node.job;

import dev.tao.node.commit.CommitClock;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.SharedEdges;
import dev.tao.sql.DatabaseState;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Deletes the edges of an erased object. Those that start at it, and so the inverses of those that end at it, are on its
 * own shard; one-way edges that point at it can be anywhere. Each is deleted only at the version that was seen, so an
 * edge that is written anew stays, and a step that a deposed leader repeats later deletes nothing.
 */
record EraseJob(JobContext bench) {
    List<JobPhase> phases() {
        // The second wait is for the tombstones that the markers send back.
        return List.of(
                this::deleteOwnEdges,
                this::fixHorizon,
                this::markShards,
                this::deletePointingEdges,
                bench::drainOutboxes,
                bench::drainOutboxes);
    }

    /** Here the horizon is the stamp of the erasure itself. */
    private CompletableFuture<JobState> deleteOwnEdges(JobState job) {
        int home = bench.cluster().shardOf(job.subject().id());
        var filter = ScanFilter.edgesFrom(
                job.subject().id(), types(job, AssocType::from, type -> true), JobContext.STEP_ROWS);
        return bench.walk(job.at(home, job.after(), 0), home, filter, edge -> deleteIfOld(edge, job));
    }

    /** Other shards have other clocks, so what is old there is whatever they hold by now. */
    private CompletableFuture<JobState> fixHorizon(JobState job) {
        return bench.highestStamp().thenApply(stamp -> job.upTo(stamp).nextPhase());
    }

    private CompletableFuture<JobState> markShards(JobState job) {
        if (pointingTypes(job).isEmpty()) {
            // No markers are needed; but on a database whose clock is behind, a later write would look older than the
            // erasure.
            return bench.readStates()
                    .thenCompose(databaseStates ->
                            databaseStates.stream().allMatch(databaseState -> isPast(job.horizon(), databaseState))
                                    ? CompletableFuture.completedFuture(job.nextPhase())
                                    : bench.raising(same -> Gates.NONE).step(job));
        }
        int home = bench.cluster().shardOf(job.subject().id());
        return bench.writeToEveryShard(
                job,
                shard -> shard == home
                        ? ErasureRows.markHomeAgain(
                                bench.cluster().current(), job.subject().object(), job.sharedEdges())
                        : ErasureRows.mark(
                                bench.cluster().current(), shard, job.subject().object(), job.sharedEdges()));
    }

    /** A database's clock says where its stamps will be only while it agrees with the leaders'. */
    private boolean isPast(long stamp, DatabaseState databaseState) {
        return databaseState.clockMicros() > stamp
                && Math.abs(databaseState.clockMicros() - bench.loop().wallMicros()) <= CommitClock.TOLERANCE_MICROS;
    }

    private CompletableFuture<JobState> deletePointingEdges(JobState job) {
        var filter = ScanFilter.edgesTo(job.subject().id(), pointingTypes(job), JobContext.STEP_ROWS);
        return bench.walk(job, bench.cluster().shardCount() - 1, filter, edge -> deleteIfOld(edge, job));
    }

    private List<Integer> pointingTypes(JobState job) {
        return types(
                job,
                AssocType::to,
                type -> !type.hasInverse() || bench.schema().filling().contains(type.inverse()));
    }

    private List<Integer> types(JobState job, Function<AssocType, String> end, Predicate<AssocType> wanted) {
        String own = bench.schema().type(job.subject().type()).name();
        List<String> ends = job.sharedEdges() == SharedEdges.KEEP ? List.of(own) : List.of(own, AssocType.ANY);
        return bench.schema().assocTypes().stream()
                .filter(type -> ends.contains(end.apply(type)) && wanted.test(type))
                .map(AssocType::number)
                .toList();
    }

    private static Optional<Write> deleteIfOld(KeyedRow edge, JobState job) {
        Row row = edge.row();
        return row.imported() || row.version() <= job.horizon()
                ? Optional.of(Write.JobSteps.of(new Write.Delete(edge.key(), new Condition(row.version(), null))))
                : Optional.empty();
    }
}
