package dev.tao.node.job;

import dev.tao.node.inspect.Audit;
import dev.tao.node.inspect.AuditReader;
import dev.tao.node.inspect.ClaimAudit;
import dev.tao.node.inspect.ClusterReader;
import dev.tao.node.inspect.DueTimeAudit;
import dev.tao.node.inspect.InverseAudit;
import dev.tao.node.inspect.ListAudit;
import dev.tao.node.inspect.Repairer;
import dev.tao.node.inspect.SumAudit;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.read.ScanFilter.Source;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Write;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.sql.ShardRow;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes derived rows agree with their sources after a database has lost commits. It runs each {@link Audit} over the cluster, and repairs
 * what that finds. An edge survives if either it or its inverse did. Indexes follow the rows that are left, those that are being filled
 * too, since a backfill does not go back to a shard that it has passed.
 */
record AntiEntropyJob(
        ClusterHolder cluster,
        ClusterReader reader,
        AuditReader audits,
        Repairer repairer,
        ShardWalker walker,
        IntentDrain intents,
        OutboxDrain outboxes) {
    /** More than other jobs take, since nearly all are only read. */
    private static final int STEP_ROWS = 1000;

    /** There is only one such job, since queuing another restarts it. */
    private static final EdgeKey KEY = new EdgeKey(0, SystemTypes.JOBS, 0);

    /** Yields whether the job has yet to end. It waits for no other job, so any other may wait for it. */
    static void isQueued(ClusterReader reader, Schema schema, Callback<Boolean> done) {
        reader.rows(List.of(KEY), Long.MAX_VALUE, done.mapping(rows -> isStoredIn(rows.get(KEY), schema)));
    }

    private static boolean isStoredIn(@Nullable Row row, Schema schema) {
        try {
            return row != null
                    && !row.deleted()
                    && JobState.of(schema, row.data()).kind() == JobState.Kind.ANTI_ENTROPY;
        } catch (MalformedException e) {
            // The queue passes over such a row, so it would never end.
            return false;
        }
    }

    List<JobPhase> phases() {
        return List.of(
                new JobPhase("find_ended_purge", this::findEndedPurge),
                // This also commits the deliveries from the lost history that are still queued.
                new JobPhase("end_purge", walker.raising(job -> Gates.purge(0, 0, job.cutoff()))),
                // Later writes are left to their outboxes, which deliver a transaction whole.
                new JobPhase("fix_horizon", this::fixHorizon),
                new JobPhase("pass_horizon", walker.raising(job -> Gates.NONE)),
                // Their rows may have versions up to the horizon, and then put their inverses in the outbox.
                new JobPhase("await_intents", intents),
                new JobPhase("drain_to_horizon", outboxes),
                // Claims come first, since a value can be taken twice until its claim is back.
                comparing("release_claims", job -> new ClaimAudit(audits), Source.EDGES),
                comparing("take_claims", job -> new ClaimAudit(audits), Source.OBJECTS),
                comparing("compare_edges", this::inverses, Source.EDGES),
                comparing("compare_tombstones", this::inverses, Source.TOMBSTONES),
                // Sums and due times commit with their rows, but a backup from before their backfill lacks them.
                comparing("compare_sums", job -> new SumAudit(audits, false), Source.EDGES),
                comparing("compare_expiring_edges", job -> new DueTimeAudit(audits), Source.EDGES),
                comparing("compare_expiring_objects", job -> new DueTimeAudit(audits), Source.OBJECTS),
                comparing("compare_entries", job -> new ListAudit(audits), Source.EDGES),
                comparing("compare_listed_objects", job -> new ListAudit(audits), Source.OBJECTS),
                // A backup may be from before a type or an index was cleared.
                discarding("discard_objects", Source.OBJECTS),
                discarding("discard_edges", Source.EDGES),
                discarding("discard_tombstones", Source.TOMBSTONES),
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

    /** It goes by no clock. A half that is sent again although its time has passed only expires again. */
    private Audit inverses(JobState job) {
        return new InverseAudit(audits, job.horizon(), () -> Long.MIN_VALUE);
    }

    private JobPhase comparing(String name, Function<JobState, Audit> auditOf, Source table) {
        return new JobPhase(name, (job, done) -> compare(job, auditOf.apply(job), table, done));
    }

    private JobPhase discarding(String name, Source table) {
        return new JobPhase(name, (job, done) -> {
            Schema schema = cluster.schema();
            List<Integer> types = schema.removed().stream()
                    .map(type -> schema.isSum(type) ? SystemTypes.SUMS : type)
                    .distinct()
                    .toList();
            walker.scan(
                    job,
                    ScanFilter.all(table, types, STEP_ROWS),
                    rows -> rows.map(row -> new CleanUp.Discard(row.key()))
                            .filter(discard -> schema.isRemoved(discard.type()))
                            .map(Write.class::cast),
                    done);
        });
    }

    private void compare(JobState job, Audit audit, Source table, Callback<StepResult> done) {
        walker.read(
                job,
                walker.lastShard(),
                audit.filter(table, STEP_ROWS),
                done.after(page -> audit.compareAll(
                        page.rows(),
                        done.after(found -> repairer.repair(
                                found,
                                done.mapping(repaired ->
                                        new StepResult(page.reached().plusRows(repaired), page.isLast())))))));
    }
}
