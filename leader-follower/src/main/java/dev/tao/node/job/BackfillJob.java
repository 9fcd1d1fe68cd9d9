package dev.tao.node.job;

import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.Write;
import java.util.List;

/**
 * Fills a new derived type from the rows and tombstones that already exist, and then opens it. The gates are raised
 * first, so that from then on no leader can write a source row without deriving from it.
 */
record BackfillJob(ClusterHolder cluster, ShardWalker walker, OutboxDrain outboxes, SchemaManager schemas) {
    List<JobPhase> phases() {
        return List.of(
                new JobPhase(
                        "raise_schema",
                        walker.raising(job -> Gates.schema(cluster.schema().version()))),
                new JobPhase("send_edges", (job, done) -> send(job, ScanFilter.Source.EDGES, done)),
                new JobPhase("send_tombstones", (job, done) -> send(job, ScanFilter.Source.TOMBSTONES, done)),
                new JobPhase("drain", outboxes),
                new JobPhase("drain_again", outboxes),
                new JobPhase("open_type", this::openType));
    }

    private void send(JobState job, ScanFilter.Source table, Callback<StepResult> done) {
        List<Integer> sources =
                List.of(cluster.schema().assocType(job.subject().type()).inverse());
        walker.scan(
                job,
                walker.lastShard(),
                ScanFilter.all(table, sources, ShardWalker.STEP_ROWS),
                (rows, planned) -> planned.succeed(rows.stream()
                        .<Write>map(row -> new Write.Resend(row.key()))
                        .toList()),
                done);
    }

    private void openType(JobState job, Callback<StepResult> done) {
        schemas.update(
                schema -> schema.filled(job.subject().type()), done.mapping(opened -> StepResult.phaseEnded(job)));
    }
}
