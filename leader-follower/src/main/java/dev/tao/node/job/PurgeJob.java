package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.Limits;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.sql.DatabaseState;
import java.util.List;
import java.util.stream.Stream;

/**
 * Deletes the tombstones that existed when it began. While an edge's tombstone is gone and its inverse's is not, an import
 * could revive one direction alone. So every shard refuses imports from before the first is deleted until after the last.
 * The markers of erasures are left to {@link MarkerExpiry}.
 */
record PurgeJob(ClusterReader reader, ShardWalker walker, OutboxDrain outboxes, WriteRouter leaders) {
    List<JobPhase> phases() {
        return Stream.of(
                        List.of(
                                new JobPhase("await_imports", this::awaitImports),
                                new JobPhase("begin_purge", walker.raising(job -> Gates.purge(job.horizon(), 0, 0)))),
                        phasesAgainstLateDeliveries(),
                        List.of(
                                new JobPhase("delete_tombstones", this::deleteTombstones),
                                new JobPhase("record_markers", this::recordMarkers),
                                new JobPhase("end_purge", walker.raising(job -> Gates.purge(0, 0, job.horizon())))))
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the phases after which no shard accepts a delivery that a tombstone from before them would have stopped. */
    List<JobPhase> phasesAgainstLateDeliveries() {
        return List.of(
                new JobPhase("drain", outboxes),
                new JobPhase("drain_again", outboxes),
                // Until now a retry or an import could send an old row again, and a duplicate of it may still arrive.
                new JobPhase("fix_cutoff", this::fixCutoff),
                // After these two phases, any delivery that was sent by the cutoff is a duplicate.
                new JobPhase("pass_cutoff", walker.raising(job -> Gates.NONE)),
                new JobPhase("drain_to_cutoff", outboxes),
                new JobPhase("refuse_duplicates", walker.raising(job -> Gates.purge(0, job.cutoff(), 0))));
    }

    /** Returns the phases of the job that deletes the markers that a purge left. */
    List<JobPhase> phasesForMarkers() {
        return List.of(new JobPhase("delete_markers", this::deleteMarkers));
    }

    private void awaitImports(JobState job, Callback<StepResult> done) {
        reader.states(done.mapping(states -> states.stream().anyMatch(PurgeJob::isBeingImportedTo)
                ? StepResult.phaseContinues(job)
                : StepResult.phaseEnded(job.withHorizon(ClusterReader.highestStampOf(states)))));
    }

    /** A time far ahead was left by a wrong clock. An import that is not waited for fails, and loses nothing. */
    private static boolean isBeingImportedTo(DatabaseState state) {
        return state.shards().stream()
                .mapToLong(shard -> shard.gates().importingUntil() - state.clockMicros())
                .anyMatch(leftMicros -> leftMicros > 0 && leftMicros < Limits.CLOCK_SKEW_MICROS);
    }

    private void fixCutoff(JobState job, Callback<StepResult> done) {
        reader.highestStamp(done.mapping(stamp -> StepResult.phaseEnded(job.withCutoff(stamp))));
    }

    private void deleteTombstones(JobState job, Callback<StepResult> done) {
        walker.deletePages(job, (store, shard, after) -> store.purge(shard, after, job.horizon()), done);
    }

    private void deleteMarkers(JobState job, Callback<StepResult> done) {
        walker.deletePages(
                job, (store, shard, after) -> store.inspector().dropMarkers(shard, after, job.horizon()), done);
    }

    private void recordMarkers(JobState job, Callback<StepResult> done) {
        StepResult ended = StepResult.phaseEnded(job);
        reader.shardRows(done.after(shards -> {
            if (shards.stream().anyMatch(shard -> shard.gates().hasErasures())) {
                leaders.route(new WriteRequest(null, MarkerExpiry.recordOf(job)), done.mapping(stored -> ended));
            } else {
                done.succeed(ended);
            }
        }));
    }
}
