package dev.tao.node.job;

import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Write;
import dev.tao.schema.SystemTypes;
import java.util.List;
import java.util.stream.Stream;

/**
 * Deletes the rows and tombstones of a type or an index that has been removed. The gates are raised first, so that from
 * then on no leader can write one. Each delete is logged, so caches and moves follow, and counts go with their lists.
 */
record ClearJob(
        ClusterHolder cluster, ShardWalker walker, IntentDrain intents, OutboxDrain outboxes, SchemaManager schemas) {
    List<JobPhase> phases() {
        return Stream.of(
                        new JobPhase("raise_schema", walker.raisingSchema()),
                        // Intents and messages can no longer write such rows, but they hold copies of them.
                        JobPhase.unstored("await_intents", intents),
                        JobPhase.unstored("drain", outboxes),
                        new JobPhase(
                                "discard_rows",
                                (job, done) -> discard(job, rowsOf(job.subject().type()), done)),
                        new JobPhase(
                                "discard_tombstones",
                                (job, done) ->
                                        discard(job, tombstonesOf(job.subject().type()), done)),
                        new JobPhase("compare_halves", this::compareHalves)
                                .onlyIf(job -> cluster.schema()
                                        .isExpiryOfTwoWayType(job.subject().type())),
                        new JobPhase("forget_type", this::forgetType))
                .map(phase -> phase.onlyIf(job ->
                        cluster.schema().clearing().contains(job.subject().type())))
                .toList();
    }

    private ScanFilter rowsOf(int type) {
        return cluster.schema().isSum(type)
                ? ScanFilter.edgesTo(type, List.of(SystemTypes.SUMS), ShardWalker.STEP_ROWS)
                : ScanFilter.ofType(cluster.schema().type(type), ShardWalker.STEP_ROWS);
    }

    private static ScanFilter tombstonesOf(int type) {
        return ScanFilter.all(ScanFilter.Source.TOMBSTONES, List.of(type), ShardWalker.STEP_ROWS);
    }

    private void discard(JobState job, ScanFilter filter, Callback<StepResult> done) {
        walker.scan(job, filter, rows -> rows.map(row -> new CleanUp.Discard(row.key())), done);
    }

    /** Each half of an edge expires by itself, so one may have gone just before the other stopped expiring. */
    private void compareHalves(JobState job, Callback<StepResult> done) {
        walker.writeAll(List.of(new Write.ResendAll()), 0, done.mapping(queued -> StepResult.phaseEnded(job)));
    }

    private void forgetType(JobState job, Callback<StepResult> done) {
        schemas.update(
                schema -> schema.cleared(job.subject().type()), done.mapping(changed -> StepResult.phaseEnded(job)));
    }
}
