package dev.tao.node.job;

import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.inspect.DerivedComparison;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.sql.ShardRow;
import java.util.List;
import java.util.Optional;

/**
 * Makes derived rows agree with their sources after a database has lost commits. It compares every source with what is
 * stored, and derives again where they differ. So an edge survives if either it or its inverse did.
 */
record AntiEntropyJob(ClusterHolder cluster, ClusterReader reader, ShardWalker walker, OutboxDrain outboxes) {
    /** More than other jobs take, since nearly all are only read. */
    private static final int STEP_ROWS = 1000;

    List<JobPhase> phases() {
        return List.of(
                new JobPhase("find_ended_purge", this::findEndedPurge),
                // This also commits the deliveries from the lost history that are still queued.
                new JobPhase("end_purge", walker.raising(job -> Gates.purge(0, 0, job.cutoff()))),
                // Later writes are left to their outboxes, which deliver a transaction whole.
                new JobPhase("fix_horizon", this::fixHorizon),
                new JobPhase("pass_horizon", walker.raising(job -> Gates.NONE)),
                new JobPhase("drain_to_horizon", outboxes),
                new JobPhase("compare_edges", (job, done) -> compare(job, ScanFilter.Source.EDGES, done)),
                new JobPhase("compare_tombstones", (job, done) -> compare(job, ScanFilter.Source.TOMBSTONES, done)),
                new JobPhase("drain", outboxes),
                new JobPhase("drain_again", outboxes));
    }

    /** A shard that was restored to the middle of a purge would refuse imports for ever. */
    private void findEndedPurge(JobState job, Callback<StepResult> done) {
        reader.shardRows(done.mapping(shards -> {
            List<Gates> gates = shards.stream().map(ShardRow::gates).toList();
            return StepResult.phaseEnded(job.withCutoff(
                    gates.stream().anyMatch(Gates::isPurging)
                            ? gates.stream().reduce(Gates.NONE, Gates::and).purgeEnded()
                            : 0));
        }));
    }

    private void fixHorizon(JobState job, Callback<StepResult> done) {
        reader.highestStamp(done.mapping(stamp -> StepResult.phaseEnded(job.withHorizon(stamp))));
    }

    private void compare(JobState job, ScanFilter.Source table, Callback<StepResult> done) {
        Schema schema = cluster.schema();
        walker.scan(
                job,
                walker.lastShard(),
                ScanFilter.all(table, schema.twoWayTypes(), STEP_ROWS),
                (rows, planned) -> DerivedComparison.read(
                        rows.stream()
                                .filter(row -> row.row().version() <= job.horizon())
                                .toList(),
                        schema,
                        reader,
                        planned.mapping(AntiEntropyJob::repairs)),
                done);
    }

    /** Where another row is the one to derive from, the scan of that row's shard does it. */
    private static List<Write> repairs(List<DerivedComparison> comparisons) {
        return comparisons.stream()
                .filter(pair -> pair.repairSource().equals(Optional.of(pair.source())))
                .<Write>map(pair -> new Write.Resend(pair.source().key()))
                .distinct()
                .toList();
    }
}
